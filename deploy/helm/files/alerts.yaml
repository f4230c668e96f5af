# A counter first appears with its first event counted, which `increase` misses. Alerts on rare events also look for that.
groups:
  - name: aea
    rules:
      - alert: AeaNotScraped
        expr: absent(up{job="aea"})
        for: 10m
        labels: { severity: critical }
        annotations:
          summary: Prometheus knows no process of AEA.
          description: Look at whether it is running, and whether its scrape job is named aea.

      - alert: AeaRoleDown
        expr: max by (namespace, role) (up{job="aea"}) == 0
        for: 5m
        labels: { severity: critical }
        annotations:
          summary: "No process of AEA's role {{ $labels.role }} answers."
          description: Its work waits. Read its log; if it is running, Prometheus may have the wrong token.

      - alert: AeaUnhealthy
        expr: sum by (namespace) (rate(aea_requests_total{job="aea", route="/health", status="503"}[2m])) > 0
        for: 5m
        labels: { severity: critical }
        annotations:
          summary: AEA cannot reach its database or its bus.
          description: /health, asked with the token, says which.

      - alert: AeaQueueStuck
        expr: |
          max by (namespace, worker) (aea_queue_depth{job="aea"}) > 0
            unless sum by (namespace, worker) (increase(aea_messages_total{job="aea", result="done"}[15m])) > 0
        for: 45m
        labels: { severity: warning }
        annotations:
          summary: "AEA's worker {{ $labels.worker }} has finished nothing for 45 minutes."
          description: Look at /agents for an expert that is down, and in the log for "Trying again".

      - alert: AeaQueueLong
        expr: max by (namespace, worker) (aea_queue_depth{job="aea"}) > 100
        for: 30m
        labels: { severity: warning }
        annotations:
          summary: "Over 100 messages wait for AEA's worker {{ $labels.worker }}."
          description: Add replicas of its role, or raise `workers`.

      - alert: AeaDeadLetter
        expr: |
          sum by (namespace, worker) (
            (aea_messages_total{job="aea", result="dead"} unless aea_messages_total offset 30m)
              or increase(aea_messages_total{job="aea", result="dead"}[30m])
          ) > 0
        labels: { severity: warning }
        annotations:
          summary: "AEA's worker {{ $labels.worker }} gave up on a message."
          description: The dashboard lists it with its error. Mend the cause, then replay it.

      - alert: AeaJobsFailing
        expr: |
          sum by (namespace) (
            (aea_job_moves_total{job="aea", state="failed"} unless aea_job_moves_total offset 1h)
              or increase(aea_job_moves_total{job="aea", state="failed"}[1h])
          ) >= 3
        labels: { severity: warning }
        annotations:
          summary: Three or more of AEA's jobs failed within an hour.
          description: Each one's timeline in the dashboard says why.

      - alert: AeaWebhooksTurnedAway
        expr: |
          sum by (namespace, source) (rate(aea_webhooks_total{job="aea", status!~"2.."}[30m]))
            / sum by (namespace, source) (rate(aea_webhooks_total{job="aea"}[30m])) > 0.5
        for: 10m
        labels: { severity: warning }
        annotations:
          summary: "AEA turns away most webhooks from {{ $labels.source }}."
          description: The log gives the reason. A 401 means that the two sides' secrets differ.

      - alert: AeaCredentialRefused
        expr: sum by (namespace, service) (rate(aea_service_calls_total{job="aea", status="401"}[10m])) > 0
        for: 15m
        labels: { severity: critical }
        annotations:
          summary: "{{ $labels.service }} refuses AEA's credential."
          description: It may have expired. Run `aea doctor`.

      - alert: AeaServiceFailing
        expr: |
          sum by (namespace, service) (rate(aea_service_calls_total{job="aea", status=~"5..|429|none"}[10m]))
            / sum by (namespace, service) (rate(aea_service_calls_total{job="aea"}[10m])) > 0.5
        for: 15m
        labels: { severity: warning }
        annotations:
          summary: "Most of AEA's calls to {{ $labels.service }} fail or are rate-limited."
          description: AEA tries again for about a day, and then keeps a dead letter.

      - alert: AeaModelFailing
        expr: |
          sum by (namespace, model) (rate(aea_model_calls_total{job="aea", result="failed"}[15m]))
            / sum by (namespace, model) (rate(aea_model_calls_total{job="aea"}[15m])) > 0.5
        for: 15m
        labels: { severity: warning }
        annotations:
          summary: "Most of AEA's calls to the model {{ $labels.model }} fail."
          description: The log has the provider's answer. Run `aea doctor`.

      - alert: AeaErrors
        expr: sum by (namespace, role) (increase(aea_errors_total{job="aea"}[15m])) > 10
        labels: { severity: warning }
        annotations:
          summary: "AEA's role {{ $labels.role }} logged over ten errors in 15 minutes."
          description: Read its log's lines at the level error.

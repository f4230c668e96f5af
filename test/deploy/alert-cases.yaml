# For `promtool test rules`. Each case lists all the alerts that fire at a time, so it also shows that the others do not.
rule_files: [../../deploy/helm/files/alerts.yaml]

tests:
  - name: Nothing is scraped
    interval: 1m
    input_series:
      - { series: 'up{job="other"}', values: 1x30 }
    promql_expr_test:
      - expr: &firing count without (alertstate, severity) (ALERTS{alertstate="firing"})
        eval_time: 9m
      - expr: *firing
        eval_time: 11m
        exp_samples:
          - { labels: '{alertname="AeaNotScraped", job="aea"}', value: 1 }

  - name: A role is down only when all its replicas are
    interval: 1m
    input_series:
      - { series: 'up{job="aea", role="bot", instance="a"}', values: 0x30 }
      - { series: 'up{job="aea", role="bot", instance="b"}', values: 1x10 0x20 }
    promql_expr_test:
      - expr: *firing
        eval_time: 14m
      - expr: *firing
        eval_time: 17m
        exp_samples:
          - { labels: '{alertname="AeaRoleDown", role="bot"}', value: 1 }

  - name: The database is down for ten minutes
    interval: 1m
    input_series:
      - { series: 'up{job="aea", role="bot"}', values: 1x120 }
      - { series: 'aea_requests_total{job="aea", route="/health", status="503"}', values: 0+4x10 40x20 }
    promql_expr_test:
      - expr: *firing
        eval_time: 8m
        exp_samples:
          - { labels: '{alertname="AeaUnhealthy"}', value: 1 }
      - expr: *firing
        eval_time: 15m

  - name: One queue stands still, and a long one moves
    interval: 1m
    input_series:
      - { series: 'up{job="aea", role="bot"}', values: 1x120 }
      - { series: 'aea_queue_depth{job="aea", worker="delivery"}', values: 1x60 }
      - { series: 'aea_queue_depth{job="aea", worker="reviewer", instance="a"}', values: 150x60 }
      - { series: 'aea_queue_depth{job="aea", worker="classifier", instance="a"}', values: 60x60 }
      - { series: 'aea_queue_depth{job="aea", worker="classifier", instance="b"}', values: 60x60 }
      - { series: 'aea_messages_total{job="aea", worker="reviewer", result="done"}', values: 1+1x60 }
      - { series: 'aea_messages_total{job="aea", worker="classifier", result="done"}', values: 1+1x60 }
    promql_expr_test:
      - expr: *firing
        eval_time: 29m
      - expr: *firing
        eval_time: 50m
        exp_samples:
          - { labels: '{alertname="AeaQueueStuck", worker="delivery"}', value: 1 }
          - { labels: '{alertname="AeaQueueLong", worker="reviewer"}', value: 1 }

  - name: A process's first dead letter counts, and so does its second
    interval: 1m
    input_series:
      - { series: 'up{job="aea", role="bot"}', values: 1x120 }
      - { series: 'aea_messages_total{job="aea", worker="delivery", result="dead"}', values: _x10 1x59 2x20 }
    promql_expr_test:
      - expr: *firing
        eval_time: 9m
      - expr: *firing
        eval_time: 11m
        exp_samples:
          - { labels: '{alertname="AeaDeadLetter", worker="delivery"}', value: 1 }
      - expr: *firing
        eval_time: 60m
      - expr: *firing
        eval_time: 75m
        exp_samples:
          - { labels: '{alertname="AeaDeadLetter", worker="delivery"}', value: 1 }

  - name: Three jobs fail, in two roles
    interval: 1m
    input_series:
      - { series: 'up{job="aea", role="bot"}', values: 1x120 }
      - { series: 'aea_job_moves_total{job="aea", state="failed", role="classifier"}', values: _x5 1x10 2x100 }
      - { series: 'aea_job_moves_total{job="aea", state="failed", role="delivery"}', values: _x30 1x80 }
    promql_expr_test:
      - expr: *firing
        eval_time: 25m
      - expr: *firing
        eval_time: 31m
        exp_samples:
          - { labels: '{alertname="AeaJobsFailing"}', value: 1 }
      - expr: *firing
        eval_time: 100m

  - name: One source has the wrong secret, and another a few stray requests
    interval: 1m
    input_series:
      - { series: 'up{job="aea", role="bot"}', values: 1x120 }
      - { series: 'aea_webhooks_total{job="aea", source="jira", status="401"}', values: 1+1x30 }
      - { series: 'aea_webhooks_total{job="aea", source="github", status="401"}', values: 1+1x30 }
      - { series: 'aea_webhooks_total{job="aea", source="github", status="202"}', values: 9+9x30 }
    promql_expr_test:
      - expr: *firing
        eval_time: 20m
        exp_samples:
          - { labels: '{alertname="AeaWebhooksTurnedAway", source="jira"}', value: 1 }

  - name: One service refuses, one is down, and one often says 404
    interval: 1m
    input_series:
      - { series: 'up{job="aea", role="bot"}', values: 1x120 }
      - { series: 'aea_service_calls_total{job="aea", service="Jira", status="401"}', values: 1+1x30 }
      - { series: 'aea_service_calls_total{job="aea", service="Gitea", status="none"}', values: 1+1x30 }
      - { series: 'aea_service_calls_total{job="aea", service="GitHub", status="404"}', values: 1+1x30 }
    promql_expr_test:
      - expr: *firing
        eval_time: 10m
      - expr: *firing
        eval_time: 20m
        exp_samples:
          - { labels: '{alertname="AeaCredentialRefused", service="Jira"}', value: 1 }
          - { labels: '{alertname="AeaServiceFailing", service="Gitea"}', value: 1 }

  - name: The model fails, and errors are logged
    interval: 1m
    input_series:
      - { series: 'up{job="aea", role="bot"}', values: 1x120 }
      - { series: 'aea_model_calls_total{job="aea", model="m", result="failed"}', values: 3+3x30 }
      - { series: 'aea_model_calls_total{job="aea", model="m", result="answered"}', values: 1+1x30 }
      - { series: 'aea_errors_total{job="aea", role="coder"}', values: 1+1x30 }
    promql_expr_test:
      - expr: *firing
        eval_time: 5m
      - expr: *firing
        eval_time: 20m
        exp_samples:
          - { labels: '{alertname="AeaModelFailing", model="m"}', value: 1 }
          - { labels: '{alertname="AeaErrors", role="coder"}', value: 1 }

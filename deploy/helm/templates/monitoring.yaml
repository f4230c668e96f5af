{{- $monitoring := .Values.monitoring }}
{{- if $monitoring.podMonitor }}
---
apiVersion: monitoring.coreos.com/v1
kind: PodMonitor
metadata:
  {{- include "aea.metadata" (list . "roles") | nindent 2 }}
    {{- range $key, $value := $monitoring.labels }}
    {{ quote $key }}: {{ quote $value }}
    {{- end }}
spec:
  selector:
    {{- include "aea.rolePods" . | nindent 4 }}
  podMetricsEndpoints:
    - port: http
      authorization:
        credentials: { name: {{ include "aea.credentials" . | quote }}, key: AEA_TOKEN }
      relabelings:
        - { targetLabel: job, replacement: aea }
        - { targetLabel: role, sourceLabels: [__meta_kubernetes_pod_label_app_kubernetes_io_component] }
{{- end }}
{{- if $monitoring.alerts }}
---
apiVersion: monitoring.coreos.com/v1
kind: PrometheusRule
metadata:
  {{- include "aea.metadata" (list . "alerts") | nindent 2 }}
    {{- range $key, $value := $monitoring.labels }}
    {{ quote $key }}: {{ quote $value }}
    {{- end }}
spec:
  {{- .Files.Get "files/alerts.yaml" | nindent 2 }}
{{- end }}
{{- if $monitoring.dashboards }}
---
apiVersion: v1
kind: ConfigMap
metadata:
  {{- include "aea.metadata" (list . "dashboards") | nindent 2 }}
    grafana_dashboard: "1"
data:
  {{- (.Files.Glob "files/dashboards/*.json").AsConfig | nindent 2 }}
{{- end }}

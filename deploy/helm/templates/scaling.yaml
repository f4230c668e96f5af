{{- range $name, $_ := .Values.roles }}
{{- $component := list $ $name }}
{{- $role := include "aea.role" $component | fromJson }}
{{- if $role.autoscaling.enabled }}
---
apiVersion: autoscaling/v2
kind: HorizontalPodAutoscaler
metadata:
  {{- include "aea.metadata" $component | nindent 2 }}
spec:
  scaleTargetRef: { apiVersion: apps/v1, kind: Deployment, name: {{ include "aea.name" $ }}-{{ $name }} }
  minReplicas: {{ $role.autoscaling.minReplicas }}
  maxReplicas: {{ $role.autoscaling.maxReplicas }}
  metrics:
    - type: Resource
      resource:
        name: cpu
        target: { type: Utilization, averageUtilization: {{ $role.autoscaling.cpuPercent }} }
    {{- if and $role.autoscaling.queuePerReplica (ne $name "bot") }}
    - type: External
      external:
        metric:
          name: aea_queue_depth
          selector:
            matchLabels: { worker: {{ if has $name (list "coder" "cpp-sdb") }}expert-{{ end }}{{ $name }} }
        target: { type: AverageValue, averageValue: {{ quote $role.autoscaling.queuePerReplica }} }
    {{- end }}
  # A replica that waits for a model looks idle, and a new one must fetch its mirrors again.
  behavior:
    scaleDown: { stabilizationWindowSeconds: 900 }
{{- end }}
{{- if $role.disruptionBudget.enabled }}
---
apiVersion: policy/v1
kind: PodDisruptionBudget
metadata:
  {{- include "aea.metadata" $component | nindent 2 }}
spec:
  maxUnavailable: {{ toJson $role.disruptionBudget.maxUnavailable }}
  # Or an outage of the database would block the draining of nodes.
  unhealthyPodEvictionPolicy: AlwaysAllow
  selector:
    matchLabels:
      {{- include "aea.component" $component | nindent 6 }}
{{- end }}
{{- end }}

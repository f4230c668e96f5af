apiVersion: v1
kind: ConfigMap
metadata:
  {{- include "aea.metadata" (list . "settings") | nindent 2 }}
data:
  aea.yaml: |
    {{- toYaml .Values.settings | nindent 4 }}

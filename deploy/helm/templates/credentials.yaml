{{- if not .Values.credentials.existingSecret }}
{{- if not (and .Values.nats.bundled .Values.postgresql.bundled) }}
{{- fail "credentials.existingSecret must name a Secret: the chart cannot make passwords for servers of your own." }}
{{- end }}
{{- $keys := list "AEA_TOKEN" "POSTGRES_PASSWORD" }}
{{- range include "aea.natsUsers" . | splitList " " }}
{{- $keys = append $keys (printf "NATS_PASSWORD_%s" (include "aea.constant" .)) }}
{{- end }}
{{- $kept := (lookup "v1" "Secret" .Release.Namespace (include "aea.credentials" .)).data | default dict }}
apiVersion: v1
kind: Secret
metadata:
  {{- include "aea.metadata" (list . "credentials") | nindent 2 }}
  annotations:
    # The database's volume outlives the release, and is of no use without its password.
    helm.sh/resource-policy: keep
data:
  {{- range $keys }}
  {{ . }}: {{ get $kept . | default (randAlphaNum 48 | b64enc) | quote }}
  {{- end }}
{{- end }}

{{ include "aea.service" (list . "bot" 3000) }}
{{- with .Values.ingress }}
{{- if .enabled }}
{{- $host := required "ingress.host must be set when ingress.enabled is true." .host }}
---
apiVersion: networking.k8s.io/v1
kind: Ingress
metadata:
  {{- include "aea.metadata" (list $ "bot") | nindent 2 }}
  annotations: {{ toJson .annotations }}
spec:
  {{- with .className }}
  ingressClassName: {{ quote . }}
  {{- end }}
  {{- if .tls.enabled }}
  tls:
    - hosts: [{{ quote $host }}]
      secretName: {{ .tls.secretName | default (printf "%s-tls" (include "aea.name" $)) | quote }}
  {{- end }}
  rules:
    - host: {{ quote $host }}
      http:
        paths:
          {{- range .paths }}
          - path: {{ quote . }}
            pathType: Prefix
            backend:
              service: { name: {{ include "aea.name" $ }}-bot, port: { number: 3000 } }
          {{- end }}
{{- end }}
{{- end }}

{{- if .Values.postgresql.bundled }}
{{- $component := list . "postgresql" }}
{{ include "aea.service" (append $component 5432) }}
---
apiVersion: apps/v1
kind: StatefulSet
metadata:
  {{- include "aea.metadata" $component | nindent 2 }}
spec:
  serviceName: {{ include "aea.name" . }}-postgresql
  replicas: 1
  selector:
    matchLabels:
      {{- include "aea.component" $component | nindent 6 }}
  template:
    metadata:
      labels:
        {{- include "aea.component" $component | nindent 8 }}
    spec:
      {{- include "aea.podSecurity" 999 | nindent 6 }}
      containers:
        - name: postgresql
          image: {{ quote .Values.postgresql.image }}
          ports:
            - { name: client, containerPort: 5432 }
          env:
            - { name: POSTGRES_USER, value: aea }
            - { name: POSTGRES_DB, value: aea }
            # Below the volume's top, which belongs to root and may hold lost+found.
            - { name: PGDATA, value: /var/lib/postgresql/data/aea }
            {{- include "aea.secretVariable" (list . "POSTGRES_PASSWORD" "POSTGRES_PASSWORD") | nindent 12 }}
          readinessProbe:
            exec: { command: [pg_isready, --host, 127.0.0.1, --username, aea] }
            periodSeconds: 5
            timeoutSeconds: 5
          resources: {{ toJson .Values.postgresql.resources }}
          securityContext:
            {{- include "aea.containerSecurity" . | nindent 12 }}
          volumeMounts:
            - { name: data, mountPath: /var/lib/postgresql/data }
            - { name: socket, mountPath: /var/run/postgresql }
            - { name: tmp, mountPath: /tmp }
      volumes:
        - { name: socket, emptyDir: {} }
        - { name: tmp, emptyDir: {} }
  {{- include "aea.dataClaim" .Values.postgresql | nindent 2 }}
{{- end }}

{{- if .Values.nats.bundled }}
{{- $component := list . "nats" }}
{{- $files := dict "nats.conf" (include "aea.natsConf" .) "nats-permissions.conf" (.Files.Get "files/nats-permissions.conf") }}
{{ include "aea.service" (append $component 4222) }}
---
apiVersion: v1
kind: ConfigMap
metadata:
  {{- include "aea.metadata" $component | nindent 2 }}
data:
  {{- toYaml $files | nindent 2 }}
---
apiVersion: apps/v1
kind: StatefulSet
metadata:
  {{- include "aea.metadata" $component | nindent 2 }}
spec:
  serviceName: {{ include "aea.name" . }}-nats
  replicas: 1
  selector:
    matchLabels:
      {{- include "aea.component" $component | nindent 6 }}
  template:
    metadata:
      labels:
        {{- include "aea.component" $component | nindent 8 }}
      annotations:
        checksum/settings: {{ toYaml $files | sha256sum | quote }}
    spec:
      {{- include "aea.podSecurity" 1000 | nindent 6 }}
      containers:
        - name: nats
          image: {{ quote .Values.nats.image }}
          command: [nats-server, --config, /etc/aea/nats.conf, --store_dir, /data, --http_port, "8222"]
          ports:
            - { name: client, containerPort: 4222 }
            - { name: monitor, containerPort: 8222 }
          # NATS reads a variable as it does its settings: unquoted, a password such as 4e2f is a bad number.
          env:
            {{- range include "aea.natsUsers" . | splitList " " }}
            {{- $key := printf "NATS_PASSWORD_%s" (include "aea.constant" .) }}
            {{- include "aea.secretVariable" (list $ (printf "BARE_%s" $key) $key) | nindent 12 }}
            - { name: {{ $key }}, value: '"$(BARE_{{ $key }})"' }
            {{- end }}
          readinessProbe:
            httpGet: { path: /healthz, port: monitor }
            periodSeconds: 5
          livenessProbe:
            tcpSocket: { port: monitor }
            failureThreshold: 6
          resources: {{ toJson .Values.nats.resources }}
          securityContext:
            {{- include "aea.containerSecurity" . | nindent 12 }}
          volumeMounts:
            - { name: settings, mountPath: /etc/aea, readOnly: true }
            - { name: data, mountPath: /data }
      volumes:
        - { name: settings, configMap: { name: {{ include "aea.name" . }}-nats } }
  {{- include "aea.dataClaim" .Values.nats | nindent 2 }}
{{- end }}

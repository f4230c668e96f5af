{{/* Short enough for a component's name and a StatefulSet's hash to follow it in a label. */}}
{{- define "aea.name" -}}
{{- ternary .Release.Name (printf "%s-aea" .Release.Name) (contains "aea" .Release.Name) | trunc 40 | trimSuffix "-" -}}
{{- end }}

{{- define "aea.selector" -}}
app.kubernetes.io/name: aea
app.kubernetes.io/instance: {{ .Release.Name | quote }}
{{- end }}

{{- define "aea.labels" -}}
{{ include "aea.selector" . }}
app.kubernetes.io/version: {{ .Chart.AppVersion | quote }}
app.kubernetes.io/managed-by: {{ .Release.Service }}
{{- end }}

{{/* These two take the root and a component's name. */}}
{{- define "aea.component" -}}
{{ include "aea.selector" (first .) }}
app.kubernetes.io/component: {{ last . }}
{{- end }}

{{- define "aea.metadata" -}}
name: {{ include "aea.name" (first .) }}-{{ last . }}
namespace: {{ (first .).Release.Namespace | quote }}
labels:
  {{- include "aea.labels" (first .) | nindent 2 }}
  app.kubernetes.io/component: {{ last . }}
{{- end }}

{{/* Selects the pods of all roles, and not the bundled servers. */}}
{{- define "aea.rolePods" -}}
matchLabels:
  {{- include "aea.selector" . | nindent 2 }}
matchExpressions:
  - { key: app.kubernetes.io/component, operator: In, values: {{ keys .Values.roles | sortAlpha | toJson }} }
{{- end }}

{{- define "aea.credentials" -}}
{{ .Values.credentials.existingSecret | default (printf "%s-credentials" (include "aea.name" .)) }}
{{- end }}

{{/* Takes the root, a variable's name and its key in the credentials. */}}
{{- define "aea.secretVariable" -}}
- name: {{ index . 1 }}
  valueFrom:
    secretKeyRef: { name: {{ include "aea.credentials" (first .) | quote }}, key: {{ last . }} }
{{- end }}

{{- define "aea.constant" -}}
{{ . | upper | replace "-" "_" }}
{{- end }}

{{/* The roles and the outside experts, separated by spaces. */}}
{{- define "aea.natsUsers" -}}
{{- $users := keys .Values.roles | sortAlpha }}
{{- range .Values.settings.experts }}
{{- if has .name $users }}
{{- fail (printf "settings.experts: the name %s is taken." .name) }}
{{- end }}
{{- $users = append $users .name }}
{{- end }}
{{- join " " $users }}
{{- end }}

{{/* Takes the root and a role's name. */}}
{{- define "aea.natsUrl" -}}
{{- $root := first . }}
{{- $servers := list (printf "nats://%s-nats:4222" (include "aea.name" $root)) }}
{{- if not $root.Values.nats.bundled }}
{{- $servers = $root.Values.nats.servers | default nil | required "nats.servers must list your servers when nats.bundled is false." }}
{{- end }}
{{- join "," $servers | replace "://" (printf "://%s:$(NATS_PASSWORD)@" (last .)) }}
{{- end }}

{{/* Takes the user's id. */}}
{{- define "aea.podSecurity" -}}
automountServiceAccountToken: false
# A Service's variables could be taken for settings.
enableServiceLinks: false
securityContext:
  runAsNonRoot: true
  runAsUser: {{ . }}
  runAsGroup: {{ . }}
  fsGroup: {{ . }}
  fsGroupChangePolicy: OnRootMismatch
  seccompProfile: { type: RuntimeDefault }
{{- end }}

{{- define "aea.containerSecurity" -}}
allowPrivilegeEscalation: false
readOnlyRootFilesystem: true
capabilities: { drop: [ALL] }
{{- end }}

{{/* Takes a bundled server's values. */}}
{{- define "aea.dataClaim" -}}
volumeClaimTemplates:
  - metadata: { name: data }
    spec:
      accessModes: [ReadWriteOnce]
      {{- with .storageClass }}
      storageClassName: {{ quote . }}
      {{- end }}
      resources: { requests: { storage: {{ quote .storage }} } }
{{- end }}

{{/* Takes the root, a component's name and its port. */}}
{{- define "aea.service" -}}
{{- $component := slice . 0 2 -}}
apiVersion: v1
kind: Service
metadata:
  {{- include "aea.metadata" $component | nindent 2 }}
spec:
  selector:
    {{- include "aea.component" $component | nindent 4 }}
  ports:
    - port: {{ last . }}
{{- end }}

{{/* Takes the root and a role's name, and gives the role's values over the defaults. */}}
{{- define "aea.role" -}}
{{- $values := (first .).Values }}
{{- mergeOverwrite (deepCopy $values.defaults) (deepCopy (get $values.roles (last .))) | toJson }}
{{- end }}

{{- define "aea.natsConf" -}}
jetstream: {}

include "nats-permissions.conf"

authorization {
  users: [
    {{- range $name, $_ := .Values.roles }}
    {{- $constant := include "aea.constant" $name }}
    { user: {{ quote $name }}, password: $NATS_PASSWORD_{{ $constant }}, permissions: ${{ $constant }} }
    {{- end }}
    {{- range .Values.settings.experts }}
    {
      user: {{ quote .name }}
      password: $NATS_PASSWORD_{{ include "aea.constant" .name }}
      permissions: {
        publish: ["aea.asks.*"]
        subscribe: ["_INBOX.{{ .name }}.>", "aea.alive", "aea.alive.{{ .name }}", "aea.expert.{{ .name }}"]
        allow_responses: { max: 1, expires: "30m" }
      }
    }
    {{- end }}
  ]
}
{{- end }}

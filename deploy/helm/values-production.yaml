# A start for your own values. Replace what names example.com, and make the two Secrets first.
image:
  repository: registry.example.com/aea

existingSecret: aea-services
credentials:
  existingSecret: aea-credentials

defaults:
  replicas: 2

roles:
  bot:
    autoscaling: { enabled: true }
  coder: &builds
    autoscaling: { enabled: true }
    resources:
      requests: { cpu: "1", memory: 2Gi }
      limits: { memory: 8Gi }
  delivery: *builds
  reviewer: *builds

ingress:
  enabled: true
  className: nginx
  host: aea.example.com
  annotations:
    cert-manager.io/cluster-issuer: letsencrypt
    # GitHub's webhooks can be this large.
    nginx.ingress.kubernetes.io/proxy-body-size: 25m

networkPolicy:
  botFrom:
    - namespaceSelector: { matchLabels: { kubernetes.io/metadata.name: ingress-nginx } }
  egress:
    - to:
        - ipBlock: { cidr: 0.0.0.0/0, except: [169.254.0.0/16] }
        - namespaceSelector: {}
      # HTTPS, NATS, PostgreSQL and OTLP. Add the ports of a Jira, forge, proxy or model that has its own.
      ports: [{ port: 443 }, { port: 4222 }, { port: 5432 }, { port: 4318 }]

nats:
  bundled: false
  servers: ["tls://nats-0.example.com:4222", "tls://nats-1.example.com:4222", "tls://nats-2.example.com:4222"]
postgresql:
  bundled: false

monitoring:
  podMonitor: true
  alerts: true
  dashboards: true

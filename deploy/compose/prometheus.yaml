global:
  scrape_interval: 15s
  evaluation_interval: 15s

rule_files: [alerts.yaml]

scrape_configs:
  - job_name: aea
    authorization: { credentials_file: token }
    static_configs:
      - { targets: ["bot:3000"], labels: { role: bot } }
      - { targets: ["classifier:3000"], labels: { role: classifier } }
      - { targets: ["context:3000"], labels: { role: context } }
      - { targets: ["cpp-sdb:3000"], labels: { role: cpp-sdb } }
      - { targets: ["coder:3000"], labels: { role: coder } }
      - { targets: ["delivery:3000"], labels: { role: delivery } }
      - { targets: ["reviewer:3000"], labels: { role: reviewer } }

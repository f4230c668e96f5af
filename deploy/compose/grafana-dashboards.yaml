apiVersion: 1
providers:
  - name: AEA
    folder: AEA
    type: file
    options: { path: /etc/aea/dashboards }

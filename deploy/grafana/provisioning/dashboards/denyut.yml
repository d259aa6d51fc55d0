apiVersion: 1
providers:
  - name: Denyut
    folder: Denyut
    type: file
    options:
      path: /etc/grafana/dashboards

apiVersion: 1
providers:
  - name: ridge
    folder: Ridge
    type: file
    options:
      path: /etc/grafana/provisioning/dashboards/ridge

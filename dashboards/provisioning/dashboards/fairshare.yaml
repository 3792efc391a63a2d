apiVersion: 1

providers:
  - name: fairshare
    folder: Fair-share
    type: file
    options:
      path: /var/lib/grafana/dashboards/fairshare

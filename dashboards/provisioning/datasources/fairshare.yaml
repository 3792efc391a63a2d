# Grafana fills in the variables from its own environment. The role needs "read" access.
apiVersion: 1

datasources:
  - name: fairshare
    uid: fairshare
    type: grafana-postgresql-datasource
    url: $FAIRSHARE_HOST
    user: $FAIRSHARE_USER
    jsonData:
      database: $FAIRSHARE_DATABASE
      sslmode: require
      postgresVersion: 1400
    secureJsonData:
      password: $FAIRSHARE_PASSWORD

apiVersion: 1
datasources:
  - name: Ridge
    uid: ridge
    type: yesoreyeram-infinity-datasource
    access: proxy
    url: "{url}"
    jsonData:
      auth_method: bearerToken
      allowedHosts: ["{url}/"]
      timeoutInSeconds: 120
      customHealthCheckEnabled: true
      customHealthCheckUrl: "{url}/api/workloads"
    secureJsonData:
      bearerToken: $RIDGE_TOKEN

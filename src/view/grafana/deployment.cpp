#include "view/grafana/deployment.hpp"

#include "base/format.hpp"
#include "view/grafana/dashboard.hpp"
#include "view/grafana/source.hpp"

namespace ridge::grafana {
namespace {

constexpr std::string_view kDashboardProvider = R"(apiVersion: 1
providers:
  - name: ridge
    folder: Ridge
    type: file
    options:
      path: /etc/grafana/provisioning/dashboards/ridge
)";

// Infinity sends the token to the allowed hosts alone, whatever address a query names.
std::string DataSource(std::string_view url) {
  return Format(R"(apiVersion: 1
datasources:
  - name: Ridge
    uid: {0}
    type: {1}
    access: proxy
    url: "{2}"
    jsonData:
      auth_method: bearerToken
      allowedHosts: ["{2}/"]
      timeoutInSeconds: 120
      customHealthCheckEnabled: true
      customHealthCheckUrl: "{2}/api/workloads"
    secureJsonData:
      bearerToken: $RIDGE_TOKEN
)",
                kSourceUid, kSourceType, url);
}

}  // namespace

std::vector<File> ProvisioningFiles(const Catalog& catalog, std::string_view url) {
  std::vector<File> files{{"provisioning/datasources/ridge.yaml", DataSource(url)},
                          {"provisioning/dashboards/ridge.yaml", std::string(kDashboardProvider)}};
  for (const Maker maker : {Maker::kAmd, Maker::kNvidia}) {
    files.push_back({Format("provisioning/dashboards/ridge/{}.json", Name(maker)),
                     DashboardJson(catalog, maker)});
  }
  return files;
}

}  // namespace ridge::grafana

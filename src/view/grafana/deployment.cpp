#include "view/grafana/deployment.hpp"

#include "base/format.hpp"
#include "view/grafana/dashboard.hpp"

namespace ridge::grafana {

std::vector<File> ProvisioningFiles(const Catalog& catalog, std::string_view url) {
  // Infinity sends the token to the allowed hosts alone, whatever address a query names.
  const auto data_source = fmt::runtime(DeployFile("grafana/datasource.yaml"));
  std::vector<File> files{
      {"provisioning/datasources/ridge.yaml", fmt::format(data_source, fmt::arg("url", url))},
      {"provisioning/dashboards/ridge.yaml", std::string(DeployFile("grafana/provider.yaml"))}};
  for (const Maker maker : {Maker::kAmd, Maker::kNvidia}) {
    files.push_back({Format("provisioning/dashboards/ridge/{}.json", Name(maker)),
                     DashboardJson(catalog, maker)});
  }
  return files;
}

}  // namespace ridge::grafana

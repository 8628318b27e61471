#pragma once

#include <filesystem>
#include <string>
#include <string_view>
#include <vector>

#include "metrics/catalog.hpp"

// The files that set up Grafana. None holds a secret: they name environment variables.
namespace ridge::grafana {

// Where the Compose file's Grafana finds its Ridge.
inline constexpr std::string_view kComposeUrl = "http://ridge:8050";

struct File {
  std::filesystem::path path;  // Relative.
  std::string contents;
};

// The dashboards, and a data source that reads the server at `url`, as /etc/grafana holds them.
std::vector<File> ProvisioningFiles(const Catalog& catalog, std::string_view url);

// A file under deploy/, as the build embedded it.
std::string_view DeployFile(std::string_view path);

}  // namespace ridge::grafana

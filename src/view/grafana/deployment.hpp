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

// The files under deploy/, embedded by the build.
std::string_view ComposeFile();
std::string_view Dockerfile();

}  // namespace ridge::grafana

#include "import/host_names.hpp"

#include <algorithm>

#include <re2/re2.h>

#include "base/error.hpp"
#include "base/host_name.hpp"
#include "base/text.hpp"
#include "import/input_file.hpp"
#include "import/read_only_database.hpp"

namespace ridge {
namespace fs = std::filesystem;
namespace {

void AddRecordedHosts(const fs::path& file, std::vector<std::string>& hosts) {
  static const RE2 kMember(R"re("host_?name"\s*:\s*"([^"\\]+)")re", RE2::Latin1);
  constexpr size_t kMetadataBytes = size_t{64} << 10;
  const std::string head = ReadFirstBytes(file, kMetadataBytes);
  if (!head.starts_with("SQLite format 3")) {
    if (std::string host; RE2::PartialMatch(head, kMember, &host)) AddHost(host, hosts);
    return;
  }
  ReadOnlyDatabase database(file);
  if (std::ranges::count(database.Columns("rocpd_info_node"), "hostname") == 0) return;
  database.ForEachRow("SELECT DISTINCT hostname FROM rocpd_info_node",
                      [&](const SqlRow& row) { AddHost(row.Text(0), hosts); });
}

}  // namespace

void AddHost(std::string_view host, std::vector<std::string>& hosts) {
  for (const std::string_view name : {host, host.substr(0, host.find('.'))}) {
    if (!name.empty() && !ParseInteger(name) && std::ranges::count(hosts, name) == 0)
      hosts.emplace_back(name);
  }
}

void AddHostsNamedBy(const fs::path& file, std::vector<std::string>& hosts) {
  static const RE2 kTorchFile(R"((.+)_\d+\.\d{10,}\.pt\.trace\.json(?:\.gz)?)");
  if (std::error_code absent; !fs::is_regular_file(file, absent)) return;
  try {
    AddRecordedHosts(file, hosts);
  } catch (const Error&) {
    // Whoever reads the file reports it.
  }
  // A program may give that file a name of its own, which is mostly one of these.
  std::string host;
  if (RE2::FullMatch(file.filename().native(), kTorchFile, &host) && !host.ends_with("rank") &&
      !host.ends_with("worker")) {
    AddHost(host, hosts);
  }
}

std::vector<std::string> HostsOf(const Workload& workload) {
  std::vector<std::string> hosts;
  AddHostsNamedBy(workload.source, hosts);
  for (const Device& device : workload.devices) {
    if (const std::string* host = device.Find("hostname")) AddHost(*host, hosts);
  }
  AddHost(HostName(), hosts);
  return hosts;
}

}  // namespace ridge

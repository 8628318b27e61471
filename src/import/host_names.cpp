#include "import/host_names.hpp"

#include <algorithm>

#include <re2/re2.h>

#include "base/error.hpp"
#include "base/host_name.hpp"
#include "base/text.hpp"
#include "import/input_file.hpp"
#include "import/read_only_database.hpp"
#include "import/xla/xplane_file.hpp"

namespace ridge {
namespace fs = std::filesystem;
namespace {

void AddRecordedHosts(const fs::path& file, std::vector<std::string>& hosts) {
  static const RE2 kMember(R"re("host_?name"\s*:\s*"([^"\\]+)")re", RE2::Latin1);
  constexpr size_t kMetadataBytes = size_t{64} << 10;
  const std::string head = ReadFirstBytes(file, kMetadataBytes);
  if (xplane::IsXPlane(file)) {
    for (const std::string& host : xplane::HostsIn(file)) AddHost(host, hosts);
  }
  if (!head.starts_with("SQLite format 3")) {
    if (std::string host; RE2::PartialMatch(head, kMember, &host)) AddHost(host, hosts);
    return;
  }
  ReadOnlyDatabase database(file);
  database.ForEachRowOf(
      "TARGET_INFO_SYSTEM_ENV", "value name",
      [&](const SqlRow& row) { AddHost(row.Text(0), hosts); }, "WHERE name = 'Hostname'");
  if (std::ranges::count(database.Columns("rocpd_info_node"), "hostname") == 0) return;
  database.ForEachRow("SELECT DISTINCT hostname FROM rocpd_info_node",
                      [&](const SqlRow& row) { AddHost(row.Text(0), hosts); });
}

// CSV files do not say where they are from, and may have been moved to a folder such as "run-1".
void AddFolderIfOfHost(const fs::path& path, std::vector<std::string>& hosts) {
  static const RE2 kNode(R"((?i)(?:[a-z\d-]*(?:node|host|dgx)[a-z\d-]*\d|[a-z][a-z\d-]*[-\d]\d))"
                         R"((?:\.[a-z\d-]+)*|[a-z][a-z\d-]*(?:\.[a-z][a-z\d-]*){2,})");
  static const RE2 kOfRun(R"((?i)(?:run|exp|test|try|case|trace|prof|out|step|iter|job)[-\d]+)");
  std::error_code unreadable;
  const bool is_folder = fs::is_directory(path, unreadable);
  const fs::path real = fs::weakly_canonical(fs::absolute(path), unreadable);
  const std::string name = (is_folder ? real : real.parent_path()).filename();
  if (!RE2::FullMatch(name, kNode) || RE2::FullMatch(name, kOfRun)) return;
  if (is_folder ? std::ranges::any_of(fs::directory_iterator(real, unreadable), MayBeInFolderOfHost)
                : MayBeInFolderOfHost(real)) {
    AddHost(name, hosts);
  }
}

}  // namespace

bool MayBeInFolderOfHost(const fs::path& file) {
  static const RE2 kOfProcess(R"(\d+_[a-z_]+\.(?:csv|json|db|pftrace)(?:\.gz)?)");
  static const RE2 kOfPassOrRank(R"((?i)(?:pmc_|pass_|.*rank[-_.]*)?\d*)");
  return RE2::FullMatch(file.filename().native(), kOfProcess) &&
         !RE2::FullMatch(file.parent_path().filename().native(), kOfPassOrRank);
}

void AddHost(std::string_view host, std::vector<std::string>& hosts) {
  for (const std::string_view name : {host, host.substr(0, host.find('.'))}) {
    if (!name.empty() && !ParseInteger(name) && std::ranges::count(hosts, name) == 0)
      hosts.emplace_back(name);
  }
}

void AddHostsNamedBy(const fs::path& file, std::vector<std::string>& hosts) {
  static const RE2 kTorchFile(R"((.+)_\d+\.\d{10,}\.pt\.trace\.json(?:\.gz)?)");
  // JAX's and TensorFlow's, in a folder that is called after the time.
  static const RE2 kXlaFile(R"(.*/\d{4}(?:_\d\d){5}/([^/]+)\.(?:trace\.json|xplane\.pb)(?:\.gz)?)");
  if (file.empty()) return;
  AddFolderIfOfHost(file, hosts);
  if (std::error_code absent; !fs::is_regular_file(file, absent)) return;
  try {
    AddRecordedHosts(file, hosts);
  } catch (const Error&) {
    // Whoever reads the file reports it.
  }
  std::string host;
  if (RE2::FullMatch(fs::absolute(file).lexically_normal().native(), kXlaFile, &host))
    AddHost(host, hosts);
  // A program may give torch.profiler's file a name of its own, which is mostly one of these.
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

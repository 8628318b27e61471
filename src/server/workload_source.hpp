#pragma once

#include <cstdint>
#include <filesystem>
#include <string>
#include <vector>

namespace ridge {

struct WorkloadEntry {
  std::string id;        // Unique and readable: what the parameter `workload` takes.
  int64_t saved_at = 0;  // In seconds since 1970. It orders a kernel's history.
};

// A workload's files on this machine. They stay for as long as the source lives.
struct WorkloadFiles {
  std::filesystem::path path;  // As -p takes it.
  std::string revision;        // Differs whenever the contents do.
};

// Where a server's workloads come from. It is called on several threads at once.
class WorkloadSource {
 public:
  virtual ~WorkloadSource() = default;

  virtual std::vector<WorkloadEntry> List() = 0;

  // Called for every request, so it must be quick if nothing has changed. Throws HttpError with
  // Status::kNotFound for an id that is not listed.
  virtual WorkloadFiles Locate(const std::string& id) = 0;
};

}  // namespace ridge

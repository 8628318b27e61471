#pragma once

#include <map>
#include <mutex>

#include "base/privacy.hpp"
#include "server/workload_source.hpp"

namespace ridge {

// The workloads at or below some paths, and nothing that a link in them leads out to. An id is only
// ever looked up among those that were found; it is never made into a path.
class FolderSource : public WorkloadSource {
 public:
  FolderSource(std::vector<std::filesystem::path> roots, Privacy privacy);

  std::vector<WorkloadEntry> List() override;
  WorkloadFiles Locate(const std::string& id) override;

  // The id of the one workload under the n-th root; empty if it has several. Throws
  // NoRecordingError if it has none.
  std::string OnlyIdUnder(size_t root);

 private:
  struct Place {
    std::filesystem::path path;
    size_t root = 0;
  };
  using Places = std::map<std::string, Place>;

  Places Search();
  Place Find(const std::string& id);

  const std::vector<std::filesystem::path> roots_;
  const Privacy privacy_;
  std::mutex mutex_;
  Places known_;
};

}  // namespace ridge

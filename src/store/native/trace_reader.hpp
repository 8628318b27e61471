#pragma once

#include <filesystem>
#include <memory>
#include <optional>
#include <span>
#include <vector>

#include "base/privacy.hpp"
#include "store/timeline/timeline.hpp"
#include "store/workload/workload.hpp"

namespace ridge::native {

// Whether `ridge trace` made the folder.
bool IsTrace(const std::filesystem::path& workload);

// One timeline for all ranks in these folders. Throws Error.
std::shared_ptr<const timeline::Timeline> OpenTrace(
    std::span<const std::filesystem::path> workloads, Privacy privacy = Privacy::kShared);

struct EventFolder {
  std::filesystem::path path;
  std::optional<int32_t> rank;  // For its processes, in place of the recorded one.
};

// One timeline for the events in these folders, of a profile's runs or of a merged workload. It
// notes their own damage, and leaves lost files to the caller. Throws Error.
std::shared_ptr<const timeline::Timeline> OpenRuns(std::span<const EventFolder> folders,
                                                   bool has_counters, Privacy privacy);

// A job has a timeline, or else true gaps, if all its ranks that launched anything have.
class JobTimeline {
 public:
  // `number` is the rank's in the job, where that may not be the recorded one.
  void Add(const Workload& rank, std::optional<int32_t> number = {});
  void GiveTo(Workload& job, Privacy privacy) const;

 private:
  std::vector<EventFolder> folders_;
  bool has_events_ = true;
  bool has_true_gaps_ = true;
  bool has_counters_ = false;
};

}  // namespace ridge::native

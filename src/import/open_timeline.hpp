#pragma once

#include <filesystem>
#include <memory>
#include <vector>

#include "base/privacy.hpp"
#include "store/timeline/timeline.hpp"

namespace ridge {

struct Recording;

// The trace at or below `path`. Ridge's own opens at once, while another tool's is parsed whole.
// Null for any other recording: ImportWorkload and timeline::TimelineOf give its timeline, or say
// what is wrong with it. Throws Error.
std::shared_ptr<const timeline::Timeline> OpenTimeline(const std::filesystem::path& path,
                                                       Privacy privacy = Privacy::kShared);
std::shared_ptr<const timeline::Timeline> OpenTimeline(const std::vector<Recording>& recordings,
                                                       Privacy privacy);

// Whether its timeline has all that it holds. That of rocprofv3 lacks dispatch ids and GPUs' facts.
bool IsOnlyATrace(const Recording& recording);

}  // namespace ridge

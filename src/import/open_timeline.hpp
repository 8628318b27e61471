#pragma once

#include <filesystem>
#include <memory>

#include "timeline/timeline.hpp"

namespace ridge {

// The trace at or below `path`, without reading its events. Null for a recording that is more than
// a trace: ImportWorkload and timeline::TimelineOf give its timeline. Throws Error.
std::shared_ptr<const timeline::Timeline> OpenTimeline(const std::filesystem::path& path);

}  // namespace ridge

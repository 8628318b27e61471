#pragma once

#include <filesystem>
#include <memory>

#include "store/import_options.hpp"
#include "store/timeline/timeline.hpp"
#include "store/workload/workload.hpp"

namespace ridge {

// Reads the one recording at or below `path`, in any format Ridge knows, and writes nothing.
// Throws Error if there is none, more than one, or nothing sound in it.
Workload ImportWorkload(const std::filesystem::path& path, const ImportOptions& options = {});

// The trace at or below `path`. Ridge's own opens at once, while another tool's is parsed whole.
// Null for any other recording: ImportWorkload and timeline::TimelineOf give its timeline, or say
// what is wrong with it. Throws Error.
std::shared_ptr<const timeline::Timeline> OpenTimeline(const std::filesystem::path& path,
                                                       Privacy privacy = Privacy::kShared);

}  // namespace ridge

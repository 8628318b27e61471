#pragma once

#include <array>
#include <string_view>

#include "record/torch_engine.hpp"
#include "store/timeline/tables.hpp"

namespace ridge::timeline {

using record::kProfilerStep;

// In the order of EventKind. They are the categories of exported events.
inline constexpr auto kKindNames = std::to_array<std::string_view>(
    {"kernel", "copy", "fill", "call", "wait", "lock_wait", "condition_wait", "range", "off_cpu",
     "pause", "mark", "allocate", "free", "sample", "counter"});
static_assert(kKindNames.size() == static_cast<size_t>(record::kLastEventKind) + 1);

// The categories of what an export adds: a slice for several events, a GPU's name, and a remark.
inline constexpr std::string_view kMergedCategory = "ridge_merged";
inline constexpr std::string_view kDeviceCategory = "ridge_device";
inline constexpr std::string_view kNoteCategory = "ridge_note";
inline constexpr std::string_view kMergedName = "merged events";
// The remark for Facts::omits_gpu_work.
inline constexpr std::string_view kOmitsGpuWorkNote =
    "Some GPU work is left out, so not every gap is idle time.";

constexpr std::string_view NameOf(EventKind kind) { return kKindNames[static_cast<size_t>(kind)]; }

}  // namespace ridge::timeline

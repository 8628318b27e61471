#include "import/traces/viewer_event.hpp"

#include <algorithm>
#include <array>

#include "base/text.hpp"
#include "import/traces/torch_frames.hpp"
#include "store/timeline/kind_names.hpp"

namespace ridge {
namespace {

using timeline::EventKind;

constexpr auto kOtherToolsKinds = std::to_array<std::pair<std::string_view, EventKind>>({
    // torch.profiler, whose early versions used capitals.
    {"Kernel", EventKind::kKernel},
    {"gpu_memcpy", EventKind::kCopy},
    {"Memcpy", EventKind::kCopy},
    {"gpu_memset", EventKind::kFill},
    {"Memset", EventKind::kFill},
    {"cuda_runtime", EventKind::kCall},
    {"cuda_driver", EventKind::kCall},
    {"Runtime", EventKind::kCall},
    // rocprofv3.
    {"kernel_dispatch", EventKind::kKernel},
    {"memory_copy", EventKind::kCopy},
    {"hip_api", EventKind::kCall},
    {"hsa_api", EventKind::kCall},
    {"rccl_api", EventKind::kCall},
});

// Arguments that only count events or repeat their times. They would make every text a new one.
constexpr auto kSerialArguments = std::to_array<std::string_view>(
    {"External id", "external id", "Ev Idx", "Profiler Event Index", "Record function id",
     "Sequence number", "Python id", "Python parent id", "correlation", "begin_ns", "end_ns",
     "delta_ns", "corr_id", "ancestor_id", "memory bandwidth (GB/s)"});

bool IsSerial(std::string_view key) {
  return std::ranges::find(kSerialArguments, key) != kSerialArguments.end();
}

// Those of GPU work that an event has a field for.
constexpr auto kArgumentsOfWork = std::to_array<std::string_view>(
    {"bytes", "copy_bytes", "pageable", "graph_node", "duration_is_estimate"});

EventKind KindOfSlice(const FiledEvent& filed) {
  EventKind kind = EventKind::kRange;
  const auto own = std::ranges::find(timeline::kKindNames, filed.category);
  if (own != timeline::kKindNames.end()) kind = EventKind(own - timeline::kKindNames.begin());
  for (const auto& [category, its_kind] : kOtherToolsKinds) {
    if (category == filed.category) kind = its_kind;
  }
  if (kind == EventKind::kCall && IsWaitingCall(filed.name)) return EventKind::kWait;
  return IsSlice(kind) ? kind : EventKind::kRange;
}

// The first of these arguments that is a count; 0 if none is.
int64_t CountOf(const FiledEvent& filed, std::initializer_list<std::string_view> keys) {
  for (const std::string_view key : keys) {
    if (const std::optional<int64_t> count = ParseInteger(filed.Argument(key)); count > 0) {
      return *count;
    }
  }
  return 0;
}

// "[4,106,1]".
std::array<uint32_t, 3> ExtentOf(std::string_view text) {
  std::array<uint32_t, 3> extent{};
  if (text.size() < 2) return extent;
  const std::vector<std::string_view> parts = Split(text.substr(1, text.size() - 2), ',');
  for (size_t i = 0; i < extent.size() && parts.size() == extent.size(); ++i) {
    extent[i] = static_cast<uint32_t>(ParseInteger(parts[i]).value_or(0));
  }
  return extent;
}

timeline::Shape ShapeOf(const FiledEvent& kernel) {
  const auto count = [&](std::initializer_list<std::string_view> keys) {
    return static_cast<uint32_t>(CountOf(kernel, keys));
  };
  const auto grid = ExtentOf(kernel.Argument("grid"));
  auto block = ExtentOf(kernel.Argument("block"));
  if (const uint32_t size = count({"workgroup_size"})) block = {size, 1, 1};
  return {grid[0],
          grid[1],
          grid[2],
          block[0],
          block[1],
          block[2],
          count({"shared memory", "shared_bytes", "group_segment_size"}),
          count({"local_bytes", "private_segment_size"}),
          count({"registers per thread", "registers"}),
          count({"scalar_registers"}),
          count({"accumulation_registers"}),
          static_cast<uint64_t>(CountOf(kernel, {"grid_size"}))};
}

// "2", "Agent 2" or "GPU 2".
std::optional<int32_t> GpuOf(const FiledEvent& work) {
  const std::string_view end = work.name.ends_with("TO_HOST") ? "src_agent" : "dst_agent";
  for (const std::string_view key : {std::string_view("device"), {"agent"}, end}) {
    const std::string_view text = work.Argument(key);
    if (const std::optional<int64_t> id = ParseInteger(text.substr(text.rfind(' ') + 1)); id >= 0) {
      return static_cast<int32_t>(*id);
    }
  }
  return std::nullopt;
}

uint8_t FlagsOf(const FiledEvent& work) {
  const bool is_pageable = work.name.find("Pageable") != std::string_view::npos;
  return (is_pageable || CountOf(work, {"pageable"}) ? timeline::kPageable : 0) |
         (CountOf(work, {"graph_node"}) ? timeline::kGraphNode : 0) |
         (CountOf(work, {"duration_is_estimate"}) ? timeline::kEstimated : 0);
}

// The flag that an argument gives any slice. torch.profiler ends an unfinished one with its
// recording.
uint8_t FlagOf(std::string_view key, std::string_view value) {
  if (key == "disturbed_by_counting" && value == "1") return timeline::kDisturbed;
  if (key == "is_frame" && value == "1") return timeline::kFrame;
  if (key == "is_operator" && value == "1") return timeline::kOperatorCall;
  const bool is_cut =
      (key == "unfinished" && value == "1") || (key == "finished" && value == "false");
  return is_cut ? timeline::kUnfinished : 0;
}

std::string DetailOf(const FiledEvent& filed, EventKind kind, const TraceBuilder& builder) {
  std::string text;
  for (const auto& [key, value] : filed.arguments) {
    if (value.empty() || FlagOf(key, value) != 0 || IsSerial(key) ||
        (IsGpuWork(kind) && std::ranges::count(kArgumentsOfWork, key) > 0) ||
        !builder.KeepsArgument(key, value)) {
      continue;
    }
    if (!text.empty()) text += '\n';
    const auto line = std::ssize(text);
    text.append(key).append(": ").append(value);
    std::replace(text.begin() + line, text.end(), '\n', ' ');
  }
  return text;
}

// All that does not depend on its time and serial arguments.
InterpretedEvent InterpretRepeatedPart(const FiledEvent& filed, bool is_slice,
                                       TraceBuilder& builder) {
  timeline::Event event{.kind = is_slice ? KindOfSlice(filed) : EventKind::kMark};
  if (event.kind == EventKind::kKernel) {
    event.name = builder.KernelName(filed.name);
    event.detail = builder.GetTables().AddShape(ShapeOf(filed));
  } else {
    event.name = builder.Name(filed.name);
    event.detail = builder.Detail(DetailOf(filed, event.kind, builder));
  }
  for (const auto& [key, value] : filed.arguments) {
    if (is_slice) event.flags |= FlagOf(key, value);
  }
  if (event.kind == EventKind::kRange) MarkTorchFrame(filed, event, builder);
  if (!IsGpuWork(event.kind)) return {event};
  event.value = static_cast<double>(CountOf(filed, {"bytes", "copy_bytes"}));
  event.flags |= FlagsOf(filed);
  return {event, GpuOf(filed)};
}

}  // namespace

std::string_view FiledEvent::Argument(std::string_view key) const {
  for (const auto& [its_key, value] : arguments) {
    if (its_key == key) return value;
  }
  return {};
}

InterpretedEvent EventInterpreter::Interpret(const FiledEvent& filed, bool is_slice) {
  constexpr size_t kMostKnownBytes = size_t{16} << 20;
  ((key_.assign(1, static_cast<char>(is_slice)) += filed.category) += '\0') += filed.name;
  for (const auto& [key, value] : filed.arguments) {
    if (!IsSerial(key)) (((key_ += '\0') += key) += '\0') += value;
  }
  if (known_bytes_ > kMostKnownBytes) {
    known_.clear();
    known_bytes_ = 0;
  }
  const auto [entry, is_new] = known_.try_emplace(key_);
  if (is_new) {
    entry->second = InterpretRepeatedPart(filed, is_slice, builder_);
    known_bytes_ += sizeof *entry + key_.size();
  }
  InterpretedEvent interpreted = entry->second;
  timeline::Event& event = interpreted.event;
  event.begin_ns = filed.time_ns;
  if (IsGpuWork(event.kind) || IsApiCall(event.kind)) {
    const auto correlation = static_cast<uint64_t>(CountOf(filed, {"correlation", "corr_id"}));
    event.flow = correlation != 0 ? correlation : filed.flow;
  }
  if (event.flags & timeline::kOperatorCall) event.value = SequenceValueOf(filed);
  return interpreted;
}

}  // namespace ridge

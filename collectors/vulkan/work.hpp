#pragma once

#include <cstdint>
#include <memory>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "record/records.hpp"
#include "vulkan/objects/spirv.hpp"

// What the layer finds out, in no terms of Vulkan's.
namespace ridge::collector::vulkan {

// On the monotonic clock.
struct Interval {
  int64_t begin_ns = 0;
  int64_t end_ns = 0;
};

// Numbers that the driver names.
struct Figures {
  std::vector<std::string> names;
  std::vector<double> values;
};

// ("pipeline", "Spilled VGPRs") gives "pipeline__spilled_vgprs", which formulas can use.
std::string CounterName(std::string_view prefix, std::string_view drivers_name);

// A compute pipeline.
struct Shader {
  std::string name;
  uint64_t hash = 0;  // Of its SPIR-V and specialisation.
  Dimensions workgroup{};
  Figures statistics;
};

// Something in a command buffer that the layer follows.
struct Command {
  enum class Kind : uint8_t { kDispatch, kCopy, kFill, kBeginLabel, kEndLabel };

  Kind kind = Kind::kDispatch;
  std::shared_ptr<const Shader> shader;  // Of a dispatch, and nothing else.
  std::optional<Dimensions> groups;      // An indirect dispatch has none.
  std::string name;                      // Of anything but a dispatch.
  std::optional<uint64_t> bytes;
  uint32_t site = 0;  // Where it was recorded.
};

// One opening of a debug label.
struct Label {
  std::string name;
  std::optional<Interval> covered;  // By the work in it so far.
  uint32_t track = 0;               // Of that work.
  bool has_ended = false;           // The program ended it.
};
using Labels = std::vector<std::shared_ptr<Label>>;  // Outermost first.

std::vector<std::string> NamesOf(const Labels& labels);

struct QueueId {
  int32_t gpu = 0;
  uint32_t number = 0;  // In the process, by first use.
  uint32_t track = 0;   // Known from its first submit.
};

// One execution of a dispatch, copy or fill.
struct Work {
  // Known when it is submitted.
  const Command* command = nullptr;
  std::shared_ptr<const Labels> labels;
  QueueId queue;
  uint64_t submit_call = 0;
  int64_t submitted_ns = 0;
  bool is_counted = false;
  record::Launch launch;  // For the sink's use.

  // Known when it has run, if they were measured.
  std::optional<Interval> time;
  std::optional<uint64_t> invocations;
  Figures counters;

  [[nodiscard]] record::Shape Shape() const;
};

}  // namespace ridge::collector::vulkan

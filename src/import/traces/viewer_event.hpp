#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <unordered_map>
#include <utility>
#include <vector>

#include "store/build/trace_builder.hpp"

// What the events in a viewer's file mean, by the conventions of torch.profiler, rocprofv3 and
// Ridge. Any other slice is a range.
namespace ridge {

// A slice or an instant, as both formats have it.
struct FiledEvent {
  int64_t time_ns = 0;
  std::string_view category;
  std::string_view name;
  uint64_t flow = 0;
  std::vector<std::pair<std::string_view, std::string_view>> arguments;

  [[nodiscard]] std::string_view Argument(std::string_view key) const;
};

struct InterpretedEvent {
  timeline::Event event;  // With neither track nor duration.
  std::optional<int32_t> gpu;
};

class EventInterpreter {
 public:
  explicit EventInterpreter(TraceBuilder& builder) : builder_(builder) {}

  InterpretedEvent Interpret(const FiledEvent& filed, bool is_slice);

 private:
  TraceBuilder& builder_;
  // A loop repeats its events but for their times and serial numbers. This has them by the rest.
  std::unordered_map<std::string, InterpretedEvent> known_;
  size_t known_bytes_ = 0;
  std::string key_;
};

}  // namespace ridge

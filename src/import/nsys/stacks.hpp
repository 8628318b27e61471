#pragma once

#include <cstdint>
#include <map>
#include <optional>
#include <string>
#include <string_view>
#include <unordered_map>
#include <vector>

#include "import/nsys/session.hpp"

namespace ridge::nsys {

// The payload of the NVTX marks in which nsys keeps Python's stacks.
struct PythonPayload {
  struct Frame {
    int64_t function = 0;  // Ids of strings.
    int64_t file = 0;
    uint32_t line = 0;
  };
  bool is_sample = false;  // Otherwise it is that of a CUDA call.
  bool is_running = false;
  std::vector<Frame> frames;  // Innermost first.
};
std::optional<PythonPayload> ParsePythonPayload(std::string_view json);
std::string JsonOf(const PythonPayload& payload);

// Whether it has such marks, and was exported without their payloads.
bool LacksPythonStacks(ReadOnlyDatabase& database);

// The stacks of one table of call chains.
class CallChains {
 public:
  enum class Of : uint8_t { kCudaCalls, kOtherEvents };
  CallChains(Session& session, std::string_view table, Of events);

  [[nodiscard]] bool IsEmpty() const { return stacks_.empty(); }
  [[nodiscard]] int64_t LastId() const { return stacks_.back().first; }
  // 0 if there is none.
  [[nodiscard]] uint32_t StackOf(std::optional<int64_t> chain) const;

 private:
  std::vector<std::pair<int64_t, uint32_t>> stacks_;  // In order.
};

// Python's stacks, by thread and time.
class PythonStacks {
 public:
  struct Moment {
    int64_t time = 0;  // As recorded.
    uint32_t stack = 0;
    bool is_running = false;
  };
  using ByThread = std::map<int64_t, std::vector<Moment>>;

  explicit PythonStacks(Session& session);

  [[nodiscard]] bool HasCalls() const { return !of_calls_.empty(); }
  [[nodiscard]] const ByThread& Samples() const { return samples_; }

  // Each gives `native` below Python's frames, in place of the interpreter's, if there are any.
  uint32_t OfCall(int64_t thread, int64_t start, int64_t end, uint32_t native);
  uint32_t OfSample(int64_t thread, int64_t time, uint32_t native);

 private:
  uint32_t Joined(const ByThread& stacks, int64_t thread, timeline::Window during, uint32_t native);

  timeline::Tables& tables_;
  ByThread of_calls_;
  ByThread samples_;
  std::unordered_map<uint64_t, uint32_t> joined_;
};

}  // namespace ridge::nsys

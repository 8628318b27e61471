#pragma once

#include <cstdint>
#include <map>
#include <optional>
#include <string_view>
#include <tuple>
#include <utility>
#include <vector>

#include "store/build/launch.hpp"
#include "store/build/trace_builder.hpp"

namespace ridge {

struct MemoryChange {
  HostSpan span;
  bool is_free = false;
  uint64_t address = 0;
  int64_t bytes = 0;
  std::optional<int32_t> gpu;  // None: the host.
};

// Gives the records of one process their tracks on a timeline.
class ProcessEvents {
 public:
  // `guest` is for the ids of its launches.
  ProcessEvents(TraceBuilder& builder, timeline::Process process, uint32_t guest)
      : builder_(builder), process_(std::move(process)), guest_(guest) {}

  void SetPid(int64_t pid) { process_.pid = static_cast<int32_t>(pid); }
  void AddToName(std::string_view words) {
    process_.name.append(process_.name.empty() ? "" : " ").append(words);
  }
  [[nodiscard]] uint32_t Guest() const { return guest_; }

  void AddKernel(const Launch& launch, uint64_t id);
  // `bytes` is 0 if the file does not say.
  void AddCopy(const HostSpan& span, std::string_view name, int32_t gpu, int64_t bytes);
  void AddCall(const HostSpan& span, std::string_view function);
  void AddRange(const HostSpan& span, std::string_view name);
  void AddMemoryChange(const MemoryChange& change) { changes_.push_back(change); }

  void Finish(std::string_view file_name);

 private:
  using TrackKey = std::tuple<timeline::TrackKind, int32_t, uint64_t, std::string_view>;

  uint32_t TrackOf(const TrackKey& key);
  bool Add(const HostSpan& span, const TrackKey& track, timeline::Event event);
  void AddMemoryInUse();

  TraceBuilder& builder_;
  timeline::Process process_;
  uint32_t guest_;
  std::map<TrackKey, uint32_t> tracks_;
  std::vector<MemoryChange> changes_;
  uint64_t untimed_ = 0;
};

}  // namespace ridge

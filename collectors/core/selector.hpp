#pragma once

#include <atomic>
#include <cstdint>
#include <functional>
#include <map>
#include <mutex>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "core/recorder.hpp"
#include "record/launch_choice.hpp"
#include "record/session.hpp"

namespace ridge::collector {

// One kernel of the process, worked out when it is first seen.
struct Kernel {
  uint32_t id = 0;
  std::string name;
  bool selected = false;
  bool is_excluded = false;  // By name, perhaps because it waits for another kernel.
  bool is_collective = false;
  bool is_product = false;      // Of matrices, by its name.
  bool is_stock = false;        // A framework brought or generated it, by its name.
  bool waits_for_host = false;  // It holds its stream while the program queues more work.
  const std::vector<uint64_t>* target_launches = nullptr;
  std::atomic<uint64_t> launches = 0;
};

enum class Demand : uint8_t {
  kTimeOnly,
  kSample,  // Count it if its kind of work still lacks a pass.
  kCount,   // The user picked this very launch.
};

// A launch that the filters have taken.
struct Candidate {
  const Kernel* kernel = nullptr;
  Demand demand = Demand::kTimeOnly;
  record::Launch launch;
  bool calls_out = false;  // To functions such as printf, whose effect replay would repeat.
  uint64_t transfers = 0;  // The copies and fills that the process has queued before it.
};

// Applies the user's filters. Any thread may call it.
class Selector {
 public:
  Selector(Tracer& tracer, Recorder& recorder);

  // The reference stays valid.
  Kernel& KernelOf(std::string_view symbol, uint64_t code_hash);

  [[nodiscard]] bool IsOpen(int gpu) const { return filter_.gpus.Takes(gpu) && tracer_.IsOpen(); }

  // The number of the calling thread's range stack, or nothing if `--range` rejects it.
  std::optional<uint32_t> TakeRanges();
  // The same for ranges that are no thread's.
  std::optional<uint32_t> TakeRanges(const std::vector<std::string>& open);
  // Counts a launch of `kernel`, and fills in its kernel, number, sequence and thread if it is
  // taken.
  std::optional<Candidate> Take(Kernel& kernel);
  // What Take would demand of the kernel's launch that is `ahead` launches after the next.
  [[nodiscard]] std::optional<Demand> Foresee(const Kernel& kernel, uint64_t ahead) const;

  // Whether a launch is taken of which only the kernel is known.
  [[nodiscard]] bool TakesUnannounced(const Kernel& kernel) const;

 private:
  [[nodiscard]] std::optional<Demand> DemandFor(const Kernel& kernel, uint64_t number) const;

  Tracer& tracer_;
  const record::Settings& settings_ = tracer_.Settings();
  Recorder& recorder_;
  const LaunchFilter filter_ = FilterOf(settings_);
  const NamePatterns collectives_;

  std::mutex mutex_;
  std::map<std::string, Kernel, std::less<>> kernels_;
};

}  // namespace ridge::collector

#pragma once

#include <array>
#include <atomic>
#include <cstdint>
#include <span>
#include <string_view>

#include "core/sites/python_frames.hpp"
#include "core/sites/site_cache.hpp"
#include "core/sites/torch_api.hpp"
#include "core/tracer.hpp"

namespace ridge::collector {

// Follows the operators that PyTorch runs on each thread. An operator's site is worked out only if
// something asks for it, or if it leaves a node for the backward pass, whose site starts from it.
class TorchOperators {
 public:
  // That one operator leaves for the backward pass. One that writes into a view leaves several.
  static constexpr int64_t kMostNodes = 8;

  TorchOperators(Tracer& tracer, SiteCache& cache, PythonFrames& python)
      : tracer_(tracer), cache_(cache), python_(python) {}

  // Starts to follow them once Python has loaded PyTorch. Call it often.
  void Follow();
  // For good, or in a forked child until that has a new one of these.
  static void Stop();
  static void LeaveToParent();

  [[nodiscard]] bool IsFollowed() const { return following_ == this; }
  // The rest need that. Operators that are running as observing starts are not seen.
  void SetObserving(bool observes) const;

  // Of the calling thread's innermost operator, with any Python frames inside it. 0 if it has none.
  struct Sites {
    uint32_t plain = 0;
    uint32_t with_shapes = 0;
  };
  Sites SitesNow();

  // Whether the calling thread is one of the engine's, on which backward passes run.
  static bool IsBackwardThread();
  // The number of the next node that this thread leaves for the backward pass.
  [[nodiscard]] int64_t NextSequence() const;
  // Gives those of its nodes that have no origin this one.
  void SetOrigins(int64_t first, int64_t end, uint32_t site);

 private:
  struct Running;
  struct Thread;
  struct Observers;

  static TorchApi::NoState OnOperator(const TorchCall& call);
  static TorchApi::NoState OnBackward(const TorchCall& call);
  static void OnEnd(const TorchCall& call, void* state);
  static Thread& ThisThread();

  Running* Push(Thread& thread, const TorchCall& call);
  void AddOrigins(Thread& thread, int64_t first);
  uint32_t Append(uint32_t parent, std::string_view name, std::span<const int64_t> shapes);
  uint32_t ParentOf(Thread& thread, size_t depth);
  uint32_t SiteOf(Thread& thread, size_t depth);
  std::atomic<uint64_t>& OriginOf(uint64_t thread, int64_t sequence, uint64_t& tag);

  static std::atomic<TorchOperators*> following_;
  static const Observers* observers_;

  Tracer& tracer_;
  SiteCache& cache_;
  PythonFrames& python_;
  std::atomic<uint64_t> looks_ = 0;
  std::atomic<bool> has_found_ = false;
  // For the latest nodes: a tag, and the site of the operator that left it.
  std::array<std::atomic<uint64_t>, 1 << 17> origins_{};
  std::array<std::atomic<uint8_t>, 1 << 18> shape_counts_{};  // By a hash of site and name.
};

}  // namespace ridge::collector

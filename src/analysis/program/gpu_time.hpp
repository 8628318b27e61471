#pragma once

#include <cstdint>
#include <optional>
#include <vector>

#include "analysis/program/collectives.hpp"
#include "analysis/program/summary.hpp"

namespace ridge::timeline {

// Shares out one process's time for each GPU that it uses. Events must come in time order.
class GpuTimeSweep {
 public:
  GpuTimeSweep(const Tables& tables, const Facts& facts, Collectives& collectives, uint32_t process,
               int64_t begin_ns)
      : tables_(tables),
        facts_(facts),
        collectives_(collectives),
        process_(process),
        now_ns_(begin_ns) {}

  // Before any event.
  void AddGpu(int32_t gpu);

  // `call` and `site` are when and where it was launched, if that is known. Returns the length of
  // the gap that it ends.
  int64_t AddWork(const Event& work, int32_t gpu, const std::optional<Window>& call, uint32_t site);
  void AddHostSlice(const Event& slice);
  // Nothing in this stretch counts, be it work or idle time.
  void AddDisturbance(const Window& stretch);
  // Adds the process's GPUs and its longest gaps.
  void Finish(int64_t end_ns, Summary& summary);

 private:
  // The time since a GPU last worked, by what the process was doing.
  struct Idle {
    int64_t begin_ns = 0;
    int64_t in_waits_ns = 0;
    int64_t in_calls_ns = 0;
    int64_t elsewhere_ns = 0;

    [[nodiscard]] int64_t Total() const { return in_waits_ns + in_calls_ns + elsewhere_ns; }
  };
  // A GPU's uses as they stood at every `stride`-th of some launches.
  struct History {
    std::vector<UseTimes> entries;
    uint64_t launches = 0;
    uint64_t stride = 1;

    void CountLaunch(const UseTimes& uses);
    // The entries at either end that are no part of the main phase.
    [[nodiscard]] size_t Margin() const { return entries.size() / 20; }
  };
  struct Gpu {
    int32_t id = 0;
    int64_t kernels_until_ns = 0;  // Other than collectives.
    int64_t collectives_until_ns = 0;
    int64_t copies_until_ns = 0;
    int64_t pageable_call_until_ns = 0;
    bool has_worked = false;
    Idle idle;
    UseTimes uses;
    History undisturbed;
    History all;

    [[nodiscard]] UseTimes MainPhaseUses() const;
    [[nodiscard]] MainPhase MainPhaseLaps() const;
  };

  void Advance(int64_t to_ns);
  [[nodiscard]] UseTimes Explain(const Gpu& gpu, const Event& next,
                                 const std::optional<Window>& call) const;
  void NoteGap(const Gpu& gpu, uint32_t site, const UseTimes& causes);
  void RememberLongSlice(const Event& slice);

  const Tables& tables_;
  const Facts& facts_;
  Collectives& collectives_;
  uint32_t process_;
  int64_t now_ns_;
  int64_t disturbed_until_ns_ = 0;
  int64_t pause_until_ns_ = 0;
  int64_t waits_until_ns_ = 0;
  int64_t calls_until_ns_ = 0;
  std::vector<Gpu> gpus_;
  std::vector<Event> long_slices_;
  std::vector<Gap> gaps_;  // The longest first.
};

}  // namespace ridge::timeline

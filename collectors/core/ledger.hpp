#pragma once

#include <cstdint>
#include <unordered_map>
#include <vector>

#include "core/tally.hpp"
#include "record/records.hpp"

namespace ridge::collector {

// Which launches are taken to be alike before they have run.
struct WorkKey {
  uint64_t family = 0;  // Kernel and shape.
  uint64_t arguments = 0;

  static WorkKey Of(const record::Launch& launch) {
    return {uint64_t{launch.kernel} << 32 | launch.shape, launch.arguments_hash};
  }
};

// Knows, for one GPU context, which passes each launch still needs. Launches of a kernel and shape
// are tallied by their arguments and also all together. The second tally decides where arguments
// change without changing the work: seeds, step counts, uninitialised padding.
class Ledger {
 public:
  explicit Ledger(const record::Plan& plan);

  struct Sighting {
    bool is_new = false;  // Nothing like it has been launched, as far as can be told.
    uint64_t gap = 0;     // Launches since its family's last one; 0 for the first.
  };
  Sighting Observe(WorkKey key, uint64_t buffers_hash);

  // The passes in which no launch like this one has been counted.
  [[nodiscard]] PassSet Unattempted(WorkKey key) const;
  // Those, and the passes that some kind of work among them lacks.
  [[nodiscard]] PassSet Missing(WorkKey key) const;
  // Those or, if there are none and a survey is due, every pass that can serve for it.
  [[nodiscard]] PassSet Wanted(WorkKey key) const;

  // Whether launches like this one keep coming, close together.
  [[nodiscard]] bool IsInTightLoop(WorkKey key) const;

  void Attempt(WorkKey key, const PassSet& passes);
  void Add(WorkKey key, const Finding& finding, bool replayed);
  void AddTime(WorkKey key, double duration_ns);

  // With many kernels and shapes, as opposed to a benchmark of a few.
  [[nodiscard]] bool IsLargeProgram() const { return families_.size() > 16; }
  [[nodiscard]] uint64_t Launches() const { return launches_; }

 private:
  struct Family {
    Tally together;
    std::unordered_map<uint64_t, Tally> by_arguments;
    uint64_t variants = 0;           // Of the arguments, including forgotten ones.
    uint32_t examined_variants = 0;  // Those with a finding.
    std::vector<uint64_t> first_buffers;
    uint32_t fruitless_replays = 0;  // In a row.
  };

  // Calls `action` with the tallies that the key has.
  template <typename Action>
  void ForTallies(WorkKey key, Action action);
  [[nodiscard]] const Tally* Deciding(WorkKey key) const;
  [[nodiscard]] const Tally* DecidingIfItMatters(WorkKey key) const;
  [[nodiscard]] double LeastTime() const;

  PassSet rotated_;
  PassSet surveying_;  // Those with both sentinel and time; on AMD GPUs, time is enough.
  std::unordered_map<uint64_t, Family> families_;
  uint64_t launches_ = 0;
  double gpu_ns_ = 0;  // An estimate.
};

}  // namespace ridge::collector

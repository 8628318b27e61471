#pragma once

#include <cstdint>
#include <optional>
#include <unordered_map>
#include <vector>

#include "counting/tally.hpp"
#include "record/records.hpp"
#include "select/launch_classifier.hpp"

namespace ridge::collector {

// Which launches are taken to be alike before they have run.
struct WorkKey {
  uint64_t family = 0;  // Kernel and shape.
  uint64_t arguments = 0;

  static WorkKey Of(const record::Launch& launch) {
    return {uint64_t{launch.kernel} << 32 | launch.shape, launch.arguments_hash};
  }
  [[nodiscard]] uint64_t Kernel() const { return family >> 32; }
};

// A counted launch. Whoever reads its counters fills in the instructions and the time.
struct Finding {
  WorkKey key;
  LaunchEvidence launch;
};

// Knows, for one GPU context, which passes each launch still needs. It classes the counted launches
// just as the analysis will. Those of a family are tallied by their arguments and also all
// together, and the second tally decides where arguments are noise.
class Ledger {
 public:
  // A pass is done once it has been tried `readings` times.
  Ledger(const record::Plan& plan, uint8_t readings);

  struct Sighting {
    bool is_new = false;    // Nothing like it has been launched, as far as can be told.
    uint64_t gap = 0;       // Launches since its family's last one; 0 for the first.
    uint64_t position = 0;  // In its family.
  };
  Sighting Observe(WorkKey key, uint64_t buffers);

  struct Needs {
    PassSet untried;  // No launch like this one has been counted in them.
    PassSet missing;  // Those, and the passes that some class among such launches lacks.
    PassSet wanted;   // Those or, if there are none and a survey is due, all that serve for it.
  };
  [[nodiscard]] Needs NeedsOf(WorkKey key) const;
  // The tally that decides about such a launch.
  [[nodiscard]] const Tally& TallyOf(WorkKey key) const;

  void Attempt(const Finding& finding);
  // Undoes that, for a launch that never ran.
  void Withdraw(const Finding& finding);
  void Add(const Finding& finding);
  // The time of a launch that was not counted.
  void AddTime(WorkKey key, double duration_ns);
  // For passes that the back end cannot read after all.
  void Forgo(const PassSet& passes) { rotated_ &= ~passes; }

  // The passes that can be read without replay.
  [[nodiscard]] const PassSet& Rotated() const { return rotated_; }
  // With many kernels and shapes, as opposed to a benchmark of a few.
  [[nodiscard]] bool IsLargeProgram() const { return families_.size() > 16; }
  [[nodiscard]] uint64_t Launches() const { return launches_; }

 private:
  struct Family {
    Tally together;
    std::unordered_map<uint64_t, Tally> by_arguments;
    uint64_t variants = 0;  // Of the arguments, including forgotten ones.
    std::vector<uint64_t> first_buffers;
    uint32_t fruitless_replays = 0;  // In a row.
    std::vector<LaunchEvidence> counted;
    mutable std::optional<LaunchClassifier> classifier;  // Of `counted`; made when it is asked for.

    const LaunchClassifier& Classes() const;
    const Tally& Deciding(uint64_t arguments) const;
  };

  // Calls `action` with the tallies that the key has.
  void ForTallies(WorkKey key, auto action);
  [[nodiscard]] double LeastTime() const;

  const uint8_t readings_;
  PassSet rotated_;
  PassSet surveying_;  // Those with both sentinel and time; on AMD GPUs, time is enough.
  std::unordered_map<uint64_t, Family> families_;
  std::unordered_map<uint64_t, double> longest_ns_;  // Of each kernel's counted launches.
  uint64_t launches_ = 0;
  double gpu_ns_ = 0;  // An estimate.
};

}  // namespace ridge::collector

#pragma once

#include <array>
#include <cstdint>
#include <unordered_map>
#include <unordered_set>
#include <vector>

#include "counting/ledger.hpp"

namespace ridge::collector {

// Chooses the few kinds of launch that are counted where a timer describes all the others. It waits
// until the program has settled into its loop, and then counts the heaviest in a *round*.
class Focus {
 public:
  // For each launch that could be counted, and for each that could not.
  void Observe(WorkKey key, uint64_t buffers);
  void Pass();
  // The program is timing candidates for its kernels, so it is not yet in its loop.
  void NoteTuning() {
    last_new_kernel_ = now_;
    has_tuned_ = true;
  }
  void AddTime(WorkKey key, double duration_ns);
  void AddCounted(WorkKey key, const PassSet& passes);

  // Whether the program repeats itself, and has gone on long enough since the last choice.
  [[nodiscard]] bool IsDue() const;
  // Starts a round for work that lacks some of `passes`, if there is any: a kind of launch of each
  // top kernel that lacks them, and others up to `room` in all.
  void Choose(const PassSet& passes, size_t room);
  void EndRound() { targets_.clear(); }
  [[nodiscard]] bool IsInRound() const { return !targets_.empty(); }

  // The passes that the round wants of such a launch, and of any.
  [[nodiscard]] PassSet Wanted(WorkKey key) const;
  [[nodiscard]] PassSet WantedOfAny() const;
  // Going by the gap between the last two launches of each target.
  [[nodiscard]] bool IsWantedWithin(size_t pass, uint64_t launches) const;
  // Whether every target has come by, uncounted, since a launch was last counted.
  [[nodiscard]] bool HasGoneRound() const { return now_ - last_progress_ > turn_; }

 private:
  // Launches that look alike: by all that is known, or, where that never repeats, by less.
  struct Kind {
    enum Likeness : uint8_t { kArguments, kShape, kKernel };
    Likeness likeness = kArguments;
    WorkKey key;  // What does not count is 0.

    static Kind Of(WorkKey key, Likeness likeness);
    [[nodiscard]] uint64_t Hash() const;
    [[nodiscard]] bool Holds(WorkKey launch) const;
  };

  struct Record {
    Kind kind;
    uint64_t launches = 0;
    uint64_t last_seen = 0;
    uint64_t last_gap = 0;
    uint64_t longest_gap = 0;
    double timed = 0;
    double timed_ns = 0;
    PassSet counted;
    // Of a whole kernel: `launches` when it last had a new kind, for each closer likeness.
    std::array<uint64_t, Kind::kKernel> newest_kind_at{};

    // Returns whether it is the first.
    bool AddLaunch(uint64_t now);
    [[nodiscard]] double TimeNs() const;
  };

  void ForRecords(WorkKey key, auto action);
  [[nodiscard]] bool IsCurrent(const Record& record) const;
  // A kernel's kinds, heaviest first, by the closest likeness that has stopped bringing new ones
  // and holds much of its time.
  [[nodiscard]] std::vector<const Record*> KindsOf(const Record& kernel) const;

  std::unordered_map<uint64_t, Record> records_;
  std::unordered_set<uint64_t> seen_buffers_;  // With the kernel and shape.
  uint64_t now_ = 0;                           // In launches.
  uint64_t last_new_kernel_ = 0;
  uint64_t repeats_ = 0;  // A bit for each of the latest launches: its buffers were seen before.
  size_t kernels_ = 0;
  bool has_tuned_ = false;

  std::vector<const Record*> targets_;
  PassSet passes_;
  uint64_t turn_ = 0;  // In which every target comes.
  uint64_t last_progress_ = 0;
  uint64_t next_choice_ = 0;
};

}  // namespace ridge::collector

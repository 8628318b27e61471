#pragma once

#include <cstdint>
#include <map>
#include <string>

#include "core/blocks.hpp"
#include "core/counter_bank.hpp"
#include "core/forecast.hpp"
#include "core/ledger.hpp"
#include "core/session.hpp"

namespace ridge::collector {

// Decides for each launch whether it is replayed, counted in one pass, or left alone. A counted
// launch costs about 1 ms, a change of pass 20 ms, and opening the bank 250 ms.
//
// While launches lack the summary's passes, the bank is opened for those alone, so that a program
// which ends early has a summary of every kernel rather than some passes of each.
class Rotation {
 public:
  Rotation(Session& session, CounterBank& bank, Ledger& ledger, Blocks& blocks);

  // Every selected launch goes through here first.
  Ledger::Sighting Observe(const record::Launch& launch);
  // Returns whether a block is now running for the launch. Throws Error.
  bool Prepare(const Candidate& candidate, Ledger::Sighting sighting);
  // After the launch. Throws Error.
  void Complete();

  [[nodiscard]] bool IsOpen() const { return open_passes_ > 0; }
  void Close();

  // At the end: says why launches that still lack passes were left alone.
  void ExplainGaps() const;

 private:
  // How many passes a replay of the launch would be worth; 0 for none.
  [[nodiscard]] size_t ReplayDepth(const Candidate& candidate, Ledger::Sighting sighting) const;
  bool IsSafeToReplay(const Candidate& candidate);
  bool AwaitIdle(const Candidate& candidate);
  void Replay(size_t passes);
  bool Rotate(const Candidate& candidate, Ledger::Sighting sighting);
  [[nodiscard]] PassSet Wanted(const Candidate& candidate) const;
  // Whether the running pass should go on, though this launch does not need it.
  [[nodiscard]] bool IsWorthKeeping(size_t pass, const Candidate& candidate) const;
  [[nodiscard]] bool IsBetterLeftForLater(const Candidate& candidate, bool lacks_summary,
                                          size_t skipped_passes) const;
  [[nodiscard]] PassSet WantedSoon() const;
  // Opens the bank as `wanted` needs it, and returns whether it holds any of them.
  bool OpenFor(const Candidate& candidate, const PassSet& wanted, bool lacks_summary);
  void Open(size_t passes);
  [[nodiscard]] size_t RunsOf(size_t passes) const;

  Session& session_;
  CounterBank& bank_;
  Ledger& ledger_;
  Blocks& blocks_;
  Forecast forecast_;

  const size_t all_passes_;
  const size_t summary_passes_;  // All, if opening the bank for fewer would gain little.
  PassSet summary_;
  size_t open_passes_ = 0;

  uint64_t last_useful_launch_ = 0;
  uint64_t last_launch_without_summary_ = 0;
  uint64_t longest_gap_without_summary_ = 0;

  struct Withheld {
    WorkKey key;
    record::Note note;
  };
  std::map<uint32_t, Withheld> withheld_;  // The last launch of each kernel.

  int64_t replay_start_ns_ = 0;
  int64_t replay_preparation_ns_ = 0;
};

}  // namespace ridge::collector

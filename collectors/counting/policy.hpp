#pragma once

#include <cstdint>
#include <optional>

#include "counting/budget.hpp"
#include "counting/focus.hpp"
#include "counting/forecast.hpp"
#include "counting/ledger.hpp"
#include "record/session.hpp"

namespace ridge::collector {

// What counting adds to a program on one back end.
struct Costs {
  int64_t launch_ns = 0;
  int64_t pass_change_ns =
      0;                 // If not 0, launches are counted in blocks, and passes only go round.
  uint8_t readings = 1;  // Of each pass for the same work. More pay only where they cost nothing.
};
inline constexpr Costs kCudaCosts{.launch_ns = 1'000'000, .pass_change_ns = 16'000'000};
inline constexpr Costs kRocmCosts{.launch_ns = 1'000'000};  // An estimate.
inline constexpr Costs kVulkanCosts{.readings = 4};

// A launch that is about to run.
struct Request {
  WorkKey key;
  uint64_t buffers = 0;
  bool is_picked = false;   // By the user, who wants this very launch counted.
  bool is_product = false;  // Of matrices.
  bool is_stock = false;    // A framework brought or generated the kernel.
  bool is_first = false;    // Of its kernel.
  bool is_tuning = false;   // The program is timing candidates for its kernels.
  bool is_countable = true;
  uint64_t transfers = 0;  // The copies and fills before it.
};

// How a back end's counters stand. A block is the launches between a pass's start and its end.
struct BankState {
  size_t open_passes = 0;  // The first of the plan, for which the counters are reserved.
  size_t next_pass = 0;    // The cheapest to start; those after it cost more and more.
  std::optional<size_t> running_pass;
  bool is_block_full = false;
};

struct Decision {
  enum Action : uint8_t {
    kLeave,       // The launch is only timed.
    kOverBudget,  // Likewise, and any block ends.
    kJoin,        // It is counted in the running block.
    kStart,       // It is counted in a new block, of pass `number`.
    // After each of these, ask again.
    kEnd,     // End the block.
    kDrain,   // End it, and wait for its findings.
    kOpen,    // Reserve the counters for the first `number` passes.
    kClose,   // Free them for the timer.
    kChoose,  // Get the times of all launches so far, and call `Choose`.
  };
  Action action = kLeave;
  size_t number = 0;
};

// Decides, for the launches of one GPU context on any back end, which are replayed, counted in one
// pass, or left alone. It acts on nothing and reads no clock, so the same calls give the same
// answers. One thread at a time. docs/counting.md has what each rule is worth.
class Policy {
 public:
  Policy(record::Plan plan, record::Replay replay, Costs costs, Budget& budget);

  // Every selected launch goes through here. Returns whether it is worth asking about.
  bool Observe(const Request& request);

  // The same for a launch that may be counted only once it has proved harmless.
  void Notice(const Request& request);
  // The time of a launch that was not counted.
  void AddTime(WorkKey key, double duration_ns);
  // If the timer has failed, the top kernels get the summary's passes too.
  void Choose(bool has_timer, int64_t now_ns);

  // These three are about the launch last observed.
  // How many passes a replay of it is worth, if that is safe; 0 for none.
  [[nodiscard]] size_t ReplayPasses() const;
  // What to do if it is not replayed.
  Decision Next(const BankState& bank, int64_t now_ns);
  // It is counted in these passes. Once read, the result goes to `Seen().Add`.
  Finding Count(const PassSet& passes);

  // Whether such a launch would be counted now, without being picked.
  [[nodiscard]] bool Wants(WorkKey key, int64_t now_ns) const;
  // Whether the counters are worth keeping while no launch comes.
  [[nodiscard]] bool ExpectsMore() const { return !is_focused_ || focus_->IsInRound(); }
  // Of the kernel, for the first `passes` of the plan.
  [[nodiscard]] size_t RunsOf(size_t passes) const;
  [[nodiscard]] Ledger& Seen() { return ledger_; }

 private:
  Decision NextAtNoCost(const BankState& bank, const PassSet& wanted, const Ledger::Needs& needs);
  Decision NextInBlock(const BankState& bank, const PassSet& wanted, bool lacks_summary);
  Decision NextBlock(const BankState& bank, const PassSet& wanted, bool lacks_summary);
  Decision NextInFocus(const BankState& bank, int64_t now_ns);
  [[nodiscard]] PassSet Wanted(WorkKey key) const;
  [[nodiscard]] bool IsWantedSoon(size_t pass) const;
  [[nodiscard]] bool IsBenchmark() const;

  const record::Plan plan_;
  const record::Replay replay_;
  const Costs costs_;
  const size_t summary_passes_;  // All, if opening the counters for fewer would gain little.
  const PassSet summary_;
  Budget& budget_;
  Ledger ledger_;
  Forecast forecast_;

  // Only where a timer is the first source.
  std::optional<Focus> focus_;
  // Until then, the program has been a few kernels of its own, which the budget lets it count
  // whole.
  bool is_focused_ = false;
  size_t kernels_ = 0;
  bool has_framework_ = false;
  size_t rounds_ = 0;
  size_t round_passes_ = 0;
  double round_limit_ns_ = 0;  // It ends when less than this is left of the budget.

  Request request_;
  Ledger::Sighting sighting_;
  size_t last_repeat_ = 0;
  uint64_t last_useful_launch_ = 0;
  uint64_t last_launch_without_summary_ = 0;
  uint64_t longest_gap_without_summary_ = 0;
};

inline PassSet FirstPasses(size_t count) { return ~(~PassSet() << count); }

}  // namespace ridge::collector

#pragma once

#include <cstdint>
#include <deque>
#include <future>
#include <optional>
#include <vector>

#include "core/counter_bank.hpp"
#include "core/ledger.hpp"
#include "core/session.hpp"

namespace ridge::collector {

// Runs blocks of counted launches on a bank. Each is evaluated in the background, where its
// launches are recorded; what they showed comes back to the ledger.
class Blocks {
 public:
  Blocks(Session& session, CounterBank& bank, Ledger& ledger);

  // These two end the running block first.
  void StartPass(size_t pass);
  void StartReplay(size_t passes);
  // If the bank fails, the block's launches are still recorded.
  void End();

  void Add(const Candidate& candidate);
  void RemoveLast() { launches_.pop_back(); }

  [[nodiscard]] bool IsRunning() const { return passes_.any(); }
  [[nodiscard]] size_t Size() const { return launches_.size(); }
  [[nodiscard]] bool IsReplaying() const { return IsRunning() && !pass_; }
  // The pass of a running block that has room for another launch.
  [[nodiscard]] std::optional<size_t> OpenPass() const;

  enum class Wait : uint8_t { kNo, kYes };
  // Hands the findings of ended blocks to the ledger.
  void Collect(Wait wait);

 private:
  struct Result {
    WorkKey key;
    Finding finding;
    bool replayed;
  };

  std::vector<Result> Record(std::vector<record::Launch> launches,
                             const CounterBank::Evaluation& evaluate, bool replayed) const;
  void CollectOldest();

  Session& session_;
  CounterBank& bank_;
  Ledger& ledger_;
  PassSet passes_;
  std::optional<size_t> pass_;
  std::vector<record::Launch> launches_;
  std::deque<std::future<std::vector<Result>>> evaluations_;
};

}  // namespace ridge::collector

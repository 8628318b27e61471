#pragma once

#include <cstdint>
#include <future>
#include <optional>
#include <vector>

#include "core/counter_bank.hpp"
#include "core/session.hpp"
#include "counting/policy.hpp"

namespace ridge::collector {

// Runs blocks of counted launches on a bank. Each is evaluated in the background, where its
// launches are recorded; what they showed comes back to the policy.
class Blocks {
 public:
  Blocks(Session& session, CounterBank& bank, Policy& policy);

  // These three end the running block first.
  void Open(size_t passes);
  void StartPass(size_t pass);
  void StartReplay();
  // If the bank fails, the block's launches are still recorded.
  void End();
  void Close();

  // The launch that the policy last observed.
  void Add(const record::Launch& launch);
  void RemoveLast() { counted_.pop_back(); }

  [[nodiscard]] bool IsRunning() const { return passes_.any(); }
  [[nodiscard]] bool IsReplaying() const { return IsRunning() && !pass_; }
  [[nodiscard]] BankState State() const;

  enum class Wait : uint8_t { kNo, kYes };
  // Hands the findings of the last ended block to the policy.
  void Collect(Wait wait);

 private:
  struct Counted {
    record::Launch launch;
    Finding finding;
  };

  std::vector<Finding> Record(std::vector<Counted> counted,
                              const CounterBank::Evaluation& evaluate) const;

  Session& session_;
  CounterBank& bank_;
  Policy& policy_;
  size_t open_passes_ = 0;
  PassSet passes_;
  std::optional<size_t> pass_;
  std::vector<Counted> counted_;
  // One at a time, as each holds a counter image of several megabytes.
  std::future<std::vector<Finding>> evaluation_;
};

}  // namespace ridge::collector

#pragma once

#include <cstddef>
#include <map>
#include <optional>
#include <set>
#include <span>
#include <string>
#include <vector>

#include "core/ledger.hpp"
#include "core/session.hpp"
#include "rocm/counters/pass_reader.hpp"

namespace ridge::collector::rocm {

// Rotates the passes over the launches of one GPU. The SDK can change the pass for each launch at
// no cost, so a launch simply gets the first one that its class lacks. One thread at a time.
class Gpu {
 public:
  Gpu(Session& session, const Sdk& sdk, abi::Id agent, record::Device device);

  [[nodiscard]] int32_t Number() const { return device_.id; }

  // Every selected launch goes through here first. Returns the passes that it is wanted for.
  PassSet Observe(const Candidate& candidate);

  struct Choice {
    size_t pass;
    abi::Id config;
  };
  // Nothing if the SDK refuses all of `wanted`.
  std::optional<Choice> Choose(const record::Launch& launch, const PassSet& wanted);

  // For a launch that has ended and has its time.
  void AddReading(record::Launch& launch, size_t pass, std::span<const abi::CounterRecord> records);
  void AddTime(const record::Launch& launch);

 private:
  // Sets the pass up on first use. Null if that failed.
  const PassReader* ReaderOf(size_t pass);
  void NoteLacking(const std::vector<std::string>& counters);
  [[nodiscard]] std::vector<std::string> NotAmong(const AgentCounters& available) const;

  Session& session_;
  const Sdk& sdk_;
  const abi::Id agent_;
  const record::Device device_;
  bool is_recorded_ = false;
  Ledger ledger_;
  PassSet usable_;
  size_t next_repeat_ = 0;
  std::map<size_t, PassReader> readers_;
  std::set<std::string> noted_counters_;
};

}  // namespace ridge::collector::rocm

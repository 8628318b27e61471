#pragma once

#include <cstddef>
#include <map>
#include <optional>
#include <set>
#include <span>
#include <string>
#include <vector>

#include "core/session.hpp"
#include "counting/policy.hpp"
#include "rocm/counters/pass_reader.hpp"

namespace ridge::collector::rocm {

// Counts the launches of one GPU in the passes that the policy names. One thread at a time.
class Gpu {
 public:
  Gpu(Session& session, const Sdk& sdk, abi::Id agent, record::Device device);

  [[nodiscard]] int32_t Number() const { return device_.id; }

  // Every selected launch goes through here first. Returns whether it is wanted for a pass.
  bool Observe(const Candidate& candidate);

  struct Choice {
    size_t pass;
    abi::Id config;
    Finding finding;
  };
  // For the launch last observed. Nothing if the SDK refuses all that it is wanted for.
  std::optional<Choice> Choose();

  // For a launch that has ended and has its time.
  void AddReading(record::Launch& launch, Choice choice,
                  std::span<const abi::CounterRecord> records);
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
  Policy policy_;
  Decision decision_;  // For the launch last observed.
  std::map<size_t, PassReader> readers_;
  std::set<std::string> noted_counters_;
};

}  // namespace ridge::collector::rocm

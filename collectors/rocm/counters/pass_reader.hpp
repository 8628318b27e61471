#pragma once

#include <cstddef>
#include <map>
#include <optional>
#include <span>
#include <string>
#include <unordered_map>
#include <vector>

#include "record/amd_counter.hpp"
#include "record/records.hpp"
#include "rocm/api/sdk.hpp"
#include "select/counter_instance.hpp"

namespace ridge::collector::rocm {

// The counters that the SDK has for one GPU.
class AgentCounters {
 public:
  // Throws Error.
  AgentCounters(const Sdk& sdk, abi::Id agent);

  [[nodiscard]] std::optional<abi::Id> FindEvent(const std::string& event) const;
  // Defines an accumulating counter on first use.
  std::optional<abi::Id> Find(const record::AmdCounter& wanted);

 private:
  const Sdk& sdk_;
  abi::Id agent_;
  std::map<std::string, abi::Id> ids_;
};

// One pass on one GPU. The SDK is asked for plain hardware events; sums and single instances are
// made from their records here, and so take no slots of their own.
class PassReader {
 public:
  // Throws Error if the SDK refuses the pass.
  PassReader(const Sdk& sdk, abi::Id agent, AgentCounters& available, const record::Device& device,
             const record::Pass& pass);

  // 0 if the SDK has none of the counters.
  [[nodiscard]] abi::Id Config() const { return config_; }
  // The counters that will be unknown.
  [[nodiscard]] const std::vector<std::string>& Lacking() const { return lacking_; }

  // In the order of the pass's counters, with NaN for those that have no record.
  [[nodiscard]] std::vector<double> Values(std::span<const abi::CounterRecord> records) const;

 private:
  // An instance's number has a digit for each of some dimensions of the SDK's.
  struct Digit {
    abi::Id dimension;
    size_t base;
  };
  struct Instances {
    std::vector<Digit> digits;  // Most significant first.
    std::unordered_map<size_t, size_t> columns;
  };
  struct Columns {
    std::vector<size_t> sums;
    std::map<Dimension, std::optional<Instances>> instances;
  };

  // Returns whether the SDK has that instance's dimension.
  bool AddColumn(abi::Id counter, const std::string& name, size_t column,
                 const record::Device& device);
  [[nodiscard]] std::optional<Instances> Numbering(abi::Id counter, Dimension dimension,
                                                   const record::Device& device) const;
  [[nodiscard]] std::optional<size_t> ColumnOf(abi::Id record, const Instances& instances) const;

  const Sdk& sdk_;
  size_t column_count_;
  std::map<abi::Id, Columns> columns_;
  std::vector<std::string> lacking_;
  abi::Id config_ = 0;
};

}  // namespace ridge::collector::rocm

#pragma once

#include <algorithm>
#include <array>
#include <filesystem>
#include <map>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "metrics/formula.hpp"
#include "metrics/statistic.hpp"
#include "store/workload/device.hpp"

// The catalog as read from TOML; docs/catalog.md gives each field's meaning.
namespace ridge {

template <typename T>
using ByName = std::map<std::string, T, std::less<>>;

inline constexpr std::string_view kAllTargets = "all";

// The metric that tells a change of clock from a change of code.
inline constexpr std::string_view kCyclesMetric = "kernel.cycles";

// The targets that a chip answers to, most specific first and ending in "all".
using Lineage = std::vector<std::string>;

// A value that may differ by target.
template <typename T>
struct PerTarget {
  ByName<T> values;

  [[nodiscard]] const T* For(const Lineage& lineage) const {
    for (const std::string& target : lineage) {
      if (const auto found = values.find(target); found != values.end()) return &found->second;
    }
    return nullptr;
  }

  [[nodiscard]] T Or(const Lineage& lineage, const T& fallback) const {
    const T* value = For(lineage);
    return value ? *value : fallback;
  }
};

using Targets = std::vector<std::string>;

// The place in `lineage` of the most specific of `targets`, if the chip is one of them.
std::optional<size_t> Specificity(const Targets& targets, const Lineage& lineage);

struct MetricDefinition {
  PerTarget<std::string> label, unit, doc;
  PerTarget<Formula> formula, peak;
  PerTarget<bool> normalize, same_pass;
};

struct BlockDefinition {
  std::string alias;
  PerTarget<std::string> title;
};

struct RowDefinition {
  std::string metric;
  PerTarget<std::string> label;
  PerTarget<std::string> chart;
  Targets only{std::string(kAllTargets)};
  Targets except;
};

struct TableDefinition {
  int block = 0;
  int number = 0;
  PerTarget<std::string> title;
  Targets targets{std::string(kAllTargets)};
  std::vector<Statistic> statistics{Statistic::kAvg, Statistic::kMin, Statistic::kMax};
  std::vector<RowDefinition> rows;
  std::optional<Dimension> per;  // It has a row for each instance.
  bool is_memory_chart = false;
};

enum class Side : uint8_t { kCompute, kMemory };

struct LimitDefinition {
  Side side = Side::kCompute;
  std::string name;
  std::string metric;
  Targets targets{std::string(kAllTargets)};
  bool essential = false;
  bool broad = false;
};

// One ceiling of the roofline, and what a kernel does under it.
struct RoofDefinition {
  std::string name;       // "hbm", "matrix_fp16": the measured ceiling is the fact "roof_" + name.
  std::string data_type;  // Empty for a memory level.
  std::string amount;     // The metric that counts bytes or operations.
  std::string rate;       // The metric that is the same per nanosecond, with the ceiling as peak.
};

// A node of the tree of findings: a limiter if it is under no other, and else a cause.
struct RuleDefinition {
  std::string name;
  std::vector<std::string> under;
  std::vector<std::string> unless;
  std::vector<Formula> conditions;  // Each is positive where it holds.
  double min_launches = 1;
  std::optional<Formula> remaining;  // The share of the time that is left after the cure.
  bool is_last_resort = false;
  std::vector<std::string> evidence;
  PerTarget<std::string> problem, advice, assumption;
};

// A finding about the whole program, made where a share of its timeline is large.
struct TimelineRuleDefinition {
  std::string name;
  std::string share;  // One of kTimelineShares.
  double at_least = 0;
  std::optional<double> at_least_if_in_main_phase;
  PerTarget<std::string> problem, culprit, evidence, advice;
};

inline constexpr auto kTimelineShares = std::to_array<std::string_view>(
    {"launch_bound", "sync", "pageable_copy", "api_calls", "host_code", "exposed_communication",
     "mutex_wait", "samples"});

// A metric whose change helps to explain a change in time.
struct IndicatorDefinition {
  std::string metric;
  PerTarget<std::string> noun;
  std::string if_zero_beside;  // Being 0 on both sides is worth saying where this metric is not.
};

struct ArchDefinition {
  std::string vendor;  // As Device::Vendor.
  std::vector<std::string> lineage;
  ByName<double> facts;
};

struct SlotsDefinition {
  Targets targets;
  ByName<int> blocks;  // How many counters of each hardware block fit in one pass.
};

// A pass of the timer. Each counter is its name, and then what else a chip may call it there.
struct TimerPassDefinition {
  Targets targets;
  std::vector<std::vector<std::string>> counters;
};

// Metrics that are counted for the top kernels, besides those of the roofline and the rules.
struct FocusDefinition {
  Targets targets;
  std::vector<std::string> metrics;
};

// Kernels that do one kind of work, by expressions for their functions' names and their whole ones.
struct FamilyDefinition {
  std::string name;
  std::vector<std::string> functions;
  std::vector<std::string> names;
};

struct ModelDefinition {
  std::string name;
  std::string folder;  // What rocprof-compute calls it in a workload's path, if not `name`.
  std::string arch;
  std::vector<double> chip_ids;
  std::vector<std::string> names;
  std::vector<double> cu_counts;
  ByName<double> facts;
};

struct Catalog {
  ByName<MetricDefinition> metrics;
  ByName<PerTarget<Formula>> terms;
  std::map<int, BlockDefinition> blocks;
  std::vector<TableDefinition> tables;
  std::vector<LimitDefinition> limits;
  std::vector<RoofDefinition> roofs;
  std::vector<RuleDefinition> rules;  // Each after those that it names.
  std::vector<TimelineRuleDefinition> timeline_rules;
  std::vector<IndicatorDefinition> indicators;
  ByName<std::string> facts;  // The meaning of each.
  ByName<ArchDefinition> archs;
  std::vector<ModelDefinition> models;
  // Counters that no real dispatch leaves at 0, each with the prefix of its hardware block.
  ByName<std::string> witnesses;
  std::vector<SlotsDefinition> slots;    // A later one overrides the blocks that it names.
  ByName<PerTarget<std::string>> words;  // By the general term.
  std::vector<TimerPassDefinition> timer_passes;
  std::vector<FocusDefinition> focus;
  std::vector<FamilyDefinition> families;  // The first that matches wins.

  // Gives the device its words, and the maker of its architecture if it has none.
  void Describe(Device& device) const;
  [[nodiscard]] Lineage LineageOf(const Device& device) const;
  // A device of which nothing but the architecture is known. Throws Error for an unknown one.
  [[nodiscard]] Device DeviceOfArch(std::string_view arch) const;
};

}  // namespace ridge

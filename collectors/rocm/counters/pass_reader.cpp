#include "rocm/counters/pass_reader.hpp"

#include <algorithm>
#include <cmath>
#include <limits>

#include "base/text.hpp"

namespace ridge::collector::rocm {
namespace {

size_t Fact(const record::Device& device, std::string_view name) {
  const auto found = std::ranges::find(device.properties, name, &record::Property::name);
  return found == device.properties.end() ? 0 : ParseInteger(found->value).value_or(0);
}

// The SDK's dimensions that number an instance, and how many positions each has.
std::vector<std::pair<std::string_view, size_t>> DimensionsOf(Dimension dimension,
                                                              const record::Device& device) {
  const size_t dies = std::max<size_t>(Fact(device, "num_xcd"), 1);
  std::vector<std::pair<std::string_view, size_t>> dimensions = {{"DIMENSION_XCC", dies}};
  if (dimension == Dimension::kChannel) {
    dimensions.emplace_back("DIMENSION_INSTANCE", Fact(device, "total_l2_chan") / dies);
  } else {
    dimensions.emplace_back("DIMENSION_SHADER_ENGINE", Fact(device, "se_per_gpu") / dies);
  }
  if (dimension == Dimension::kComputeUnit) {
    dimensions.emplace_back("DIMENSION_INSTANCE", Fact(device, "cu_slots_per_se"));
  }
  return dimensions;
}

}  // namespace

AgentCounters::AgentCounters(const Sdk& sdk, abi::Id agent) : sdk_(sdk), agent_(agent) {
  std::vector<abi::Id> counters;
  const auto keep = [](abi::Id, abi::Id* ids, size_t count, void* list) {
    static_cast<std::vector<abi::Id>*>(list)->assign(ids, ids + count);
    return abi::kSuccess;
  };
  sdk.Check(sdk.iterate_agent_supported_counters(agent, keep, &counters),
            "list the GPU's counters");
  for (const abi::Id counter : counters) {
    abi::CounterInfo0 info{};
    sdk.Check(sdk.query_counter_info(counter, abi::kCounterInfoVersion0, &info), "name a counter");
    ids_.emplace(info.name, counter);
  }
}

std::optional<abi::Id> AgentCounters::FindEvent(const std::string& event) const {
  auto found = ids_.find(event);
  // Before MI300 the L2's one interface to the fabric has no number.
  if (found == ids_.end() && event.starts_with("TCC_EA0_")) {
    found = ids_.find(std::string(event).erase(6, 1));
  }
  return found == ids_.end() ? std::nullopt : std::optional(found->second);
}

std::optional<abi::Id> AgentCounters::Find(const record::AmdCounter& wanted) {
  const std::optional<abi::Id> plain = FindEvent(wanted.event);
  if (!plain || !wanted.accumulates) return plain;

  // The SDK aborts on accumulating outside the SQ block.
  if (wanted.Block() != "SQ") return std::nullopt;
  // A definition serves every GPU of the architecture, and may be made only once.
  const std::string name = Format("RIDGE_{}_ACCUM", wanted.event);
  if (const auto known = ids_.find(name); known != ids_.end()) return known->second;
  const std::string formula = Format("accumulate({}, HIGH_RES)", wanted.event);
  abi::Id counter = 0;
  if (sdk_.create_counter(name.data(), name.size(), formula.data(), formula.size(), "", 0, agent_,
                          &counter) != abi::kSuccess) {
    return std::nullopt;
  }
  return ids_[name] = counter;
}

PassReader::PassReader(const Sdk& sdk, abi::Id agent, AgentCounters& available,
                       const record::Device& device, const record::Pass& pass)
    : sdk_(sdk), column_count_(pass.counters.size()) {
  for (size_t column = 0; column < pass.counters.size(); ++column) {
    const std::string& name = pass.counters[column];
    const std::optional<abi::Id> counter = available.Find(record::AmdCounter::Parse(name));
    if (counter && AddColumn(*counter, name, column, device)) continue;
    lacking_.push_back(name);
  }
  if (columns_.empty()) return;
  std::vector<abi::Id> counters;
  counters.reserve(columns_.size());
  for (const auto& [counter, columns] : columns_) counters.push_back(counter);
  sdk.Check(sdk.create_counter_config(agent, counters.data(), counters.size(), &config_),
            Format("set up the pass of {}", pass.counters.front()));
}

bool PassReader::AddColumn(abi::Id counter, const std::string& name, size_t column,
                           const record::Device& device) {
  Columns& columns = columns_[counter];
  const std::optional<CounterInstance> instance = ParseInstance(name);
  if (!instance) {
    columns.sums.push_back(column);
    return true;
  }
  const auto [entry, is_new] = columns.instances.try_emplace(instance->dimension);
  if (is_new) entry->second = Numbering(counter, instance->dimension, device);
  if (!entry->second || !instance->index) return false;
  entry->second->columns[*instance->index] = column;
  return true;
}

std::optional<PassReader::Instances> PassReader::Numbering(abi::Id counter, Dimension dimension,
                                                           const record::Device& device) const {
  std::map<std::string_view, abi::Id> theirs;
  const auto keep = [](abi::Id, const abi::DimensionInfo* dimensions, size_t count, void* ids) {
    for (const abi::DimensionInfo& one : std::span(dimensions, count)) {
      static_cast<decltype(theirs)*>(ids)->emplace(one.name, one.id);
    }
    return abi::kSuccess;
  };
  if (!sdk_.iterate_counter_dimensions ||
      sdk_.iterate_counter_dimensions(counter, keep, &theirs) != abi::kSuccess)
    return std::nullopt;
  Instances instances;
  for (const auto& [name, positions] : DimensionsOf(dimension, device)) {
    const auto found = theirs.find(name);
    if (found != theirs.end()) {
      instances.digits.push_back({found->second, positions});
    } else if (positions != 1) {
      return std::nullopt;
    }
  }
  return instances;
}

std::optional<size_t> PassReader::ColumnOf(abi::Id record, const Instances& instances) const {
  size_t number = 0;
  for (const Digit& digit : instances.digits) {
    size_t position = 0;
    sdk_.Check(sdk_.query_record_dimension_position(record, digit.dimension, &position),
               "place a counter's instance");
    if (position >= digit.base) return std::nullopt;
    number = number * digit.base + position;
  }
  const auto found = instances.columns.find(number);
  return found == instances.columns.end() ? std::nullopt : std::optional(found->second);
}

std::vector<double> PassReader::Values(std::span<const abi::CounterRecord> records) const {
  std::vector<double> values(column_count_, std::numeric_limits<double>::quiet_NaN());
  for (const abi::CounterRecord& record : records) {
    const auto add = [&](size_t column) {
      values[column] = (std::isnan(values[column]) ? 0 : values[column]) + record.counter_value;
    };
    abi::Id counter = 0;
    sdk_.Check(sdk_.query_record_counter_id(record.id, &counter), "name a record's counter");
    const auto columns = columns_.find(counter);
    if (columns == columns_.end()) continue;
    std::ranges::for_each(columns->second.sums, add);
    for (const auto& [dimension, instances] : columns->second.instances) {
      if (const auto column = instances ? ColumnOf(record.id, *instances) : std::nullopt)
        add(*column);
    }
  }
  return values;
}

}  // namespace ridge::collector::rocm

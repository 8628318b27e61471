#include "collect/backends/rocm/tool_counters.hpp"

#include <algorithm>
#include <array>
#include <set>

#include <yaml-cpp/yaml.h>

#include "base/error.hpp"
#include "base/file.hpp"
#include "record/amd_counter.hpp"
#include "select/counter_instance.hpp"
#include "store/native/record_conversion.hpp"

namespace ridge::collect {
namespace fs = std::filesystem;
namespace {

// The name in later and in earlier SDKs.
constexpr std::array<std::string_view, 2> kDefinitionFiles = {"config.yaml", "counter_defs.yaml"};

YAML::Node LoadDefinitions(const fs::path& folder) {
  for (const std::string_view name : kDefinitionFiles) {
    if (!fs::exists(folder / name)) continue;
    const YAML::Node file = YAML::Load(ReadSmallFile(folder / name));
    if (file["rocprofiler-sdk"] && file["rocprofiler-sdk"]["counters"]) return file;
  }
  throw Error("{} has no counter definitions of ROCm 7.0 or later; set ROCM_PATH", folder.string());
}

std::set<std::string> CountersOf(const YAML::Node& counters, const std::string& arch) {
  std::set<std::string> names;
  for (const YAML::Node& counter : counters) {
    for (const YAML::Node& definition : counter["definitions"]) {
      for (const YAML::Node& listed : definition["architectures"]) {
        if (listed.Scalar() == arch) names.insert(counter["name"].Scalar());
      }
    }
  }
  return names;
}

// Instances are numbered through one compute die after another.
std::string Coordinates(Dimension dimension, int64_t index, const Device& device) {
  const auto count = [&](std::string_view fact) { return int64_t(device.Fact(fact).value_or(1)); };
  const int64_t dies = count("num_xcd");
  std::string coordinates;
  const auto take = [&](std::string_view name, int64_t size) {
    size = std::max<int64_t>(size, 1);
    coordinates +=
        Format("{}DIMENSION_{}=[{}]", coordinates.empty() ? "" : ",", name, index % size);
    index /= size;
  };
  if (dimension == Dimension::kChannel) take("INSTANCE", count("total_l2_chan") / dies);
  if (dimension == Dimension::kComputeUnit) take("INSTANCE", count("cu_slots_per_se"));
  if (dimension != Dimension::kChannel) take("SHADER_ENGINE", count("se_per_gpu") / dies);
  if (dies > 1) take("XCC", dies);
  return coordinates;
}

std::string Expression(const std::string& column, const record::AmdCounter& counter,
                       const Device& device) {
  const std::string read =
      counter.accumulates ? Format("accumulate({},HIGH_RES)", counter.event) : counter.event;
  const std::optional<CounterInstance> instance = ParseInstance(column);
  if (!instance || !instance->index) return Format("reduce({},sum)", read);
  return Format("select({},[{}])", read,
                Coordinates(instance->dimension, *instance->index, device));
}

YAML::Node Definition(const std::string& name, const std::string& column, const std::string& arch,
                      const std::string& expression) {
  YAML::Node definition;
  definition["architectures"].push_back(arch);
  definition["expression"] = expression;
  YAML::Node counter;
  counter["name"] = name;
  counter["description"] = column;
  counter["properties"] = YAML::Node(YAML::NodeType::Sequence);
  counter["definitions"].push_back(definition);
  return counter;
}

ToolCounters AddDefinitions(const record::Plan& plan, size_t pass_count, const Device& device,
                            YAML::Node counters) {
  const std::set<std::string> known = CountersOf(counters, device.arch);
  ToolCounters result;
  for (size_t pass = 0; pass < plan.passes.size(); ++pass) {
    std::vector<std::string> names;
    const std::vector<std::string>& columns = plan.passes[pass].counters;
    for (size_t position = 0; position < columns.size(); ++position) {
      auto counter = record::AmdCounter::Parse(columns[position]);
      // Some chips' definitions leave the number out of TCC_EA0.
      if (!known.contains(counter.event) && counter.event.starts_with("TCC_EA0_"))
        counter.event.erase(6, 1);
      // The SDK ends the program if a definition names a counter that it lacks.
      if (known.contains(counter.event)) {
        if (pass >= pass_count) continue;
        names.push_back(ToolCounterName(pass, position));
        counters.push_back(Definition(names.back(), columns[position], device.arch,
                                      Expression(columns[position], counter, device)));
      } else if (std::ranges::count(result.unknown, counter.event) == 0) {
        result.unknown.push_back(counter.event);
      }
    }
    if (pass < pass_count) result.passes.push_back(std::move(names));
  }
  return result;
}

}  // namespace

std::string ToolCounterName(size_t pass, size_t position) {
  return Format("P{}_{}", pass, position);
}

ToolCounters DefineToolCounters(const record::Plan& plan, size_t pass_count,
                                const record::Device& device, const fs::path& installed,
                                const fs::path& folder) {
  try {
    YAML::Node file = LoadDefinitions(installed);
    ToolCounters result = AddDefinitions(plan, pass_count, native::FromRecord(device),
                                         file["rocprofiler-sdk"]["counters"]);
    const std::string text = YAML::Dump(file) + "\n";
    for (const std::string_view name : kDefinitionFiles) WriteFile(folder / name, text);
    return result;
  } catch (const YAML::Exception& error) {
    throw Error("the counter definitions in {} are malformed: {}", installed.string(),
                error.what());
  }
}

}  // namespace ridge::collect

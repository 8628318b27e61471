#pragma once

#include <array>
#include <cstdint>
#include <optional>
#include <string>
#include <string_view>

#include "base/format.hpp"
#include "base/text.hpp"

// How one hardware instance of a counter is named: TCC_HIT[17] is an L2 channel, SQ_WAVES[SE5] a
// shader engine and TA_TA_BUSY[CU37] a compute unit. Without the number, a name stands for all.
namespace ridge {

enum class Dimension : uint8_t { kChannel, kEngine, kComputeUnit };

struct DimensionNames {
  std::string_view tag;      // In a counter's name.
  std::string_view keyword;  // In the catalog and in JSON.
  std::string_view noun;
  std::string_view heading;
};

inline constexpr std::array<DimensionNames, 3> kDimensions{
    {{"", "channel", "channel", "Channel"},
     {"SE", "engine", "shader engine", "Shader Engine"},
     {"CU", "cu", "CU", "CU"}}};

inline const DimensionNames& NamesOf(Dimension dimension) { return kDimensions[size_t(dimension)]; }

struct CounterInstance {
  std::string_view counter;
  Dimension dimension = Dimension::kChannel;
  std::optional<int64_t> index;
};

inline std::string InstanceName(const CounterInstance& instance) {
  return Format("{}[{}{}]", instance.counter, NamesOf(instance.dimension).tag,
                instance.index ? std::to_string(*instance.index) : "");
}

// Empty for a counter that is summed over its instances. The result points into `name`.
inline std::optional<CounterInstance> ParseInstance(std::string_view name) {
  const size_t bracket = name.find('[');
  if (bracket == std::string_view::npos || !name.ends_with(']')) return std::nullopt;
  const std::string_view inside = name.substr(bracket + 1, name.size() - bracket - 2);
  const std::string_view tag = inside.substr(0, inside.find_first_of("0123456789"));
  for (size_t i = 0; i < kDimensions.size(); ++i) {
    if (kDimensions[i].tag != tag) continue;
    return {{name.substr(0, bracket), Dimension(i), ParseInteger(inside.substr(tag.size()))}};
  }
  return std::nullopt;
}

}  // namespace ridge

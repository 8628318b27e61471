#include "import/amd/counter_names.hpp"

#include <algorithm>

#include "base/text.hpp"

namespace ridge {
namespace {

constexpr auto kHardwareBlocks =
    std::to_array<std::string_view>({"TCC", "SQ", "SQC", "TCP", "TA", "TD", "TCA", "SPI", "CPC",
                                     "CPF", "GRBM", "GDS", "GL1C", "GL2C"});
constexpr auto kSummedBlocks = std::to_array<std::string_view>({"TCC", "TCP", "TA", "TD"});
constexpr auto kReductions = std::to_array<std::string_view>({"_SUM", "_AVR", "_MIN", "_MAX"});

// rocprofv3's own derived metrics, whose letter case a resaved header may have lost.
constexpr auto kDerivedMetrics = std::to_array<std::string_view>(
    {"ALUStalledByLDS", "FETCH_SIZE",     "FetchSize",       "FlatLDSInsts",    "FlatVMemInsts",
     "GDSInsts",        "GPUBusy",        "L2CacheHit",      "LDSBankConflict", "LDSInsts",
     "MemUnitBusy",     "MemUnitStalled", "SALUBusy",        "SALUInsts",       "SFetchInsts",
     "VALUBusy",        "VALUInsts",      "VALUUtilization", "VFetchInsts",     "VWriteInsts",
     "WRITE_SIZE",      "Wavefronts",     "WriteSize",       "WriteUnitStalled"});

template <size_t N>
bool IsIn(const std::array<std::string_view, N>& list, std::string_view item) {
  return std::ranges::find(list, item) != list.end();
}

std::string AccumulatedLevel(std::string_view file_name) {
  for (const std::string_view level : kLevelCounters) {
    if (file_name.find(level) != std::string_view::npos) return std::string(level) + "_ACCUM";
  }
  return {};
}

}  // namespace

std::string CanonicalCounterName(std::string_view recorded, std::string_view file_name) {
  std::string name = ToUpper(recorded);
  std::ranges::replace(name, ' ', '_');
  const std::string block = name.substr(0, name.find('_'));
  if (!IsIn(kHardwareBlocks, block)) {
    const auto derived = std::ranges::find_if(
        kDerivedMetrics, [&](std::string_view known) { return EqualsIgnoringCase(known, name); });
    return std::string(derived == kDerivedMetrics.end() ? recorded : *derived);
  }
  if (name == kAccumulator) return AccumulatedLevel(file_name);
  if (name.starts_with("TCC_EA_")) name.insert(6, "0");

  const size_t last_part = std::min(name.rfind('_'), name.size());
  const std::string ending = name.substr(last_part);
  if (IsIn(kReductions, ending)) return name.substr(0, last_part) + ToLower(ending);
  // Asked for by its bare name, rocprofv3 adds a counter up over its instances.
  return IsIn(kSummedBlocks, block) && !name.ends_with(']') ? name + "_sum" : name;
}

}  // namespace ridge

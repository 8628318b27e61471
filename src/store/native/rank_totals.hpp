#pragma once

#include <filesystem>
#include <string_view>

#include "record/totals.hpp"
#include "store/import_options.hpp"

namespace ridge::native {

// Whether the counter is a ratio or a percentage, which averages where others add up.
bool IsRatioCounter(std::string_view counter);

// Stores the totals of all the rank's runs in the folder of its last. Call it when that run ends.
void WriteRankTotals(const std::filesystem::path& rank_folder, const CounterFilter& wanted);

// The stored totals if they are current and lack no wanted counter; otherwise, as after a crash,
// those of the rank's records. Either way, lost files are noted. With no launch they have no
// device.
record::RankTotals ReadRankTotals(const std::filesystem::path& rank_folder,
                                  const CounterFilter& wanted);

}  // namespace ridge::native

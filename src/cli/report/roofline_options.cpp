#include "cli/report/roofline_options.hpp"

#include <map>

#include "base/error.hpp"
#include "base/text.hpp"

namespace ridge {

void RooflineChoice::Declare(Options& options) {
  options.Section("Roofline");
  options.Choice("--sort", sort_, {"kernels", "dispatches"}, "What a point stands for");
  options.List("-m,--mem-level", levels_, "LEVEL", "HBM, L2, vL1D or LDS (default all)");
  options.List("-R,--roofline-data-type", data_types_, "TYPE",
               "FP32, FP16, I8, ... (default those that the kernels use)");
}

bool RooflineChoice::IsGiven() const {
  return !sort_.empty() || !levels_.empty() || !data_types_.empty();
}

RooflineOptions RooflineChoice::Get() const {
  const std::map<std::string, std::string> levels{{"HBM", "hbm"}, {"DRAM", "hbm"}, {"L2", "l2"},
                                                  {"VL1D", "l1"}, {"L1", "l1"},    {"LDS", "lds"}};
  const std::vector<std::string> types{"FP4",  "FP6",  "FP8", "FP16", "BF16", "TF32",
                                       "FP32", "FP64", "I8",  "I32",  "I64"};
  RooflineOptions options{.per_dispatch = sort_ == "dispatches"};
  for (const std::string& typed : levels_) {
    const auto level = levels.find(ToUpper(typed));
    if (level != levels.end()) {
      options.levels.push_back(level->second);
    } else if (!EqualsIgnoringCase(typed, "ALL")) {
      throw UsageError("--mem-level takes HBM, L2, vL1D or LDS, not '{}'", typed);
    }
  }
  for (const std::string& typed : data_types_) {
    if (std::ranges::count(types, options.data_types.emplace_back(ToUpper(typed))) == 0) {
      throw UsageError("--roofline-data-type takes {}, not '{}'", Join(types, ", "), typed);
    }
  }
  return options;
}

}  // namespace ridge

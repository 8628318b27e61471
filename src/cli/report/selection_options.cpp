#include "cli/report/selection_options.hpp"

#include <algorithm>
#include <variant>

#include "base/error.hpp"
#include "base/text.hpp"

namespace ridge {
namespace {

struct SelectionOption {
  const char* names;
  std::variant<std::vector<std::string> Selection::*, std::string Selection::*> member;
  const char* value_name;
  const char* help;
};

constexpr std::array<SelectionOption, 12> kOptions{{
    {"-k,--kernel", &Selection::kernels, "PATTERN",
     "Kernels by part of the name, regular expression or row number"},
    {"--exclude-kernel", &Selection::excluded_kernels, "PATTERN", "Kernels to leave out"},
    {"--launches", &Selection::launches, "SPEC",
     "Launches of each kernel, from 1: 5  5,10  10-20  10-  1-/5"},
    {"-d,--dispatch", &Selection::dispatches, "ID",
     R"(Dispatch ids as --list-stats shows them: 7  3-9  "> 100")"},
    {"--dispatch-regex", &Selection::dispatch_regexes, "RE", "Dispatch ids that match as a whole"},
    {"--range", &Selection::ranges, "NAME", "Launches inside an NVTX or ROCTX range"},
    {"--operator", &Selection::operators, "GLOB",
     "Launches inside an operator or module: mm  '*conv*'  '*.layer1'"},
    {"--gpu-id", &Selection::gpu_ids, "N", "Devices"},
    {"--rank", &Selection::ranks, "N", "Ranks"},
    {"--stream", &Selection::streams, "N", "Streams or queues"},
    {"--from", &Selection::from, "TIME",
     "Leave out what ends earlier, from the recording's start: 2s, 50ms"},
    {"--to", &Selection::to, "TIME", "Leave out what begins later"},
}};

}  // namespace

void SelectionOptions::Declare(Options& options) {
  options.Section("Selecting");
  for (size_t i = 0; i < kOptions.size(); ++i) {
    options.Occurrences(kOptions[i].names, occurrences_[i], kOptions[i].value_name,
                        kOptions[i].help);
  }
}

bool SelectionOptions::SelectsAll() const {
  return std::ranges::all_of(occurrences_, [](const auto& given) { return given.empty(); });
}

Selection SelectionOptions::For(size_t workload, size_t workload_count) const {
  Selection selection;
  for (size_t i = 0; i < kOptions.size(); ++i) {
    const auto& given = occurrences_[i];
    std::vector<std::string> values;
    if (workload_count == 1 || given.size() <= 1) {
      for (const auto& each : given) values.insert(values.end(), each.begin(), each.end());
    } else if (given.size() == workload_count) {
      values = given[workload];
    } else {
      throw UsageError(
          "{} is given {} times for {} workloads; give it once for all, or once for each",
          Split(kOptions[i].names, ',').front(), given.size(), workload_count);
    }
    if (const auto* list = std::get_if<0>(&kOptions[i].member)) {
      selection.** list = std::move(values);
    } else if (values.size() > 1) {
      throw UsageError("{} takes one time, not {}", kOptions[i].names, Join(values, " and "));
    } else if (!values.empty()) {
      selection.*std::get<1>(kOptions[i].member) = values.front();
    }
  }
  return selection;
}

}  // namespace ridge

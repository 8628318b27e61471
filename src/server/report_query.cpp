#include "server/report_query.hpp"

#include <array>

#include "base/text.hpp"
#include "select/launch_filter.hpp"
#include "server/http_server.hpp"

namespace ridge {
namespace {

constexpr int64_t kMostTopKernels = 1000;
constexpr size_t kMostPatterns = 64;
constexpr size_t kLongestPattern = 4096;

struct Filter {
  std::string_view parameter;
  std::vector<std::string> Selection::*member;
  bool is_list;  // Commas separate its values. In names and patterns they mean themselves.
};

constexpr std::array<Filter, 9> kFilters{{
    {"kernel", &Selection::kernels, false},
    {"exclude_kernel", &Selection::excluded_kernels, false},
    {"launches", &Selection::launches, true},
    {"dispatch", &Selection::dispatches, true},
    {"dispatch_regex", &Selection::dispatch_regexes, false},
    {"range", &Selection::ranges, false},
    {"gpu", &Selection::gpu_ids, true},
    {"rank", &Selection::ranks, true},
    {"stream", &Selection::streams, true},
}};

constexpr std::array<std::pair<std::string_view, std::string Selection::*>, 2> kTimes{
    {{"from", &Selection::from}, {"to", &Selection::to}}};

std::string ParameterOf(std::string_view name, bool is_baseline) {
  return Format("{}{}", is_baseline ? "baseline_" : "", name);
}

std::vector<std::string> PatternsOf(const Query& query, const std::string& parameter) {
  std::vector<std::string> patterns = query.All(parameter);
  const auto is_long = [](const std::string& pattern) { return pattern.size() > kLongestPattern; };
  if (patterns.size() > kMostPatterns || std::ranges::any_of(patterns, is_long)) {
    throw UsageError("{} takes at most {} values of {} characters", parameter, kMostPatterns,
                     kLongestPattern);
  }
  return patterns;
}

Selection SelectionOf(const Query& query, bool is_baseline) {
  Selection selection;
  for (const Filter& filter : kFilters) {
    const std::string parameter = ParameterOf(filter.parameter, is_baseline);
    selection.*filter.member =
        filter.is_list ? query.List(parameter) : PatternsOf(query, parameter);
  }
  for (const int64_t id : query.Integers(ParameterOf("kernel_id", is_baseline), 0, INT32_MAX)) {
    selection.kernel_indices.push_back(static_cast<KernelIndex>(id));
  }
  for (const auto& [name, member] : kTimes) {
    selection.*member = query.Text(ParameterOf(name, is_baseline)).value_or("");
  }
  // This throws now what it would throw once the workload is open.
  std::ignore = ParseSelection(selection);
  return selection;
}

Normalization ParseNormalization(const Query& query) {
  const std::optional<std::string> name = query.Text("normalization");
  if (!name) return Normalization::kPerKernel;
  const auto* found = std::ranges::find(kNormalizationNames, *name);
  if (found == kNormalizationNames.end()) {
    throw UsageError("normalization takes {}, not '{}'",
                     Join({kNormalizationNames.begin(), kNormalizationNames.end()}, ", "), *name);
  }
  return Normalization(found - kNormalizationNames.begin());
}

}  // namespace

std::string ReportQuery::Key() const {
  std::vector<std::string> parts;
  for (const SideQuery& side : sides) parts.push_back(Join(SideParameters(side, false), "&"));
  for (const auto* list :
       {&options.block_tokens, &options.roofline.levels, &options.roofline.data_types}) {
    parts.push_back(PercentEncoded(Join(*list, ",")));
  }
  return Format("{} {} {} {} {} {}", Join(parts, " "), Name(options.normalization),
                options.time_unit.name, options.roofline.per_dispatch, options.is_instant,
                top_count);
}

std::vector<std::string> ReportParameters(const std::vector<std::string>& more) {
  std::vector<std::string> parameters{"workload", "baseline", "block", "normalization", "top"};
  for (const bool is_baseline : {false, true}) {
    parameters.push_back(ParameterOf("kernel_id", is_baseline));
    for (const auto& [name, member] : kTimes) parameters.push_back(ParameterOf(name, is_baseline));
    for (const Filter& filter : kFilters) {
      parameters.push_back(ParameterOf(filter.parameter, is_baseline));
    }
  }
  parameters.insert(parameters.end(), more.begin(), more.end());
  return parameters;
}

ReportQuery ParseReportQuery(const Query& query) {
  ReportQuery report;
  report.options.block_tokens = query.List("block");
  report.options.normalization = ParseNormalization(query);
  report.top_count = query.Integer("top", 0, kMostTopKernels).value_or(kDefaultTopCount);
  if (const std::optional<std::string> baseline = query.Text("baseline")) {
    report.sides.push_back({*baseline, SelectionOf(query, true)});
  }
  report.sides.push_back({query.Required("workload"), SelectionOf(query, false)});
  return report;
}

std::vector<std::string> SideParameters(const SideQuery& side, bool is_baseline) {
  std::vector<std::string> parameters{
      Format("{}={}", is_baseline ? "baseline" : "workload", PercentEncoded(side.workload))};
  for (const Filter& filter : kFilters) {
    for (const std::string& value : side.selection.*filter.member) {
      parameters.push_back(
          Format("{}={}", ParameterOf(filter.parameter, is_baseline), PercentEncoded(value)));
    }
  }
  for (const auto& [name, member] : kTimes) {
    const std::string time = PercentEncoded(side.selection.*member);
    if (!time.empty()) parameters.push_back(Format("{}={}", ParameterOf(name, is_baseline), time));
  }
  for (const KernelIndex index : side.selection.kernel_indices) {
    parameters.push_back(Format("{}={}", ParameterOf("kernel_id", is_baseline), index));
  }
  return parameters;
}

}  // namespace ridge

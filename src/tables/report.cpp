#include "tables/report.hpp"

#include <set>

#include "analysis/compare/steps.hpp"
#include "analysis/kernels/groups.hpp"
#include "base/error.hpp"
#include "store/workload/harmless.hpp"

namespace ridge {
namespace fs = std::filesystem;
namespace {

// The folder that a workload is called after, or else its recording.
fs::path NamedPath(const Workload& workload) {
  fs::path source = fs::weakly_canonical(workload.source);
  for (fs::path path = source; path.has_relative_path(); path = path.parent_path()) {
    if (path.filename() == workload.name) return path;
  }
  return source;
}

// The part of a workload's path that its owner chose: "before" in workloads/before/MI300X. What
// lies below the folder of its name is a last resort, as other tools call that after the host.
std::string FolderName(const Analysis& analysis, const std::vector<Analysis>& all) {
  fs::path own;
  std::vector<fs::path> others;
  for (const bool is_last_resort : {false, true}) {
    const auto path_of = [&](const Analysis& one) {
      return is_last_resort ? fs::weakly_canonical(one.workload->source) : NamedPath(*one.workload);
    };
    own = path_of(analysis);
    for (const Analysis& other : all) {
      if (other.workload->name == analysis.workload->name && path_of(other) != own)
        others.push_back(path_of(other));
    }
    if (!others.empty()) break;
  }
  // Where the name has lost its host, the path still has it.
  if (others.empty() || analysis.name.find(kSomeHost) != std::string::npos) return analysis.name;
  const auto ends_alike = [&](const auto& other) { return other.filename() == own.filename(); };
  while (own.has_relative_path() && std::ranges::any_of(others, ends_alike)) {
    own = own.parent_path();
    for (fs::path& other : others) other = other.parent_path();
  }
  return own.has_filename() ? own.filename().string() : analysis.name;
}

// Many recordings share a name, and one workload may be given twice.
void MakeNamesDistinct(std::vector<Analysis>& analyses) {
  std::set<std::string> taken;
  for (size_t i = 0; i < analyses.size(); ++i) {
    std::string name = FolderName(analyses[i], analyses);
    if (!taken.insert(name).second) name += Format(" ({})", i + 1);
    analyses[i].name = std::move(name);
  }
}

std::vector<Analysis> AnalyzeTimings(const std::vector<ReportInput>& inputs, size_t top_count) {
  std::vector<Analysis> analyses;
  for (const ReportInput& input : inputs) {
    analyses.push_back(AnalyzeTiming(input.workload, input.selection, top_count));
    if (inputs.size() > 1 && analyses.back().kernels.empty()) {
      throw Error("{} holds no kernel launch to compare; analyse it by itself",
                  input.workload->source.string());
    }
  }
  MakeNamesDistinct(analyses);
  return analyses;
}

void AddMetricsAndCauses(const Catalog& catalog, const MetricOptions& options, Report& report) {
  Analysis& baseline = report.workloads.front();
  for (size_t i = 1; i < report.workloads.size(); ++i) {
    DetailPartners(report.comparisons[i - 1], baseline, report.workloads[i]);
  }
  for (Analysis& analysis : report.workloads) AddMetrics(catalog, options, analysis);
  for (size_t i = 1; i < report.workloads.size(); ++i) {
    ExplainChanges(catalog, baseline, report.workloads[i], report.comparisons[i - 1]);
  }
}

}  // namespace

Report MakeReport(const Catalog& catalog, const std::vector<ReportInput>& inputs,
                  const MetricOptions& options, size_t top_count) {
  Report report{.workloads = AnalyzeTimings(inputs, top_count),
                .normalization = options.normalization};
  for (Analysis& analysis : report.workloads) {
    if (options.group_by) AddGroups(catalog, *options.group_by, top_count, analysis);
  }
  for (size_t i = 1; i < report.workloads.size(); ++i) {
    report.comparisons.push_back(Compare(report.workloads.front(), report.workloads[i]));
  }
  AddMetricsAndCauses(catalog, options, report);
  return report;
}

Report MakeCheckReport(const Catalog& catalog, const std::vector<ReportInput>& inputs,
                       const MetricOptions& options, double threshold_percent, DecidingTime on) {
  std::vector<Analysis> others = AnalyzeTimings(inputs, kDefaultTopCount);
  Report report{.workloads = std::vector<Analysis>(2), .normalization = options.normalization};
  report.workloads[1] = std::move(others.back());
  others.pop_back();
  // The mean time of a launch does not depend on how long a run was.
  std::ranges::stable_sort(
      others, {}, [](const Analysis& analysis) { return std::fmax(analysis.timing.mean_ns, 0); });
  const auto middle = others.begin() + std::ssize(others) / 2;
  report.workloads[0] = std::move(*middle);
  others.erase(middle);

  report.comparisons = {
      Compare(report.workloads[0], report.workloads[1], threshold_percent, others)};
  report.comparisons.front().on = on;
  AddMetricsAndCauses(catalog, options, report);
  return report;
}

}  // namespace ridge

#include "report/report.hpp"

#include <set>

#include "analysis/change_causes.hpp"
#include "base/error.hpp"

namespace ridge {
namespace {

// The part of a workload's path that its owner chose: "before" in workloads/before/MI300X.
std::string FolderName(const Analysis& analysis, const std::vector<Analysis>& all) {
  std::filesystem::path own = std::filesystem::weakly_canonical(analysis.workload->source);
  std::vector<std::filesystem::path> others;
  for (const Analysis& other : all) {
    const auto path = std::filesystem::weakly_canonical(other.workload->source);
    if (other.workload->name == analysis.workload->name && path != own) others.push_back(path);
  }
  if (others.empty()) return analysis.name;
  const auto ends_alike = [&](const auto& other) { return other.filename() == own.filename(); };
  while (own.has_relative_path() && std::ranges::any_of(others, ends_alike)) {
    own = own.parent_path();
    for (std::filesystem::path& other : others) other = other.parent_path();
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

}  // namespace

Report MakeReport(const Catalog& catalog, const std::vector<ReportInput>& inputs,
                  const MetricOptions& options, size_t top_count, double threshold_percent) {
  Report report{.normalization = options.normalization};
  for (const ReportInput& input : inputs) {
    report.workloads.push_back(AnalyzeTiming(input.workload, input.selection, top_count));
    if (inputs.size() > 1 && report.workloads.back().kernels.empty()) {
      throw Error("{} holds no kernel launch to compare; analyse it by itself",
                  input.workload->source.string());
    }
  }
  MakeNamesDistinct(report.workloads);
  Analysis& baseline = report.workloads.front();
  for (size_t i = 1; i < report.workloads.size(); ++i) {
    report.comparisons.push_back(Compare(baseline, report.workloads[i], threshold_percent));
    DetailPartners(report.comparisons.back(), baseline, report.workloads[i]);
  }
  for (Analysis& analysis : report.workloads) AddMetrics(catalog, options, analysis);
  for (size_t i = 1; i < report.workloads.size(); ++i) {
    ExplainChanges(catalog, baseline, report.workloads[i], report.comparisons[i - 1]);
  }
  return report;
}

}  // namespace ridge

#pragma once

#include "tables/declaration/shape.hpp"
#include "tables/report.hpp"

// Every result, declared once. The JSON report is ReportShape, and each relation is a part of it.
// Shapes that name a kernel or a dispatch need their Analysis in scope.
namespace ridge {

inline tables::Type TypeOf(Missing) { return tables::WordsUpTo(Missing::kNoActivity, "Missing"); }
inline tables::Type TypeOf(Limit) { return tables::WordsUpTo(Limit::kUndecided, "Limit"); }
inline tables::Type TypeOf(Verdict) { return tables::WordsUpTo(Verdict::kUndecided, "Verdict"); }
inline tables::Type TypeOf(PairedBy) { return tables::WordsUpTo(PairedBy::kSelection, "PairedBy"); }
inline tables::Type TypeOf(Reason) { return tables::WordsUpTo(Reason::kRest, "Reason"); }
inline tables::Type TypeOf(Statistic) {
  return tables::WordsUpTo(Statistic::kPercentOfPeak, "Statistic");
}
inline tables::Type TypeOf(Normalization) {
  return tables::WordsUpTo(Normalization::kPerSecond, "Normalization");
}

namespace tables {

inline constexpr int kSchemaVersion = 1;

Shape<Estimate> EstimateShape();
Shape<Note> NoteShape();

// The `estimate` of an object whose figures may not have been measured.
template <typename T>
Shape<T> EstimateOf(std::optional<Estimate> T::*member) {
  return {{"estimate", member, "Only for an estimate:", EstimateShape()}};
}

// `kernel`, its name, and the column `kernel_id`, from a member that indexes Analysis::kernels.
template <typename T, typename Index>
Shape<T> KernelOf(Index T::*member) {
  const auto kernel = [member](const T& own, const Analysis& analysis) {
    const std::optional<size_t> index = own.*member;
    return index ? &analysis.kernels[*index] : nullptr;
  };
  return {{kernel, Shape<KernelAnalysis>{{"kernel", &KernelAnalysis::name, "The kernel's name."}}
                       .WithColumns({{"kernel_id", &KernelAnalysis::row, "The kernel."}})}};
}

// kernels.cpp
Shape<Subject> TimesAndLimitShape();  // From `count` to `bottleneck`.
Shape<Subject> ClassShape();          // `first_dispatch`, and the same.
Shape<KernelAnalysis> KernelShape();
Shape<Group> GroupShape();
Shape<HistogramBin> BinShape();
Shape<Analysis> SpreadOfTimesShape();  // `histogram` and `ranks`.

// metrics.cpp
Shape<Entry> EntryShape();
Shape<MetricValue> ValueShape();
Shape<Subject> MetricsShape();  // `metrics`.

// dispatches.cpp
Shape<Dispatch> DispatchShape();
Shape<Analysis> DispatchesShape();  // `top_dispatches`, and `dispatches` for their relation.

// roofline.cpp, findings.cpp, pc_samples.cpp, timeline.cpp
Shape<Ceiling> CeilingShape();
Shape<RooflinePoint> RooflinePointShape();
Shape<Roofline> RooflineShape();
Shape<Finding> FindingShape();
Shape<KernelPcProfile> PcProfileShape();
Shape<timeline::Summary> TimelineShape();

// comparisons.cpp
Shape<Change> ChangeShape();
Shape<Speedup> JudgementShape();  // `verdict` and `speedup`.
Shape<Comparison> ComparisonShape();

// workloads.cpp
Shape<Report> ReportShape();

}  // namespace tables
}  // namespace ridge

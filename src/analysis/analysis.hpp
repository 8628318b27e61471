#pragma once

#include <array>
#include <memory>
#include <string>
#include <vector>

#include "analysis/findings/findings.hpp"
#include "analysis/kernels/bottleneck.hpp"
#include "analysis/kernels/pc_profile.hpp"
#include "analysis/kernels/roofline.hpp"
#include "analysis/kernels/timing.hpp"
#include "analysis/program/main_line.hpp"
#include "metrics/layout.hpp"
#include "metrics/metric_value.hpp"
#include "store/workload/selection.hpp"

// Everything that is known about the selected part of one workload. Every view draws this.
namespace ridge {
namespace timeline {
struct Summary;
}

inline constexpr size_t kKernelLabelWidth = 36;

// Some dispatches taken together: the whole selection, a kernel, or a class of its launches.
struct Subject {
  std::vector<DispatchIndex> dispatches;  // Ascending.
  Timing timing;
  double percent = kUnknown;  // Of the selection's time.
  // For each table of the layout, a value for each entry. Empty if the subject is not detailed.
  std::vector<std::vector<MetricValue>> metrics;
  Bottleneck bottleneck;
  bool is_detailed = false;
  std::optional<Estimate> percent_estimate;  // That of its own time, or else of the selection's.
};

struct KernelAnalysis : Subject {
  KernelIndex kernel = 0;
  size_t row = 0;  // The number that selects it with -k.
  std::string name;
  std::string short_name;
  std::string label;                       // Short, readable and unique in the analysis.
  std::optional<timeline::MainLine> line;  // Where its launches have one.
  // Where its launches do different work, the longest-running classes; otherwise empty.
  std::vector<Subject> classes;
};

// From kOperator on, it goes by call site.
enum class GroupBy : uint8_t { kKernel, kFamily, kRange, kOperator, kShapes, kModule, kLine };
inline constexpr std::array<std::string_view, 7> kGroupByNames{
    "kernel", "family", "range", "operator", "shapes", "module", "line"};

// Its percentage is that of GpuNs.
struct Group : Subject {
  std::string name;
  double idle_ns = kUnknown;  // Of the GPU, just before each piece of its work.
  // With fills. Only groups by call site have any, and they may have nothing else.
  size_t copy_count = 0;
  double copies_ns = 0;

  [[nodiscard]] double GpuNs() const {
    return copies_ns + (timing.count > 0 ? timing.total_ns : 0);
  }
};

struct Analysis : Subject {
  std::shared_ptr<const Workload> workload;
  std::string name;
  Device device;
  std::vector<KernelAnalysis> kernels;  // All that are selected, longest first.
  std::optional<GroupBy> grouped_by;
  std::vector<Group> groups;  // Longest first.
  size_t listed_groups = 0;   // The first, of which those with kernels are detailed.
  std::vector<HistogramBin> histogram;
  std::vector<DispatchIndex> top_dispatches;
  RankBalance rank_balance;
  Layout layout;
  std::optional<Roofline> roofline;              // Where the layout has its block.
  std::optional<std::vector<Finding>> findings;  // Likewise.
  // Where the workload has PC samples and the layout their block, or that was asked for by name.
  std::optional<std::vector<KernelPcProfile>> pc_profiles;
  std::shared_ptr<const timeline::Summary> wall_time;  // Where the workload has a timeline.
  std::vector<Note> notes;
};

// Gives a part of the analysis its launches, their timing and its share.
void SetDispatches(Subject& subject, std::vector<DispatchIndex> dispatches,
                   const Analysis& analysis);

// Selects, and works out all that needs no counter. The first `top_count` kernels are marked as
// detailed; AddMetrics then fills in those and any others that the caller marks.
Analysis AnalyzeTiming(std::shared_ptr<const Workload> workload, const Selection& selection,
                       size_t top_count);

}  // namespace ridge

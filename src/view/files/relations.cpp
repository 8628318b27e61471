#include "view/files/relations.hpp"

#include <array>

#include "base/text.hpp"
#include "view/files/comparison_relations.hpp"
#include "view/text/sections/pc_sampling_report.hpp"
#include "view/text/summary/findings_text.hpp"

namespace ridge {
namespace {

constexpr int kSchemaVersion = 1;

// The cells of `row` followed by those of kEstimateColumns, which are empty for what was measured.
constexpr std::array kEstimateColumns{"samples", "spread", "coverage", "time_coverage"};
Row WithEstimate(Row row, const std::optional<Estimate>& estimate) {
  if (!estimate) {
    row.resize(row.size() + kEstimateColumns.size());
    return row;
  }
  row.insert(row.end(), {IntegerCell(estimate->samples), NumberCell(estimate->spread),
                         NumberCell(estimate->coverage), NumberCell(estimate->time_coverage)});
  return row;
}

Cell TimeCoverageCell(const std::optional<Estimate>& estimate) {
  return estimate ? NumberCell(estimate->time_coverage) : Cell();
}

class RelationBuilder {
 public:
  RelationBuilder() {
    metrics_.headings.insert(metrics_.headings.end(), kStatisticNames.begin(),
                             kStatisticNames.end());
    metrics_.headings.emplace_back("missing");
    for (Table* table : {&metrics_, &kernels_, &points_, &findings_, &changes_}) {
      table->headings.insert(table->headings.end(), kEstimateColumns.begin(),
                             kEstimateColumns.end());
    }
  }

  void AddWorkload(const Analysis& analysis, size_t index) {
    const Cell id = IntegerCell(index);
    const Device& device = analysis.device;
    workloads_.rows.push_back({id, TextCell(analysis.name), TextCell(Name(device.vendor)),
                               OptionalText(device.arch), OptionalText(device.model),
                               IntegerCell(analysis.timing.count)});
    for (const Property& property : device.properties) {
      system_info_.rows.push_back({id, TextCell(property.name), OptionalText(property.value)});
    }
    for (const Note& note : analysis.notes) {
      notes_.rows.push_back({id, TextCell(note.code), TextCell(note.message)});
    }
    AddMetrics(id, Cell(), analysis.layout, analysis);
    if (analysis.roofline) AddRoofline(id, analysis);
    if (analysis.findings) AddFindings(id, analysis);
    for (const KernelAnalysis& kernel : analysis.kernels) AddKernel(id, analysis, kernel);
  }

  void AddComparison(const Analysis& baseline, const Analysis& current, size_t index,
                     const Comparison& comparison) {
    for (const KernelPair& pair : comparison.pairs) {
      const KernelAnalysis& before = baseline.kernels[pair.baseline];
      const KernelAnalysis& after = current.kernels[pair.current];
      pairs_.rows.push_back({IntegerCell(index), IntegerCell(before.row), IntegerCell(after.row),
                             TextCell(Name(pair.rule)), TextCell(Name(pair.speedup.verdict)),
                             NumberCell(pair.speedup.value), NumberCell(pair.speedup.low),
                             NumberCell(pair.speedup.high)});
      for (const Change& change :
           DistinctChanges(ChangesBetween(baseline.layout, before, current.layout, after))) {
        changes_.rows.push_back(WithEstimate(
            {IntegerCell(index), IntegerCell(before.row), TextCell(change.entry->name),
             TextCell(change.entry->unit), NumberCell((*change.baseline)[Statistic::kAvg]),
             NumberCell((*change.current)[Statistic::kAvg]), NumberCell(change.Absolute()),
             NumberCell(change.RelativePercent())},
            Weaker(change.baseline->estimate, change.current->estimate)));
      }
    }
  }

  std::vector<Table> Take(Normalization normalization) {
    std::vector<Table> tables{
        {.id = "metadata",
         .headings = {"schema_version", "normalization"},
         .rows = {{IntegerCell(kSchemaVersion), TextCell(Name(normalization))}}}};
    for (Table* table : {&workloads_, &system_info_, &kernels_, &dispatches_, &metrics_, &notes_,
                         &pairs_, &changes_, &ceilings_, &points_, &findings_}) {
      tables.push_back(std::move(*table));
    }
    return tables;
  }

 private:
  void AddKernel(const Cell& workload, const Analysis& analysis, const KernelAnalysis& kernel) {
    const Cell id = IntegerCell(kernel.row);
    const Timing& timing = kernel.timing;
    const Bottleneck& bottleneck = kernel.bottleneck;
    kernels_.rows.push_back(WithEstimate(
        {workload, id, TextCell(kernel.name), TextCell(kernel.short_name),
         IntegerCell(timing.count), NumberCell(timing.total_ns), NumberCell(timing.mean_ns),
         NumberCell(timing.median_ns), NumberCell(kernel.percent),
         NumberCell(bottleneck.compute.percent), NumberCell(bottleneck.memory.percent),
         kernel.is_detailed ? TextCell(Name(bottleneck.limit)) : Cell(),
         TimeCoverageCell(bottleneck.compute.estimate),
         TimeCoverageCell(bottleneck.memory.estimate)},
        timing.estimate));
    AddMetrics(workload, id, analysis.layout, kernel);
    if (analysis.workload->totals) return;  // Its one dispatch is the sum of all launches.
    for (const DispatchIndex index : kernel.dispatches) {
      const Dispatch& dispatch = analysis.workload->dispatches[index];
      const bool is_timed = dispatch.end_ns != 0;
      dispatches_.rows.push_back(
          {workload, IntegerCell(dispatch.id), id, IntegerCell(dispatch.gpu_id),
           IntegerCell(dispatch.rank), is_timed ? IntegerCell(dispatch.start_ns) : Cell(),
           is_timed ? IntegerCell(dispatch.ShownEndNs()) : Cell(), NumberCell(dispatch.duration_ns),
           IntegerCell(dispatch.duration_from_class)});
    }
  }

  void AddRoofline(const Cell& workload, const Analysis& analysis) {
    const Roofline& roofline = *analysis.roofline;
    for (const Ceiling& ceiling : roofline.ceilings) {
      ceilings_.rows.push_back({workload, TextCell(ceiling.name), NumberCell(ceiling.value),
                                TextCell(ceiling.unit), TextCell(ceiling.Source())});
    }
    for (const RooflinePoint& point : roofline.points) {
      const auto bound = [&](double operations) {
        return point.IsExtrapolated() ? NumberCell(operations) : Cell();
      };
      for (size_t level = 0; level < point.bytes.size(); ++level) {
        points_.rows.push_back(WithEstimate(
            {workload, IntegerCell(analysis.kernels[point.kernel].row),
             point.dispatch ? IntegerCell(*point.dispatch) : Cell(), TextCell(point.data_type),
             NumberCell(point.operations), TextCell(roofline.levels[level]),
             NumberCell(point.bytes[level]), NumberCell(point.duration_ns),
             bound(point.operations_low), bound(point.operations_high)},
            point.estimate));
      }
    }
  }

  void AddFindings(const Cell& workload, const Analysis& analysis) {
    for (const Finding& finding : *analysis.findings) {
      const Cell kernel =
          finding.kernel ? IntegerCell(analysis.kernels[*finding.kernel].row) : Cell();
      findings_.rows.push_back(
          WithEstimate({workload, kernel, TextCell(finding.rule), TextCell(FindingMessage(finding)),
                        NumberCell(finding.speedup_low), NumberCell(finding.speedup_high),
                        NumberCell(finding.program_percent)},
                       finding.estimate));
    }
  }

  void AddMetrics(const Cell& workload, const Cell& kernel, const Layout& layout,
                  const Subject& subject) {
    for (size_t table = 0; table < subject.metrics.size(); ++table) {
      for (size_t i = 0; i < subject.metrics[table].size(); ++i) {
        const Entry& entry = layout.tables[table].entries[i];
        const MetricValue& value = subject.metrics[table][i];
        Row row{workload,
                kernel,
                TextCell(entry.id),
                TextCell(entry.name),
                TextCell(entry.label),
                entry.instance < 0 ? Cell() : IntegerCell(entry.instance),
                OptionalText(ToLower(entry.column)),
                TextCell(entry.unit)};
        for (size_t k = 0; k < kStatisticNames.size(); ++k)
          row.push_back(NumberCell(value[Statistic(k)]));
        row.push_back(value.missing ? TextCell(Name(*value.missing)) : Cell());
        metrics_.rows.push_back(WithEstimate(std::move(row), value.estimate));
      }
    }
  }

  Table workloads_{
      .id = "workloads",
      .headings = {"workload_id", "name", "vendor", "arch", "model", "dispatch_count"}};
  Table system_info_{.id = "system_info", .headings = {"workload_id", "name", "value"}};
  Table kernels_{
      .id = "kernels",
      .headings = {"workload_id", "kernel_id", "name", "short_name", "count", "total_ns", "mean_ns",
                   "median_ns", "percent", "compute_percent", "memory_percent", "limited_by",
                   "compute_coverage", "memory_coverage"}};
  Table dispatches_{.id = "dispatches",
                    .headings = {"workload_id", "dispatch_id", "kernel_id", "gpu_id", "rank",
                                 "start_ns", "end_ns", "duration_ns", "duration_is_estimate"}};
  Table metrics_{.id = "metrics",
                 .headings = {"workload_id", "kernel_id", "id", "name", "label", "channel",
                              "quantity", "unit"}};
  Table ceilings_{.id = "roofline_ceilings",
                  .headings = {"workload_id", "name", "value", "unit", "source"}};
  Table points_{.id = "roofline_points",
                .headings = {"workload_id", "kernel_id", "dispatch_id", "data_type", "operations",
                             "level", "bytes", "duration_ns", "operations_low", "operations_high"}};
  Table findings_{.id = "findings",
                  .headings = {"workload_id", "kernel_id", "rule", "message", "speedup_low",
                               "speedup_high", "program_percent"}};
  Table notes_{.id = "notes", .headings = {"workload_id", "code", "message"}};
  Table pairs_{.id = "comparisons",
               .headings = {"workload_id", "baseline_kernel_id", "kernel_id", "paired_by",
                            "verdict", "speedup", "speedup_low", "speedup_high"}};
  Table changes_{.id = "changes",
                 .headings = {"workload_id", "baseline_kernel_id", "name", "unit", "baseline",
                              "current", "absolute", "percent"}};
};

}  // namespace

std::vector<Table> Relations(const Report& report) {
  RelationBuilder builder;
  for (size_t i = 0; i < report.workloads.size(); ++i) {
    builder.AddWorkload(report.workloads[i], i);
    if (i == 0) continue;
    builder.AddComparison(report.workloads.front(), report.workloads[i], i,
                          report.comparisons[i - 1]);
  }
  std::vector<Table> tables = builder.Take(report.normalization);
  tables.push_back(PcSampleRelation(report));
  tables.push_back(ComparisonTotalsRelation(report));
  tables.push_back(ComparisonAccountRelation(report));
  return tables;
}

}  // namespace ridge

#include "tables/relations.hpp"

#include "tables/results/results.hpp"

namespace ridge::tables {
namespace {

// Released columns keep their names and their order; new ones go at the end.
std::vector<Relation> Declare() {
  const auto report = std::make_shared<const Record>(ReportShape());
  const std::string estimate =
      " estimate.samples estimate.spread estimate.coverage estimate.time_coverage";
  const std::string speedup =
      " speedup=speedup.value speedup_low=speedup.low speedup_high=speedup.high";
  return {
      {"metadata", "How to read the other tables.", report, "",
       "schema_version=schema normalization"},
      {"workloads", "Each workload.", report, "workloads",
       "workload_id name gpu.vendor gpu.arch gpu.model dispatch_count gpu.maker gpu.api"},
      {"system_info", "Each property of a workload's GPU and machine.", report,
       "workloads.gpu.properties", "workload_id name value"},
      {"kernels", "Each selected kernel, longest first.", report, "workloads.kernels",
       "workload_id kernel_id=row name short_name count total_ns mean_ns median_ns percent "
       "compute_percent=bottleneck.compute.percent_of_peak "
       "memory_percent=bottleneck.memory.percent_of_peak limited_by=bottleneck.limit "
       "compute_coverage=bottleneck.compute.estimate.time_coverage "
       "memory_coverage=bottleneck.memory.estimate.time_coverage" +
           estimate},
      {"dispatches", "Each selected launch.", report, "workloads.dispatches",
       "workload_id dispatch_id=id kernel_id gpu_id rank start_ns end_ns duration_ns "
       "duration_is_estimate=is_estimate at_ns stream context_id step"},
      {"metrics", "Each metric of the whole selection and of each top kernel.", report,
       "workloads.measured.metrics",
       "workload_id kernel_id id name label channel=instance quantity=column unit values.avg "
       "values.min values.max values.q1 values.median values.q3 values.stddev values.peak "
       "values.percent_of_peak missing" +
           estimate},
      {"roofline_ceilings", "Each peak rate of the GPU.", report, "workloads.roofline.ceilings",
       "workload_id name value unit source"},
      {"roofline_points", "Each point of the roofline, at each memory level.", report,
       "workloads.roofline.points.levels",
       "workload_id kernel_id dispatch_id=dispatch data_type operations level bytes duration_ns "
       "operations_low=operations_bounds.low operations_high=operations_bounds.high" +
           estimate},
      {"findings", "Each finding, greatest gain first.", report, "workloads.findings",
       "workload_id kernel_id rule message speedup_low=speedup.low speedup_high=speedup.high "
       "program_percent" +
           estimate},
      {"pc_samples", "The PC samples of each instruction, by state.", report,
       "workloads.pc_sampling.instructions.states",
       "workload_id kernel_id code_offset=offset instruction source state samples"},
      {"notes", "What the reader of a report must know.", report, "workloads.notes",
       "workload_id code message"},
      {"comparisons", "Each pair of a kernel and its like in the baseline.", report,
       "comparisons.kernels",
       "workload_id=workload baseline_kernel_id kernel_id paired_by verdict" + speedup},
      {"comparison_totals", "The verdict on all GPU time, and on wall time.", report,
       "comparisons.times",
       "workload_id=workload time verdict baseline_ns current_ns repetitions" + speedup +
           " overall_verdict estimate.time_coverage"},
      {"comparison_account", "The parts of the difference between the totals.", report,
       "comparisons.account.parts", "workload_id=workload reason baseline_kernel_id kernel_id ns"},
      {"changes", "Each metric of each pair of kernels, largest change first.", report,
       "comparisons.kernels.changes",
       "workload_id=workload baseline_kernel_id name unit baseline current absolute percent" +
           estimate}};
}

}  // namespace

const std::vector<Relation>& ReportRelations() {
  static const std::vector<Relation> relations = Declare();
  return relations;
}

}  // namespace ridge::tables

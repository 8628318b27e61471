#include "view/export/dispatch_table.hpp"

#include <algorithm>
#include <cmath>

#include "base/csv_writer.hpp"
#include "base/text.hpp"
#include "view/export/measured_values.hpp"

namespace ridge {
namespace {

void WriteLaunchHeadings(CsvWriter& csv) {
  for (const char* heading :
       {"dispatch_id", "kernel", "rank", "process", "gpu_id", "ranges", "start_ns", "end_ns",
        "duration_ns", "duration_is_estimate", "grid_size", "workgroup_size", "lds_bytes",
        "scratch_bytes", "vgprs", "agprs", "sgprs"}) {
    csv.Text(heading);
  }
}

void WriteLaunch(const Workload& workload, const Dispatch& dispatch, CsvWriter& csv) {
  csv.Integer(dispatch.id);
  csv.Text(workload.kernels[dispatch.kernel].name);
  for (const int32_t place : {dispatch.rank, +dispatch.process, dispatch.gpu_id}) {
    csv.Integer(place);
  }
  csv.Text(Join(workload.range_stacks[dispatch.ranges], " / "));
  for (const int64_t time : {dispatch.start_ns, dispatch.ShownEndNs()})
    csv.Text(dispatch.end_ns == 0 ? "" : std::to_string(time));
  csv.Number(dispatch.duration_ns);
  csv.Integer(dispatch.duration_from_class ? 1 : 0);
  const LaunchShape& shape = workload.shapes[dispatch.shape];
  for (const double size : {shape.grid_size, shape.workgroup_size, shape.lds_bytes,
                            shape.scratch_bytes, shape.vgprs, shape.agprs, shape.sgprs}) {
    csv.Number(size);
  }
}

}  // namespace

void WriteDispatchTable(const Catalog& catalog, const Workload& workload,
                        const MetricChoice& choice, const std::filesystem::path& path) {
  const std::vector<MetricColumn> metrics = EvaluatePerDispatch(catalog, workload, choice);
  const MeasuredValues counters(workload, [&](const Pass&) { return choice.block_tokens.empty(); });
  CsvWriter csv(path);
  WriteLaunchHeadings(csv);
  for (const MetricColumn& metric : metrics) csv.Text(metric.heading);
  for (size_t i = 0; i < counters.CounterCount(); ++i) csv.Text(counters.Name(i));
  const bool has_timer = std::ranges::any_of(metrics, &MetricColumn::is_from_timer);
  if (has_timer) csv.Text("estimated_by_timer");
  csv.EndRow();
  for (DispatchIndex row = 0; row < workload.dispatches.size(); ++row) {
    WriteLaunch(workload, workload.dispatches[row], csv);
    for (const MetricColumn& metric : metrics) csv.Number(metric.values[row]);
    for (size_t i = 0; i < counters.CounterCount(); ++i) csv.Number(counters.At(row, i));
    const auto is_estimate = [&](const MetricColumn& metric) {
      return metric.is_from_timer && std::isfinite(metric.values[row]);
    };
    if (has_timer) csv.Integer(std::ranges::any_of(metrics, is_estimate) ? 1 : 0);
    csv.EndRow();
  }
  csv.Close();
}

}  // namespace ridge

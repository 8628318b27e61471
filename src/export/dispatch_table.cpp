#include "export/dispatch_table.hpp"

#include <numeric>
#include <set>

#include "analysis/channels.hpp"
#include "base/csv_writer.hpp"
#include "base/format.hpp"
#include "base/text.hpp"
#include "export/measured_values.hpp"
#include "metrics/column_arithmetic.hpp"
#include "metrics/compiler.hpp"
#include "metrics/frame.hpp"
#include "metrics/layout.hpp"

namespace ridge {
namespace {

struct MetricColumns {
  std::vector<std::string> headings;
  std::vector<Column> values;
};

MetricColumns EvaluatePerDispatch(const Catalog& catalog, const Workload& workload,
                                  const DispatchTableOptions& options) {
  const Device& device = workload.DeviceOf(workload.dispatches.front().gpu_id);
  const CounterIndex counters(workload);
  LayoutOptions wanted{options.block_tokens, options.normalization, InstancesOf(device, counters)};
  if (wanted.tokens.empty()) wanted.tokens = {std::to_string(kSpeedOfLightBlock)};
  Compiler compiler(catalog, device, counters, wanted.instances.channels);
  Grouping all{std::vector<DispatchIndex>(workload.dispatches.size())};
  std::iota(all.dispatches.begin(), all.dispatches.end(), 0);
  const DispatchFrame frame(workload, counters, std::move(all));

  MetricColumns metrics;
  std::vector<NodeId> roots;
  std::set<std::string> seen;
  for (const TableLayout& table : MakeLayout(catalog, catalog.LineageOf(device), wanted).tables) {
    for (const Entry& entry : table.entries) {
      const std::string heading =
          Format("{}{}{}", entry.name, table.per ? Format("[{}]", entry.instance) : "",
                 entry.unit.empty() ? "" : Format(" ({})", entry.unit));
      const Compiled metric = compiler.Metric(entry.name, entry.instance, options.normalization);
      if (metric.missing || !seen.insert(heading).second) continue;
      metrics.headings.push_back(heading);
      roots.push_back(metric.value);
    }
  }
  const Program& program = compiler.GetProgram();
  const auto load = [&](NodeId input) { return frame.Load(program.InputAt(input)); };
  metrics.values = ColumnArithmetic(program, frame.Rows(), load).Evaluate(roots);
  return metrics;
}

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
  for (const int32_t place : {dispatch.rank, dispatch.process, dispatch.gpu_id}) csv.Integer(place);
  csv.Text(Join(workload.range_stacks[dispatch.ranges], " / "));
  for (const int64_t time : {dispatch.start_ns, dispatch.end_ns})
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
                        const DispatchTableOptions& options, const std::filesystem::path& path) {
  const MetricColumns metrics = EvaluatePerDispatch(catalog, workload, options);
  const MeasuredValues counters(workload,
                                [&](const Pass&) { return options.block_tokens.empty(); });
  CsvWriter csv(path);
  WriteLaunchHeadings(csv);
  for (const std::string& heading : metrics.headings) csv.Text(heading);
  for (size_t i = 0; i < counters.CounterCount(); ++i) csv.Text(counters.Name(i));
  csv.EndRow();
  for (DispatchIndex row = 0; row < workload.dispatches.size(); ++row) {
    WriteLaunch(workload, workload.dispatches[row], csv);
    for (const Column& metric : metrics.values) csv.Number(metric[row]);
    for (size_t i = 0; i < counters.CounterCount(); ++i) csv.Number(counters.At(row, i));
    csv.EndRow();
  }
  csv.Close();
}

}  // namespace ridge

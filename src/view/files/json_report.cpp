#include "view/files/json_report.hpp"

#include "base/text.hpp"
#include "view/files/comparison_json.hpp"
#include "view/files/json_parts.hpp"
#include "view/files/timeline_json.hpp"
#include "view/text/sections/pc_sampling_report.hpp"
#include "view/text/summary/findings_text.hpp"

namespace ridge {
namespace {

constexpr int kSchemaVersion = 1;

void WriteMetric(const Entry& entry, const MetricValue& value, JsonWriter& json) {
  json.Member("id", entry.id);
  json.Member("name", entry.name);
  json.Member("label", entry.label);
  if (entry.instance >= 0) json.Member(NamesOf(entry.dimension).keyword, entry.instance);
  if (!entry.column.empty()) json.Member("column", ToLower(entry.column));
  json.Member("unit", entry.unit);
  json.Key("values").Object([&] {
    for (size_t i = 0; i < kStatisticNames.size(); ++i) {
      if (value.Has(Statistic(i))) json.Member(kStatisticNames[i], value[Statistic(i)]);
    }
  });
  WriteDoubts(value.missing, value.estimate, json);
}

void WriteMetrics(const Layout& layout, const Subject& subject, JsonWriter& json) {
  json.Key("metrics").Array(
      subject.metrics, [&, table = layout.tables.begin()](const auto& values) mutable {
        for (size_t row = 0; row < values.size(); ++row) {
          json.Object([&] { WriteMetric(table->entries[row], values[row], json); });
        }
        ++table;
      });
}

// What kernels and their classes have in common.
void WriteSubject(const Layout& layout, const Subject& subject, JsonWriter& json) {
  WriteTimesAndLimit(subject, json);
  WriteMetrics(layout, subject, json);
}

void WriteKernel(const Analysis& analysis, const KernelAnalysis& kernel, JsonWriter& json) {
  json.Member("name", kernel.name);
  json.Member("short_name", kernel.short_name);
  json.Member("label", kernel.label);
  json.Member("row", kernel.row);
  WriteSubject(analysis.layout, kernel, json);
  if (kernel.classes.empty()) return;
  json.Key("classes").Objects(kernel.classes, [&](const Subject& launches) {
    json.Member("first_dispatch", analysis.workload->dispatches[launches.dispatches.front()].id);
    WriteSubject(analysis.layout, launches, json);
  });
}

void WriteDevice(const Device& device, JsonWriter& json) {
  json.Key("device").Object([&] {
    json.Member("vendor", Name(device.vendor));
    json.Member("arch", device.arch);
    json.Member("model", device.model);
    json.Member("compute_units", device.Fact("cu_per_gpu").value_or(kUnknown));
  });
}

void WriteSystemInfo(const Device& device, JsonWriter& json) {
  json.Key("system_info").Object([&] {
    for (const auto& [name, text] : device.properties) {
      if (const std::optional<double> fact = device.Fact(name)) {
        json.Member(name, *fact);
      } else if (!text.empty()) {
        json.Member(name, text);
      }
    }
  });
}

void WriteDispatch(const Workload& workload, const Dispatch& dispatch, JsonWriter& json) {
  json.Member("id", dispatch.id);
  json.Member("kernel", workload.kernels[dispatch.kernel].name);
  json.Member("gpu_id", dispatch.gpu_id);
  json.Member("rank", dispatch.rank);
  json.Member("duration_ns", dispatch.duration_ns);
  if (dispatch.duration_from_class) json.Member("duration_is_estimate", true);
  if (dispatch.end_ns == 0) return;
  json.Member("start_ns", dispatch.start_ns);
  json.Member("end_ns", dispatch.ShownEndNs());
}

void WriteRoofline(const Analysis& analysis, JsonWriter& json) {
  const Roofline& roofline = *analysis.roofline;
  json.Key("ceilings").Objects(roofline.ceilings, [&](const Ceiling& ceiling) {
    json.Member("name", ceiling.name);
    if (!ceiling.data_type.empty()) json.Member("data_type", ceiling.data_type);
    json.Member("value", ceiling.value);
    json.Member("unit", ceiling.unit);
    json.Member("source", ceiling.Source());
  });
  json.Key("points").Objects(roofline.points, [&](const RooflinePoint& point) {
    json.Member("kernel", analysis.kernels[point.kernel].name);
    if (point.dispatch) json.Member("dispatch", *point.dispatch);
    json.Member("data_type", point.data_type);
    json.Member("operations", point.operations);
    json.Member("matrix_operations", point.matrix_operations);
    json.Key("bytes").Object([&] {
      for (size_t i = 0; i < point.bytes.size(); ++i)
        json.Member(roofline.levels[i], point.bytes[i]);
    });
    json.Member("duration_ns", point.duration_ns);
    if (!point.bound_by.empty()) json.Member("bound_by", point.bound_by);
    json.Member("percent_of_roof", point.percent_of_roof);
    WriteEstimate(point.estimate, json);
    if (!point.IsExtrapolated()) return;
    json.Key("operations_bounds").Object([&] {
      json.Member("low", point.operations_low);
      json.Member("high", point.operations_high);
    });
  });
  json.Key("unplaced").Objects(roofline.unplaced, [&](const UnplacedKernel& unplaced) {
    json.Member("kernel", analysis.kernels[unplaced.kernel].name);
    json.Member("reason", unplaced.reason);
  });
}

void WriteFinding(const Analysis& analysis, const Finding& finding, JsonWriter& json) {
  json.Member("rule", finding.rule);
  if (finding.kernel) json.Member("kernel", analysis.kernels[*finding.kernel].name);
  json.Member("limiter", finding.limiter);
  json.Member("message", FindingMessage(finding));
  json.Key("evidence").Objects(finding.evidence, [&](const Evidence& evidence) {
    json.Member("name", evidence.metric);
    json.Member("value", evidence.value);
    json.Member("unit", evidence.unit);
    WriteEstimate(evidence.estimate, json);
  });
  json.Member("advice", finding.advice);
  if (!finding.sources.empty()) {
    json.Key("sources").Array(finding.sources,
                              [&](const std::string& source) { json.Value(source); });
  }
  json.Key("speedup").Object([&] {
    json.Member("low", finding.speedup_low);
    json.Member("high", finding.speedup_high);
  });
  json.Member("assumption", finding.assumption);
  json.Member("program_percent", finding.program_percent);
  WriteEstimate(finding.estimate, json);
}

void WriteWorkload(const Analysis& analysis, JsonWriter& json) {
  const Workload& workload = *analysis.workload;
  json.Member("name", analysis.name);
  if (!analysis.kernels.empty()) WriteDevice(analysis.device, json);
  if (!analysis.kernels.empty() || !analysis.device.properties.empty())
    WriteSystemInfo(analysis.device, json);
  json.Member("dispatch_count", analysis.timing.count);
  json.Key("kernels").Objects(
      analysis.kernels, [&](const KernelAnalysis& kernel) { WriteKernel(analysis, kernel, json); });
  json.Key("top_dispatches").Objects(analysis.top_dispatches, [&](DispatchIndex index) {
    WriteDispatch(workload, workload.dispatches[index], json);
  });
  WriteSpreadOfTimes(analysis, json);
  if (analysis.wall_time) {
    json.Key("timeline").Object([&] { WriteTimelineSummary(*analysis.wall_time, json); });
  }
  WriteMetrics(analysis.layout, analysis, json);
  if (analysis.roofline) json.Key("roofline").Object([&] { WriteRoofline(analysis, json); });
  if (analysis.findings) {
    json.Key("findings").Objects(*analysis.findings, [&](const Finding& finding) {
      WriteFinding(analysis, finding, json);
    });
  }
  if (analysis.pc_profiles) {
    json.Key("pc_sampling").Objects(*analysis.pc_profiles, [&](const KernelPcProfile& profile) {
      WritePcProfile(analysis, profile, json);
    });
  }
  WriteNotes(analysis.notes, json);
}

}  // namespace

std::string JsonReport(const Report& report) {
  JsonWriter json;
  json.Object([&] {
    json.Member("schema", kSchemaVersion);
    json.Member("normalization", Name(report.normalization));
    json.Key("workloads").Objects(report.workloads, [&](const Analysis& analysis) {
      WriteWorkload(analysis, json);
    });
    WriteComparisons(report, json);
  });
  return json.Take();
}

}  // namespace ridge

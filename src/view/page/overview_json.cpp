#include "base/format.hpp"
#include "tables/wording/estimate_text.hpp"
#include "view/files/json_parts.hpp"
#include "view/page/documents.hpp"
#include "view/page/table_json.hpp"
#include "view/text/format/wording.hpp"
#include "view/text/sections/timeline_tables.hpp"
#include "view/text/summary/findings_text.hpp"

namespace ridge {
namespace {

std::string LimitClause(const Bottleneck& bottleneck) {
  if (bottleneck.limit == Limit::kUndecided)
    return "; the counters that would say what limits it are missing";
  if (bottleneck.limit == Limit::kLatency) {
    return " and is limited by latency: too little work is in flight to load any unit";
  }
  const Load& load = bottleneck.limit == Limit::kCompute ? bottleneck.compute : bottleneck.memory;
  return Format(" and is limited by {}{} ({} at {} of its peak)", Name(bottleneck.limit),
                bottleneck.is_saturated ? "" : " and latency", load.unit,
                MarkedText(Format("{:.0f}%", load.percent), load.estimate));
}

// To follow the name of the top kernel.
std::string VerdictOn(const Analysis& analysis) {
  if (analysis.kernels.empty()) return "";
  const KernelAnalysis& top = analysis.kernels.front();
  const std::string share =
      analysis.kernels.size() == 1 ? "is the only kernel"
      : std::isnan(top.percent)
          ? "is launched most often"
          : Format("takes {} of the kernel time",
                   MarkedText(Format("{:.0f}%", top.percent), top.percent_estimate));
  return Format("{}{}.", share, top.is_detailed ? LimitClause(top.bottleneck) : "");
}

void WriteKernel(const Analysis& analysis, const KernelAnalysis& kernel, JsonWriter& json) {
  json.Member("id", kernel.kernel);
  json.Member("row", kernel.row);
  json.Member("name", kernel.name);
  json.Member("label", kernel.label);
  WriteTimesAndLimit(kernel, json);
  json.Key("classes").Objects(kernel.classes, [&](const Subject& launches) {
    json.Member("first_dispatch", analysis.workload->dispatches[launches.dispatches.front()].id);
    WriteTimesAndLimit(launches, json);
  });
}

void WriteFinding(const Analysis& analysis, const Finding& finding, JsonWriter& json) {
  if (finding.kernel) json.Member("kernel", analysis.kernels[*finding.kernel].kernel);
  json.Member("rule", finding.rule);
  json.Member("limiter", finding.limiter);
  json.Member("problem", finding.problem);
  json.Member("advice", finding.advice);
  json.Member("assumption", finding.assumption);
  json.Key("sources").Array(finding.sources, [&](const std::string& source) {
    json.Value(source.substr(source.rfind('/') + 1));
  });
  json.Member("gain", GainText(finding));
  json.Member("promises_gain", finding.speedup_low > 1);
  json.Key("evidence").Objects(finding.evidence, [&](const Evidence& evidence) {
    json.Member("name", evidence.metric);
    json.Member("label", evidence.label);
    json.Member("text", QuantityText(evidence));
  });
}

void WriteSystemInfo(const Device& device, JsonWriter& json) {
  std::vector<Property> shown = device.properties;
  std::erase_if(shown, [](const Property& property) { return property.value.empty(); });
  json.Key("system_info").Objects(shown, [&](const Property& property) {
    json.Member("name", property.name);
    json.Member("value", property.value);
  });
}

}  // namespace

std::string OverviewJson(const Analysis& analysis, Privacy privacy) {
  const Workload& workload = *analysis.workload;
  const std::vector<DispatchIndex>& longest = analysis.top_dispatches;
  JsonWriter json;
  json.Object([&] {
    json.Member("name", analysis.name);
    json.Member("device", DeviceText(analysis.device));
    json.Member("recorded", workload.LaunchCount());
    json.Member("has_counters", !workload.passes.empty());
    json.Member("verdict", VerdictOn(analysis));
    WriteTimesAndLimit(analysis, json);
    json.Key("kernels").Objects(analysis.kernels, [&](const KernelAnalysis& kernel) {
      WriteKernel(analysis, kernel, json);
    });
    if (analysis.findings) {
      json.Key("findings").Objects(*analysis.findings, [&](const Finding& finding) {
        WriteFinding(analysis, finding, json);
      });
    }
    json.Key("top_dispatches").Verbatim(DispatchesJson(workload, longest, 0, longest.size()));
    WriteSpreadOfTimes(analysis, json);
    json.Member("estimate_legend", EstimateLegend(analysis));
    json.Member("rank_text", RankText(analysis));
    if (analysis.wall_time) {
      json.Key("wall_time").Object([&] {
        json.Member("headline", TimelineHeadline(analysis));
        WriteTables(TimelineTables(analysis, {.time_unit = {"ms", 1e6}}), json.Key("tables"));
      });
    }
    WriteSystemInfo(analysis.device, json);
    json.Key("notes").Array(
        analysis.notes, [&](const Note& note) { json.Value(NoteText(note, workload, privacy)); });
  });
  return json.Take();
}

std::string DispatchesJson(const Workload& workload, std::span<const DispatchIndex> dispatches,
                           size_t offset, size_t count) {
  const auto rest = dispatches.subspan(std::min(offset, dispatches.size()));
  JsonWriter json;
  json.Object([&] {
    json.Member("total", dispatches.size());
    json.Key("rows").Objects(rest.first(std::min(count, rest.size())), [&](DispatchIndex index) {
      const Dispatch& dispatch = workload.dispatches[index];
      json.Member("id", dispatch.id);
      json.Member("kernel", dispatch.kernel);
      json.Member("gpu", dispatch.gpu_id);
      json.Member("rank", dispatch.rank);
      json.Member("grid", workload.shapes[dispatch.shape].grid_size);
      json.Member("workgroup", workload.shapes[dispatch.shape].workgroup_size);
      json.Member("duration_ns", dispatch.duration_ns);
      if (dispatch.duration_from_class) json.Member("estimated", true);
    });
  });
  return json.Take();
}

}  // namespace ridge

#include "report/json_report.hpp"

#include <nlohmann/json.hpp>

#include "base/text.hpp"

namespace ridge {
namespace {

constexpr int kSchemaVersion = 1;

// Writes NaN, and so kUnknown, as null.
using Json = nlohmann::ordered_json;

// Room for the keys up front: an ordered object copies its members whenever it grows.
Json Object(size_t keys) {
  Json object = Json::object();
  object.get_ref<Json::object_t&>().reserve(keys);
  return object;
}

template <typename Range, typename Convert>
Json ArrayOf(const Range& range, Convert convert) {
  Json array = Json::array();
  for (const auto& element : range) array.push_back(convert(element));
  return array;
}

Json EstimateJson(const Estimate& estimate) {
  return {
      {"samples", estimate.samples}, {"spread", estimate.spread}, {"coverage", estimate.coverage}};
}

Json MetricJson(const Entry& entry, const MetricValue& value) {
  Json metric = Object(8);
  metric["id"] = entry.id;
  metric["name"] = entry.name;
  metric["label"] = entry.label;
  if (entry.channel >= 0) metric["channel"] = entry.channel;
  if (!entry.column.empty()) metric["column"] = ToLower(entry.column);
  metric["unit"] = entry.unit;
  Json& values = metric["values"] = Object(kStatisticNames.size());
  for (size_t i = 0; i < kStatisticNames.size(); ++i) {
    if (value.Has(Statistic(i))) values[std::string(kStatisticNames[i])] = value[Statistic(i)];
  }
  if (value.missing) metric["missing"] = Name(*value.missing);
  if (value.estimate) metric["estimate"] = EstimateJson(*value.estimate);
  return metric;
}

Json MetricsJson(const Layout& layout, const Subject& subject) {
  Json metrics = Json::array();
  for (size_t table = 0; table < subject.metrics.size(); ++table) {
    for (size_t row = 0; row < subject.metrics[table].size(); ++row) {
      metrics.push_back(MetricJson(layout.tables[table].entries[row], subject.metrics[table][row]));
    }
  }
  return metrics;
}

Json LoadJson(const Load& load) {
  Json json = Json::object();
  if (!std::isnan(load.percent)) {
    json = {{"percent_of_peak", load.percent}, {"unit", load.unit}, {"metric", load.metric}};
  }
  if (load.missing) json["missing"] = Name(*load.missing);
  if (load.estimate) json["estimate"] = EstimateJson(*load.estimate);
  return json;
}

// What kernels and their classes have in common.
void AddSubject(const Layout& layout, const Subject& subject, Json& json) {
  const Timing& timing = subject.timing;
  json["count"] = timing.count;
  json["total_ns"] = timing.total_ns;
  json["mean_ns"] = timing.mean_ns;
  json["median_ns"] = timing.median_ns;
  json["min_ns"] = timing.min_ns;
  json["max_ns"] = timing.max_ns;
  json["percent"] = subject.percent;
  if (std::isnan(timing.total_ns)) json["missing"] = Name(Missing::kNoDuration);
  if (subject.is_detailed) {
    json["bottleneck"] = {{"limit", Name(subject.bottleneck.limit)},
                          {"saturated", subject.bottleneck.is_saturated},
                          {"compute", LoadJson(subject.bottleneck.compute)},
                          {"memory", LoadJson(subject.bottleneck.memory)}};
  }
  json["metrics"] = MetricsJson(layout, subject);
}

Json KernelJson(const Analysis& analysis, const KernelAnalysis& kernel) {
  Json json = Object(16);
  json["name"] = kernel.name;
  json["short_name"] = kernel.short_name;
  json["label"] = kernel.label;
  json["row"] = kernel.row;
  AddSubject(analysis.layout, kernel, json);
  if (kernel.classes.empty()) return json;
  json["classes"] = ArrayOf(kernel.classes, [&](const Subject& launches) {
    Json entry = Object(12);
    entry["first_dispatch"] = analysis.workload->dispatches[launches.dispatches.front()].id;
    AddSubject(analysis.layout, launches, entry);
    return entry;
  });
  return json;
}

Json DeviceJson(const Device& device) {
  Json json = {{"vendor", Name(device.vendor)}, {"arch", device.arch}, {"model", device.model}};
  const std::optional<double> units = device.Fact("cu_per_gpu");
  json["compute_units"] = units ? Json(std::llround(*units)) : Json();
  return json;
}

Json SystemInfoJson(const Device& device) {
  Json json = Json::object();
  for (const Property& property : device.properties) {
    const std::optional<double> fact = device.Fact(property.name);
    if (!property.value.empty()) json[property.name] = fact ? Json(*fact) : Json(property.value);
  }
  return json;
}

Json DispatchJson(const Workload& workload, const Dispatch& dispatch) {
  const bool is_timed = dispatch.end_ns != 0;
  return {{"id", dispatch.id},
          {"kernel", workload.kernels[dispatch.kernel].name},
          {"gpu_id", dispatch.gpu_id},
          {"rank", dispatch.rank},
          {"start_ns", is_timed ? Json(dispatch.start_ns) : Json()},
          {"end_ns", is_timed ? Json(dispatch.end_ns) : Json()},
          {"duration_ns", dispatch.duration_ns}};
}

Json RanksJson(const RankBalance& balance) {
  return {{"count", balance.ranks.size()},
          {"slowest", balance.ranks.front().rank},
          {"mean_ns", balance.mean_ns},
          {"imbalance_percent", balance.ImbalancePercent()},
          {"times", ArrayOf(balance.ranks, [](const RankTime& rank) {
             return Json{{"rank", rank.rank}, {"count", rank.count}, {"total_ns", rank.total_ns}};
           })}};
}

Json WorkloadJson(const Analysis& analysis) {
  const Workload& workload = *analysis.workload;
  Json json = Object(12);
  json["name"] = analysis.name;
  json["device"] = DeviceJson(analysis.device);
  json["system_info"] = SystemInfoJson(analysis.device);
  json["dispatch_count"] = analysis.dispatches.size();
  json["kernels"] = ArrayOf(
      analysis.kernels, [&](const KernelAnalysis& kernel) { return KernelJson(analysis, kernel); });
  json["top_dispatches"] = ArrayOf(analysis.top_dispatches, [&](DispatchIndex index) {
    return DispatchJson(workload, workload.dispatches[index]);
  });
  json["histogram"] = ArrayOf(analysis.histogram, [](const HistogramBin& bin) {
    return Json{{"from_ns", bin.from_ns},
                {"to_ns", bin.to_ns},
                {"count", bin.count},
                {"total_ns", bin.total_ns}};
  });
  if (!analysis.rank_balance.ranks.empty()) json["ranks"] = RanksJson(analysis.rank_balance);
  json["metrics"] = MetricsJson(analysis.layout, analysis);
  json["notes"] = ArrayOf(analysis.notes, [](const Note& note) {
    return Json{{"code", note.code}, {"message", note.message}};
  });
  return json;
}

Json ChangesJson(const std::vector<Change>& changes) {
  return ArrayOf(DistinctChanges(changes), [](const Change& change) {
    return Json{{"name", change.entry->name},
                {"unit", change.entry->unit},
                {"baseline", (*change.baseline)[Statistic::kAvg]},
                {"current", (*change.current)[Statistic::kAvg]},
                {"absolute", change.Absolute()},
                {"percent", change.RelativePercent()}};
  });
}

Json ComparisonJson(const Report& report, size_t index) {
  const Analysis& baseline = report.workloads.front();
  const Analysis& current = report.workloads[index];
  const Comparison& comparison = report.comparisons[index - 1];
  Json json = Object(5);
  json["workload"] = index;
  json["kernels"] = ArrayOf(comparison.pairs, [&](const KernelPair& pair) {
    const KernelAnalysis& before = baseline.kernels[pair.baseline];
    const KernelAnalysis& after = current.kernels[pair.current];
    const Speedup& speedup = pair.speedup;
    return Json{
        {"baseline", before.name},
        {"current", after.name},
        {"paired_by", Name(pair.rule)},
        {"verdict", Name(speedup.verdict)},
        {"speedup", {{"value", speedup.value}, {"low", speedup.low}, {"high", speedup.high}}},
        {"changes", ChangesJson(ChangesBetween(baseline.layout, before, current.layout, after))}};
  });
  json["only_in_baseline"] =
      ArrayOf(comparison.only_in_baseline, [&](size_t i) { return baseline.kernels[i].name; });
  json["only_in_current"] =
      ArrayOf(comparison.only_in_current, [&](size_t i) { return current.kernels[i].name; });
  json["changes"] = ChangesJson(ChangesBetween(baseline.layout, baseline, current.layout, current));
  return json;
}

}  // namespace

std::string JsonReport(const Report& report) {
  Json json = Object(4);
  json["schema"] = kSchemaVersion;
  json["normalization"] = Name(report.normalization);
  json["workloads"] = ArrayOf(report.workloads, WorkloadJson);
  Json& comparisons = json["comparisons"] = Json::array();
  for (size_t i = 1; i < report.workloads.size(); ++i) {
    comparisons.push_back(ComparisonJson(report, i));
  }
  return json.dump(-1, ' ', false, Json::error_handler_t::replace) + '\n';
}

}  // namespace ridge

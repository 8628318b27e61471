#include "base/format.hpp"
#include "store/workload/only_totals.hpp"
#include "tables/wording/device_text.hpp"
#include "tables/wording/estimate_text.hpp"
#include "tables/wording/finding_text.hpp"
#include "view/files/json_report.hpp"
#include "view/page/documents.hpp"
#include "view/page/shapes.hpp"
#include "view/text/format/wording.hpp"
#include "view/text/sections/timeline_tables.hpp"

namespace ridge::page {
namespace {

using tables::Shape;

std::string LimitClause(const Bottleneck& bottleneck) {
  if (bottleneck.limit == Limit::kUndecided)
    return "; the counters that would say what limits it are missing";
  if (bottleneck.limit == Limit::kShared)
    return " and shared the GPU with other work, so what limits it is not known";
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

Shape<Finding> FindingShape() {
  const auto sources = [](const Finding& finding) {
    std::vector<std::string> files = finding.sources;
    for (std::string& file : files) file.erase(0, file.rfind('/') + 1);
    return files;
  };
  return {"Finding",
          {KernelIdOf(&Finding::kernel),
           tables::FindingShape().Only(
               {"rule", "limiter", "advice", "assumption", "speedup", "estimate"}),
           {"problem", &Finding::problem},
           {"sources", sources, "As file:line, with no folder, the likeliest first."},
           {"gain", GainText},
           {"evidence",
            &Finding::evidence,
            "",
            {{"name", &Evidence::metric},
             {"label", &Evidence::label},
             {"text", QuantityText, "The value, with its unit and the mark of an estimate."}}}}};
}

// Some rows of a list.
struct Listing {
  size_t total;
  std::vector<Dispatch> rows;
};

Listing ListingOf(const Analysis& analysis, size_t total, std::span<const DispatchIndex> shown) {
  Listing listing{total};
  for (const DispatchIndex i : shown) listing.rows.push_back(analysis.workload->dispatches[i]);
  return listing;
}

Shape<Listing> ListingShape() {
  const auto launch = [](const Dispatch& dispatch, const Analysis& analysis) {
    return analysis.workload->shapes[dispatch.shape];
  };
  const Shape<Dispatch> row{
      "Dispatch",
      {tables::DispatchShape().Only(
           {"id", "gpu_id", "rank", "duration_ns", "duration_is_estimate"}),
       {"kernel", &Dispatch::kernel},
       {launch, {{"grid", &LaunchShape::grid_size}, {"workgroup", &LaunchShape::workgroup_size}}}}};
  return {"Dispatches", {{"total", &Listing::total}, {"rows", &Listing::rows, "", row}}};
}

Listing LongestOf(const Analysis& analysis) {
  return ListingOf(analysis, analysis.top_dispatches.size(), analysis.top_dispatches);
}

std::vector<Property> SystemInfoOf(const Analysis& analysis) {
  std::vector<Property> shown = analysis.device.properties;
  std::erase_if(shown, [](const Property& property) { return property.value.empty(); });
  return shown;
}

std::vector<std::string> NotesOf(const Analysis& analysis, const Privacy& privacy) {
  std::vector<std::string> texts;
  texts.reserve(analysis.notes.size());
  for (const Note& note : analysis.notes)
    texts.push_back(NoteText(note, *analysis.workload, privacy));
  return texts;
}

// An excerpt is always of the whole workload.
size_t RecordedIn(const Analysis& analysis) {
  return std::max(analysis.workload->LaunchCount(), analysis.timing.count);
}

}  // namespace

tables::Record DispatchesShape() { return ListingShape(); }

tables::Record OverviewShape() {
  const auto wall_tables = [](const Analysis& own) {
    return TimelineTables(own, {.time_unit = {"ms", 1e6}});
  };
  const Shape<KernelAnalysis> kernel{
      "Kernel",
      {NamedKernelShape(),
       tables::KernelShape().Only({"row"}),
       {"classes", &KernelAnalysis::classes, "", tables::ClassShape()}}};
  return Shape<Analysis>{
      "Overview",
      {{"name", &Analysis::name},
       {"device", [](const Analysis& own) { return DeviceText(own.device); }},
       {"recorded", RecordedIn, "The launches before any filter."},
       {"has_counters", [](const Analysis& own) { return !own.workload->passes.empty(); }},
       {"verdict", VerdictOn, "To follow the name of the top kernel."},
       tables::TimesAndLimitShape(),
       {"kernels", &Analysis::kernels, "", kernel},
       {"findings", &Analysis::findings, "One with no kernel is about the whole program.",
        FindingShape()},
       {"top_dispatches", LongestOf, "", ListingShape()},
       tables::SpreadOfTimesShape(),
       {"estimate_legend", EstimateLegend},
       {"rank_text", RankText},
       {"wall_time",
        tables::When([](const Analysis& own) { return own.wall_time != nullptr; }),
        "",
        {{"headline", TimelineHeadline}, {"tables", wall_tables, "", PlainTableShape()}}},
       {"system_info", SystemInfoOf, "", {{"name", &Property::name}, {"value", &Property::value}}},
       {"notes", NotesOf}}};
}

std::string OverviewJson(const Analysis& analysis, Privacy privacy) {
  return JsonOf(OverviewShape(), analysis, privacy);
}

std::string DispatchesJson(const Analysis& analysis, size_t offset, size_t count) {
  if (HasOnlyTotals(*analysis.workload)) return JsonOf(ListingShape(), Listing{0}, analysis);
  const auto rest =
      std::span(analysis.dispatches).subspan(std::min(offset, analysis.dispatches.size()));
  const auto shown = rest.first(std::min(count, rest.size()));
  return JsonOf(ListingShape(), ListingOf(analysis, analysis.timing.count, shown), analysis);
}

}  // namespace ridge::page

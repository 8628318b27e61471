#include "analysis/kernels/add_metrics.hpp"
#include "server/routes.hpp"
#include "view/page/documents.hpp"
#include "view/page/html.hpp"

namespace ridge {
namespace {

constexpr int64_t kUsualDispatchRows = 100;
constexpr int64_t kMostDispatchRows = 1'000'000;

// A change of filters cannot wait for a disassembler.
std::shared_ptr<const Report> InstantReport(ReportQuery query, Library& library) {
  query.options.is_instant = true;
  return library.ReportFor(query);
}

// For a route that needs one block, whichever the request names.
std::shared_ptr<const Report> ReportOn(int block, ReportQuery query, Library& library) {
  query.options = {{std::to_string(block)}};
  return InstantReport(std::move(query), library);
}

// The selection and its times. No counter is looked at.
Analysis Timings(const Query& query, Library& library) {
  const ReportQuery asked = ParseReportQuery(query);
  const SideQuery& side = asked.sides.back();
  return AnalyzeTiming(library.Open(side.workload), side.selection, asked.top_count);
}

std::string Outline(const Query& query, Library& library) {
  const SideQuery side = ParseReportQuery(query).sides.back();
  // GPUs of different kinds have their own tables and kernels. No other filter applies.
  Analysis analysis = AnalyzeTiming(library.Open(side.workload),
                                    {.gpu_ids = side.selection.gpu_ids}, /*top_count=*/0);
  if (!analysis.dispatches.empty()) AddLayout(library.GetCatalog(), {}, analysis);
  return page::OutlineJson(library.GetCatalog(), analysis);
}

std::string Overview(const Query& query, Library& library) {
  const auto report = ReportOn(kFindingsBlock, ParseReportQuery(query), library);
  return page::OverviewJson(report->workloads.back(), library.Settings().privacy);
}

std::string Dispatches(const Query& query, Library& library) {
  const size_t offset = query.Integer("offset", 0, INT32_MAX).value_or(0);
  const size_t count = query.Integer("count", 0, kMostDispatchRows).value_or(kUsualDispatchRows);
  // The page asks for the overview at the same time, and so this selection is made only once.
  const auto report = ReportOn(kFindingsBlock, ParseReportQuery(query), library);
  return page::DispatchesJson(report->workloads.back(), offset, count);
}

std::string Metrics(const Query& query, Library& library) {
  return page::MetricsJson(InstantReport(ParseReportQuery(query), library)->workloads.back());
}

std::string Inputs(const Query& query, Library& library) {
  const page::WantedMetric metric{
      query.Required("metric"),
      static_cast<int>(query.Integer("instance", 0, INT16_MAX).value_or(Formula::kAllInstances)),
      ParseReportQuery(query).options.normalization};
  if (!library.GetCatalog().metrics.contains(metric.name)) {
    throw UsageError("there is no metric '{}'", metric.name);
  }
  return page::InputsJson(library.GetCatalog(), Timings(query, library), {&metric, 1});
}

std::string RooflineOf(const Query& query, Library& library) {
  const auto report = ReportOn(kRooflineBlock, ParseReportQuery(query), library);
  return page::RooflineJson(*report, report->workloads.size() - 1);
}

std::string ComparisonOf(const Query& query, Library& library) {
  std::ignore = query.Required("baseline");
  const ReportQuery asked = ParseReportQuery(query);
  return page::ComparisonJson(*InstantReport(asked, library), 1,
                              asked.options.block_tokens.size() == 1);
}

std::string Code(const Query& query, Library& library) {
  SourceText source(library.Settings().source_folders, SourceText::Reach::kFoldersOnly);
  return page::KernelCodeJson(library.GetCatalog(), Timings(query, library), Privacy::kWithPrivate,
                              source);
}

}  // namespace

void AddPageRoutes(Router& router, Library& library) {
  router.Add("/", {}, [](const Query&) {
    return Response{PageHtml(), "text/html; charset=utf-8"};
  });
  const auto add = [&](const std::string& name, std::string (*make)(const Query&, Library&),
                       const std::vector<std::string>& more = {}) {
    router.Add("/api/page/" + name, ReportParameters(more),
               [&library, make](const Query& query) { return Response{make(query, library)}; });
  };
  add("outline", Outline);
  add("overview", Overview);
  add("dispatches", Dispatches, {"offset", "count"});
  add("metrics", Metrics);
  add("inputs", Inputs, {"metric", "instance"});
  add("roofline", RooflineOf);
  add("comparison", ComparisonOf);
  add("code", Code);
}

}  // namespace ridge

// The rows behind the dashboards' pickers, and behind the panels that show no metric.

#include <set>

#include "base/text.hpp"
#include "server/grafana_rows.hpp"
#include "server/routes.hpp"
#include "store/workload/only_totals.hpp"
#include "tables/wording/estimate_text.hpp"
#include "tables/wording/number_text.hpp"
#include "view/text/format/wording.hpp"
#include "view/text/sections/timing_tables.hpp"
#include "view/text/summary/verdict_text.hpp"

namespace ridge {
namespace {

constexpr size_t kMostDispatches = 10'000;  // The panels' description says so.

// `option` gives the text and the value for each of `choices`.
Table OptionRows(const auto& choices, auto option) {
  Table table{.headings = {"text", "value"}};
  for (const auto& choice : choices) {
    const auto [text, value] = option(choice);
    table.rows.push_back({TextCell(text), TextCell(value)});
  }
  // Infinity takes an empty list for a faulty query.
  if (table.rows.empty()) table.rows.push_back({TextCell("None"), TextCell("")});
  return table;
}

Table WorkloadRows(WorkloadSource& source) {
  return OptionRows(source.List(), [](auto& entry) { return std::pair(entry.id, entry.id); });
}

Table GpuRows(const Workload& workload) {
  std::set<int> ids;
  for (const Dispatch& dispatch : workload.dispatches) ids.insert(dispatch.gpu_id);
  return OptionRows(ids, [&](int id) {
    const std::string text = Format("{} {}", id, workload.DeviceOf(id).model);
    return std::pair(std::string(Trim(text)), std::to_string(id));
  });
}

Table KernelRows(const Report& report) {
  return OptionRows(report.workloads.back().kernels, [](const KernelAnalysis& kernel) {
    return std::pair(kernel.label, std::to_string(kernel.kernel));
  });
}

std::vector<std::string> StatusLines(const Report& report, const Query& query) {
  const Analysis& current = report.workloads.back();
  std::vector<std::string> lines{HeadlineText(current), VendorMismatch(query, current.device),
                                 RankText(current), EstimateLegend(current)};
  if (current.kernels.size() > 1) {
    lines.emplace_back("Metrics cover these kernels together; pick one under Kernels for its own.");
  }
  for (const Comparison& comparison : report.comparisons) {
    const Analysis& baseline = report.workloads.front();
    std::vector<std::string> verdict = AccountLines(baseline, current, comparison);
    verdict.insert(verdict.begin(), OverallText(baseline, current, comparison));
    verdict.push_back("Baseline: " + HeadlineText(baseline));
    lines.insert(lines.begin(), verdict.begin(), verdict.end());
    for (const Note& note : comparison.notes) lines.push_back("Note: " + note.message);
  }
  for (const Note& note : current.notes) lines.push_back("Note: " + note.message);
  std::erase(lines, "");
  return lines;
}

// Infinity shows only the status of a refusal, so this route gives the reason as a row.
Table StatusRows(Library& library, const Query& query) {
  std::vector<std::string> lines;
  try {
    lines = StatusLines(*BlockReport(library, query, kFindingsBlock), query);
  } catch (const Error& error) {
    lines = {Format("Error: {}", error.what())};
  }
  Table table{.headings = {"message"}};
  for (const std::string& line : lines) table.rows.push_back({TextCell(line)});
  return table;
}

Table System(const Report& report) { return SystemInfoTable(report.workloads.back().device); }

Table TopKernels(const Report& report) {
  const Analysis& analysis = report.workloads.back();
  Table table = TopKernelTable(analysis, {}, false);
  table.headings.insert(table.headings.end(), {"limit", "name"});
  auto row = table.rows.begin();
  for (const KernelAnalysis& kernel : analysis.kernels) {
    if (!kernel.is_detailed) continue;
    row->insert(row->end(), {TextCell(Name(kernel.bottleneck.limit)), TextCell(kernel.name)});
    ++row;
  }
  return WithEstimateColumn(std::move(table));
}

Table TopDispatches(const Report& report) {
  const Analysis& analysis = report.workloads.back();
  return WithEstimateColumn(DispatchTable(analysis, analysis.top_dispatches, {}));
}

Table Dispatches(const Report& report) {
  const Analysis& analysis = report.workloads.back();
  const size_t count =
      HasOnlyTotals(*analysis.workload) ? 0 : std::min(analysis.dispatches.size(), kMostDispatches);
  return WithEstimateColumn(
      DispatchTable(analysis, std::span(analysis.dispatches).first(count), {}));
}

std::optional<std::string> Described(const std::optional<Estimate>& estimate) {
  return estimate ? std::optional(EstimateText(*estimate)) : std::nullopt;
}

Table Bins(const Report& report) {
  const Analysis& analysis = report.workloads.back();
  const auto span = [](const HistogramBin& bin) {
    return Format("{} to {}", DurationText(bin.from_ns), DurationText(bin.to_ns));
  };
  const auto estimated = [&](const HistogramBin&) { return Described(analysis.timing.estimate); };
  return DeclaredRows<HistogramBin>(analysis.histogram,
                                    {tables::BinShape(), {"bin", span}, {"estimated", estimated}},
                                    "bin count total_ns estimated");
}

Table Findings(const Report& report) {
  const Analysis& analysis = report.workloads.back();
  const auto label = [&](const Finding& finding) {
    return finding.kernel ? analysis.kernels[*finding.kernel].label : "Whole program";
  };
  const auto estimated = [](const Finding& finding) { return Described(finding.estimate); };
  return DeclaredRows<Finding>(
      analysis.findings.value_or(std::vector<Finding>()),
      {tables::FindingShape(), {"label", label}, {"estimated", estimated}},
      "kernel=label rule speedup_low=speedup.low speedup_high=speedup.high message estimated");
}

Table Pairs(const Report& report) {
  if (report.comparisons.empty()) throw UsageError("the parameter baseline is required");
  const auto before = [&](const KernelPair& pair) {
    return &report.workloads.front().kernels[pair.baseline];
  };
  const auto after = [&](const KernelPair& pair) {
    return &report.workloads.back().kernels[pair.current];
  };
  const auto estimated = [&](const KernelPair& pair) {
    return Described(
        Weaker(before(pair)->timing.MedianEstimate(), after(pair)->timing.MedianEstimate()));
  };
  std::vector<KernelPair> pairs = report.comparisons.front().pairs;
  std::erase_if(pairs, [&](const KernelPair& pair) { return !after(pair)->is_detailed; });
  return DeclaredRows<KernelPair>(
      pairs,
      {{"before", before, "", tables::KernelShape()},
       {"after", after, "", tables::KernelShape()},
       {&KernelPair::speedup, {tables::JudgementShape(), {"words", VerdictText}}},
       {"paired_by", &KernelPair::rule},
       {"estimated", estimated}},
      "baseline_kernel=before.label kernel=after.label baseline_ns=before.median_ns "
      "current_ns=after.median_ns speedup=speedup.value verdict=words paired_by estimated");
}

}  // namespace

void AddGrafanaRoutes(Router& router, Library& library) {
  AddRowsRoute(router, "workloads", {},
               [&](const Query&) { return WorkloadRows(library.Source()); });
  AddRowsRoute(router, "gpus", {}, [&](const Query& query) {
    return GpuRows(*library.Open(query.Required("workload")));
  });
  AddRowsRoute(router, "status", {"vendor"},
               [&](const Query& query) { return StatusRows(library, query); });

  // Panels that show together name the same block, so that one report serves them all.
  const auto add = [&](std::string_view name, int block, Table (*make)(const Report&)) {
    AddRowsRoute(router, name, {}, [&library, block, make](const Query& query) {
      return make(*BlockReport(library, query, block));
    });
  };
  add("kernels", kTopStatsBlock, KernelRows);
  add("system", kTopStatsBlock, System);
  add("dispatches", kTopStatsBlock, Dispatches);
  add("top-kernels", kFindingsBlock, TopKernels);
  add("top-dispatches", kFindingsBlock, TopDispatches);
  add("histogram", kFindingsBlock, Bins);
  add("findings", kFindingsBlock, Findings);
  add("pairs", kFindingsBlock, Pairs);
}

}  // namespace ridge

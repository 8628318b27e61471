#include <set>

#include "analysis/kernels/metric_query.hpp"
#include "base/error.hpp"
#include "base/terminal.hpp"
#include "base/text.hpp"
#include "cli/report/explain_metric.hpp"
#include "store/workload/only_totals.hpp"
#include "view/text/explanation_text.hpp"
#include "view/text/format/wording.hpp"
#include "view/text/summary/summary_text.hpp"

namespace ridge {
namespace {

// The rows that `token` names, each metric once. A metric's whole name means that metric alone,
// also where others lie below it or this chip has no row for it.
std::vector<Entry> EntriesNamed(const Catalog& catalog, const Lineage& lineage,
                                const std::string& token, LayoutOptions options) {
  const auto metric = catalog.metrics.find(token);
  const bool is_name = metric != catalog.metrics.end();
  options.tokens = {token};
  std::vector<Entry> entries;
  std::set<std::string> seen;
  for (const TableLayout& table : MakeLayout(catalog, lineage, options).tables) {
    for (const Entry& entry : table.entries) {
      if ((!is_name || entry.name == token) && seen.insert(entry.name).second)
        entries.push_back(entry);
    }
  }
  if (entries.empty() && is_name) {
    entries.push_back(
        {.name = token, .unit = UnitOf(metric->second, lineage, options.normalization)});
  }
  return entries;
}

[[noreturn]] void FailUnknown(const Catalog& catalog, const std::string& token) {
  constexpr size_t kSuggestions = 6;
  std::vector<std::string> similar;
  for (const auto& [name, metric] : catalog.metrics) {
    if (name.find(ToLower(token)) != std::string::npos) similar.push_back(name);
  }
  std::ranges::stable_sort(similar, {}, [](const std::string& name) { return name.size(); });
  similar.resize(std::min(similar.size(), kSuggestions));
  throw UsageError(
      "there is no metric '{}'; {}", token,
      similar.empty() ? "see ridge --list-metrics ARCH" : "try " + Join(similar, ", "));
}

class ExplainCommand : public Command {
 public:
  void Declare(Options& options) override {
    options.Text("METRIC", metric_, "", "A name such as l2.hit_rate, or an id such as 17.1.2");
    options.Text("--arch", arch_, "ARCH", "The chip, where there is no workload");
    workloads_.Declare(options);
  }

  int Run(const Invocation& invocation) override {
    if (metric_.empty())
      throw UsageError("name a metric first, as in ridge explain l2.hit_rate -p DIR");
    const Catalog& catalog = invocation.catalog;
    if (!workloads_.Paths().empty()) {
      workloads_.Prepare(invocation);
      ExplainInWorkloads(invocation, workloads_, {metric_});
    } else if (!arch_.empty()) {
      ExplainForChip(catalog, catalog.LineageOf(catalog.DeviceOfArch(arch_)));
    } else if (catalog.metrics.contains(metric_)) {
      PrintOutput(DefinitionText(catalog, metric_, nullptr));
    } else if (ParseInteger(Split(metric_, '.').front())) {
      ExplainIdForEveryChip(catalog);
    } else {
      FailUnknown(catalog, metric_);
    }
    return 0;
  }

 private:
  void ExplainForChip(const Catalog& catalog, const Lineage& lineage) const {
    std::vector<std::string> texts;
    for (const Entry& entry :
         EntriesNamed(catalog, lineage, metric_, {.instances = kMostInstances})) {
      texts.push_back(DefinitionText(catalog, entry.name, &lineage));
    }
    if (texts.empty()) FailUnknown(catalog, metric_);
    PrintOutput(Join(texts, "\n"));
  }

  // An id is a position, which holds different metrics on different chips.
  void ExplainIdForEveryChip(const Catalog& catalog) const {
    std::map<std::string, std::vector<std::string>> archs_of;
    for (const auto& [arch, definition] : catalog.archs) {
      if (arch != definition.lineage.front()) continue;
      const Lineage lineage = catalog.LineageOf(catalog.DeviceOfArch(arch));
      for (const Entry& entry :
           EntriesNamed(catalog, lineage, metric_, {.instances = kMostInstances})) {
        archs_of[entry.name].push_back(arch);
      }
    }
    if (archs_of.empty()) FailUnknown(catalog, metric_);
    for (const auto& [name, archs] : archs_of) {
      PrintOutput(Format("{} on {} is {}\n", metric_, Join(archs, ", "),
                         DefinitionText(catalog, name, nullptr)));
    }
  }

  std::string metric_;
  std::string arch_;
  WorkloadOptions workloads_;
};

}  // namespace

void ExplainInWorkloads(const Invocation& invocation, const WorkloadOptions& workloads,
                        const std::vector<std::string>& tokens) {
  const Catalog& catalog = invocation.catalog;
  const Normalization normalization = workloads.GetNormalization();
  Report report;
  std::vector<std::string> texts;
  for (const ReportInput& input : workloads.Open(catalog, tokens)) {
    RequireSingleLaunches(*input.workload, "a metric");
    if (input.workload->dispatches.empty()) {
      throw Error("{} holds no kernel launch", input.workload->source.string());
    }
    const Analysis& analysis =
        report.workloads.emplace_back(AnalyzeTiming(input.workload, input.selection, 0));
    const Lineage lineage = catalog.LineageOf(analysis.device);
    const LayoutOptions options{
        .normalization = normalization,
        .instances = InstancesOf(analysis.device, CounterIndex(*input.workload))};
    for (const std::string& token : tokens) {
      const std::vector<Entry> entries = EntriesNamed(catalog, lineage, token, options);
      if (entries.empty()) FailUnknown(catalog, token);
      for (const Entry& entry : entries) {
        texts.push_back(
            DefinitionText(catalog, entry.name, &lineage) +
            TraceText(analysis, entry, TraceMetric(catalog, analysis, entry, normalization)));
      }
    }
  }
  PrintOutput(Join(texts, "\n"));
  if (!invocation.quiet) PrintDiagnostic(NotesText(report, kScreenColumns));
}

std::unique_ptr<Command> MakeExplainCommand() { return std::make_unique<ExplainCommand>(); }

}  // namespace ridge

#include <map>

#include "base/error.hpp"
#include "base/terminal.hpp"
#include "base/text.hpp"
#include "cli/command.hpp"
#include "cli/report/explain_metric.hpp"
#include "cli/report/page_options.hpp"
#include "cli/report/report_output.hpp"
#include "cli/report/roofline_options.hpp"
#include "cli/report/workload_options.hpp"
#include "view/page/offline_report.hpp"
#include "view/text/catalog_text.hpp"
#include "view/tui/terminal_ui.hpp"

namespace ridge {
namespace {

constexpr int kWholeName = 5;

// rocprof-compute has it and Ridge has not, unless the user's catalog does.
void RefuseBandwidthBlock(const Catalog& catalog, const std::vector<std::string>& tokens) {
  constexpr int kBandwidthBlock = 30;
  for (const std::string& token : tokens) {
    if (ParseInteger(Split(token, '.').front()) == kBandwidthBlock &&
        !catalog.blocks.contains(kBandwidthBlock)) {
      throw UsageError("-b {}: this version has no bandwidth analysis block; see -b 3 17", token);
    }
  }
}

class AnalyzeCommand : public Command {
 public:
  void Declare(Options& options) override {
    workloads_.Declare(options);
    options.List("-b,--block", blocks_, "ID",
                 "Blocks, tables or metrics: 12  17.2  lds  l2.hit_rate");
    DeclareViews(options);
    roofline_.Declare(options);
    output_.Declare(options, {"stdout", "txt", "csv", "json", "db", "svg", "html"});
    page_.Declare(options);
    options.Footer(
        "With several -p, the n-th occurrence of a filter goes with the n-th workload, and a "
        "single\n"
        "one with all.");
  }

  int Run(const Invocation& invocation) override {
    if (workloads_.Paths().empty()) throw UsageError("name a workload with -p DIR");
    if (!invocation.program.empty()) throw UsageError("analyze runs no program; see ridge profile");
    const Catalog& catalog = invocation.catalog;
    RefuseBandwidthBlock(catalog, blocks_);
    workloads_.Prepare(invocation);
    if (list_available_) return ListAvailableMetrics(invocation);
    if (trace_metrics_) return TraceMetrics(invocation);
    if (tui_ && page_.WantsServer()) throw UsageError("choose one of --tui and --gui");
    if ((tui_ || page_.WantsServer()) && (!output_.IsScreenOnly() || list_stats_)) {
      throw UsageError("{} writes no file or listing; run analyze again for that",
                       tui_ ? "--tui" : "--gui");
    }
    if (Grouping() && (tui_ || list_stats_ || page_.WantsServer() || output_.IsPage()))
      throw UsageError("--by groups the text and the report files, but no page, --tui or listing");
    if (tui_) return Browse(invocation);
    if (page_.WantsServer() || output_.IsPage()) NoteWhatThePageDecides();
    const size_t top_count = top_count_.value_or(kDefaultTopCount);
    if (page_.WantsServer()) {
      page_.Serve(invocation, workloads_, blocks_, top_count);
      return 0;
    }

    const View view = ChooseView(invocation);
    const Presentation presentation = MakePresentation(invocation);
    output_.Check(workloads_.Paths(), view);
    const MetricOptions options{BlockTokens(view, invocation), workloads_.GetNormalization(),
                                presentation.time_unit,        roofline_.Get(),
                                view == View::kSummary,        Grouping()};
    const std::vector<ReportInput> inputs =
        workloads_.Open(catalog, options.block_tokens, NeedOf(view));
    CheckBlocks(catalog, inputs, blocks_);
    Report report = MakeReport(catalog, inputs, options, top_count);
    output_.Write(report, presentation, view, invocation, [&] {
      return OfflineReport(
          {catalog, report, options, top_count, invocation.privacy, page_.SourceFolders()});
    });
    return 0;
  }

 private:
  void DeclareViews(Options& options) {
    options.Section("Showing");
    options.Flag("--all", all_, "Every block's tables, in place of the summary");
    options.Choice("--by", group_by_, {kGroupByNames.begin(), kGroupByNames.end()},
                   "Group GPU time, idle time and loads");
    options.Flag("--tui", tui_, "Browse kernels, findings and blocks in the terminal");
    options.Flag("--findings", findings_, "Every finding, with its evidence and assumption");
    options.Flag("--list-stats", list_stats_, "Every kernel and dispatch");
    options.Flag("--list-available-metrics", list_available_, "The metrics of the workload's GPU");
    options.Flag("--explain", trace_metrics_, "How each metric of -b is worked out, with inputs");
    options.Integer("--max-stat-num", top_count_, 1, 1'000'000,
                    "How many top kernels and dispatches (default 10)");
    options.Choice("-t,--time-unit", time_unit_, {"s", "ms", "us", "ns"}, "Times in tables");
    options.Integer("--decimal", decimals_, 0, 17, "Digits after the point (default 2)");
    options.Integer("--kernel-verbose", name_detail_, 1, kWholeName,
                    "Levels of kernel names to show; 5 is the whole name");
    options.List("--cols", columns_, "N", "Columns of metric tables to keep, from 0");
    options.List("--include-cols", extra_columns_, "NAME", "Further columns: Description");
    options.Choice("--view", view_style_, {"chart", "table"}, "With or without diagrams");
    options.Integer("--pc-sampling-rows", sample_rows_, 0, INT32_MAX,
                    "Lines and instructions of each kernel (default 10; 0 for all)");
    options.Choice("--pc-sampling-sorting-type", sample_order_, {"count", "offset"}, "Their order");
  }

  [[nodiscard]] std::optional<GroupBy> Grouping() const {
    const auto* name = std::ranges::find(kGroupByNames, group_by_);
    if (name == kGroupByNames.end()) return std::nullopt;
    return static_cast<GroupBy>(name - kGroupByNames.begin());
  }

  [[nodiscard]] View ChooseView(const Invocation& invocation) const {
    if (list_stats_) return View::kListing;
    const bool wants_tables = all_ || findings_ || roofline_.IsGiven() || !blocks_.empty() ||
                              invocation.as_rocprof_compute;
    return wants_tables || !output_.IsScreenOnly() ? View::kTables : View::kSummary;
  }

  [[nodiscard]] WorkloadOptions::Need NeedOf(View view) const {
    using Need = WorkloadOptions::Need;
    if (Grouping()) return Need::kLaunches;
    if (view == View::kSummary) return Need::kSummary;
    return view == View::kListing || blocks_.empty() ? Need::kTables : Need::kLaunches;
  }

  // The blocks that the view needs, so that no other counters are read.
  [[nodiscard]] std::vector<std::string> BlockTokens(View view,
                                                     const Invocation& invocation) const {
    if (view == View::kListing) return {std::to_string(kTopStatsBlock)};
    const bool is_whole = all_ || invocation.as_rocprof_compute || !output_.IsScreenOnly();
    if (is_whole && blocks_.empty()) return {};
    std::vector<std::string> tokens = blocks_;
    if (findings_ || view == View::kSummary) tokens.push_back(std::to_string(kFindingsBlock));
    if (roofline_.IsGiven()) tokens.push_back(std::to_string(kRooflineBlock));
    if (view == View::kSummary && workloads_.Paths().size() > 1) {
      tokens.push_back(std::to_string(kSpeedOfLightBlock));
    }
    return tokens;
  }

  [[nodiscard]] Presentation MakePresentation(const Invocation& invocation) const {
    const std::map<std::string, double> nanoseconds{
        {"s", 1e9}, {"ms", 1e6}, {"us", 1e3}, {"ns", 1}};
    Presentation presentation{.time_unit = {time_unit_, nanoseconds.at(time_unit_)},
                              .decimals = decimals_.value_or(Presentation().decimals),
                              .whole_selection = invocation.as_rocprof_compute,
                              .with_charts = view_style_ == "chart"};
    if (sample_rows_) presentation.sample_rows = *sample_rows_;
    presentation.samples_by_offset = sample_order_ == "offset";
    if (name_detail_) {
      presentation.kernel_name_depth = *name_detail_ == kWholeName ? INT32_MAX : *name_detail_ - 1;
    }
    for (const std::string& column : columns_) {
      const std::optional<int64_t> number = ParseInteger(column);
      if (!(number >= 0)) throw UsageError("--cols takes column numbers, not '{}'", column);
      presentation.columns.push_back(static_cast<int>(*number));
    }
    for (const std::string& column : extra_columns_) {
      if (!EqualsIgnoringCase(column, "Description")) {
        throw UsageError("--include-cols takes Description, not '{}'", column);
      }
      presentation.with_descriptions = true;
    }
    return presentation;
  }

  void NoteWhatThePageDecides() const {
    const std::map<std::string_view, bool> given{
        {"--cols", !columns_.empty()},
        {"--decimal", decimals_.has_value()},
        {"--include-cols", !extra_columns_.empty()},
        {"--kernel-verbose", name_detail_.has_value()},
        {"--pc-sampling-rows", sample_rows_.has_value()},
        {"--pc-sampling-sorting-type", sample_order_ != "count"},
        {"--view", view_style_ != "chart"},
        {"--time-unit", page_.WantsServer() && time_unit_ != "ns"},
        {"A roofline option", page_.WantsServer() && roofline_.IsGiven()}};
    for (const auto& [name, is_given] : given) {
      if (!is_given) continue;
      PrintDiagnostic(Format("note: {} has no effect: the page lays itself out.\n", name));
    }
  }

  [[nodiscard]] int Browse(const Invocation& invocation) const {
    RequireTerminal();
    const Catalog& catalog = invocation.catalog;
    const Presentation presentation = MakePresentation(invocation);
    MetricOptions options{blocks_, workloads_.GetNormalization(), presentation.time_unit,
                          roofline_.Get()};
    if (!blocks_.empty()) options.block_tokens.push_back(std::to_string(kFindingsBlock));
    std::vector<ReportInput> inputs = workloads_.Open(catalog, options.block_tokens);
    CheckBlocks(catalog, inputs, blocks_);
    RunTerminalUi(catalog, std::move(inputs), options, top_count_.value_or(kDefaultTopCount),
                  presentation);
    return 0;
  }

  [[nodiscard]] int ListAvailableMetrics(const Invocation& invocation) const {
    const auto inputs =
        workloads_.Open(invocation.catalog, BlockTokens(View::kListing, invocation));
    PrintOutput(MetricListText(invocation.catalog, inputs.front().workload->devices.front(),
                               invocation.verbose));
    return 0;
  }

  [[nodiscard]] int TraceMetrics(const Invocation& invocation) const {
    if (blocks_.empty())
      throw UsageError(
          "--explain (-g) explains the metrics that -b names, as in -b 2.1.0 --explain");
    ExplainInWorkloads(invocation, workloads_, blocks_);
    return 0;
  }

  WorkloadOptions workloads_;
  RooflineChoice roofline_;
  ReportOutput output_;
  PageOptions page_;
  std::vector<std::string> blocks_;
  std::vector<std::string> columns_;
  std::vector<std::string> extra_columns_;
  std::string group_by_;
  std::string time_unit_ = "ns";
  std::string view_style_ = "chart";
  std::string sample_order_ = "count";
  std::optional<int> sample_rows_;
  std::optional<int> top_count_;
  std::optional<int> decimals_;
  std::optional<int> name_detail_;
  bool all_ = false;
  bool tui_ = false;
  bool findings_ = false;
  bool list_stats_ = false;
  bool list_available_ = false;
  bool trace_metrics_ = false;
};

}  // namespace

std::unique_ptr<Command> MakeAnalyzeCommand() { return std::make_unique<AnalyzeCommand>(); }

}  // namespace ridge

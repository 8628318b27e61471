#include <algorithm>
#include <numeric>

#include "analysis/code/workload_code.hpp"
#include "analysis/open_workload.hpp"
#include "base/error.hpp"
#include "base/terminal.hpp"
#include "base/text.hpp"
#include "cli/command.hpp"
#include "cli/report/report_output.hpp"
#include "cli/report/selection_options.hpp"
#include "cli/share/database_access.hpp"
#include "isa/rules.hpp"
#include "store/workload/notes.hpp"
#include "tables/results/code.hpp"
#include "view/files/json_report.hpp"
#include "view/text/code/code_text.hpp"
#include "view/text/format/wording.hpp"
#include "view/text/summary/summary_text.hpp"

namespace ridge {
namespace fs = std::filesystem;
namespace {

constexpr int kMatched = 3;

std::string RuleList() {
  std::vector<std::string> names;
  for (const isa::Rule& rule : isa::Rules()) names.emplace_back(rule.name);
  return Join(names, ", ");
}

bool ChoosesLaunches(const Selection& selection) {
  return selection !=
         Selection{.kernels = selection.kernels, .excluded_kernels = selection.excluded_kernels};
}

class IsaCommand : public Command {
 public:
  void Declare(Options& options) override {
    options.List(
        "inputs", inputs_, "FILE",
        "Assembly, a code object, a cubin, an executable or a workload; with two, what changed");
    options.List("-p,--path", paths_, "DIR", "The same, as other commands name workloads");
    selection_.Declare(options);
    options.Text("--arch", arch_, "ARCH",
                 "One GPU of a file that has code for several: gfx942, sm_90");
    options.Section("Showing");
    options.Flag("--listing", listing_, "Source and assembly interleaved, with findings marked");
    options.Flag("--findings", findings_,
                 "Every finding on a line of its own, as FILE:LINE: for editors");
    options.Flag("--all", all_, "Every kernel's loops, waits, lines and findings");
    options.List("--source-dir", source_folders_, "DIR",
                 "Where to look for source files that have moved");
    options.List("--fail-on", failing_rules_, "RULE", "Exit 3 if there is such a finding");
    output_.Declare(options, {"stdout", "txt", "json"});
    options.Footer(Format("Rules: {}.", RuleList()));
  }

  int Run(const Invocation& invocation) override {
    inputs_.insert(inputs_.end(), paths_.begin(), paths_.end());
    CheckUsage(invocation);
    for (std::string& input : inputs_) input = invocation.database->Locate(input);
    output_.Check(inputs_, View::kSummary);
    std::vector<CodeReport> reports;
    for (size_t i = 0; i < inputs_.size(); ++i) {
      reports.push_back(Inspect(invocation.catalog, inputs_[i], selection_.For(i, inputs_.size())));
    }
    Write(reports, invocation);
    for (const CodeReport& report : reports) {
      for (const Note& note : report.notes) {
        if (!invocation.quiet) PrintDiagnostic(NoteText(note.message, kScreenColumns));
      }
    }
    return Judge(reports.back());
  }

 private:
  void CheckUsage(const Invocation& invocation) {
    if (inputs_.empty() || inputs_.size() > 2 || !invocation.program.empty()) {
      throw UsageError(
          "give a file or workload, or an old and a new one, before any options: ridge isa FILE");
    }
    if ((listing_ ? 1 : 0) + (findings_ ? 1 : 0) + (all_ ? 1 : 0) > 1) {
      throw UsageError("give only one of --listing, --findings and --all");
    }
    const std::string given = ToLower(Join(failing_rules_, ","));
    failing_rules_.clear();
    for (const std::string_view rule : Split(given, ',')) {
      if (std::ranges::count(isa::Rules(), rule, &isa::Rule::name) > 0) {
        failing_rules_.emplace_back(rule);
      } else if (!given.empty()) {
        throw UsageError("--fail-on takes {}, not '{}'", RuleList(), rule);
      }
    }
  }

  [[nodiscard]] bool IsSummary() const {
    return !listing_ && !findings_ && !all_ && output_.IsScreenOnly() && inputs_.size() == 1;
  }

  [[nodiscard]] CodeReport Inspect(const Catalog& catalog, const fs::path& path,
                                   const Selection& selection) const {
    if (std::error_code absent; fs::is_directory(path, absent))
      return InspectKeptCode(catalog, path, selection);
    if (ChoosesLaunches(selection)) {
      throw UsageError("{} is a file and has no launches; choose its kernels with -k",
                       path.string());
    }
    return InspectFile(catalog, path, {selection.kernels, selection.excluded_kernels, arch_});
  }

  // The summary shows only the top kernels, so it does not wait for the code of the others.
  [[nodiscard]] CodeReport InspectKeptCode(const Catalog& catalog, const fs::path& path,
                                           const Selection& selection) const {
    const auto workload =
        std::make_shared<Workload>(OpenWorkload(catalog, path, {{std::to_string(kTopStatsBlock)}}));
    if (workload->code_objects.empty()) {
      throw Error(
          "{} holds no kernel code; record it again with ridge profile, or give ridge isa the "
          "program itself",
          path.string());
    }
    const Analysis analysis = AnalyzeTiming(workload, selection, 0);
    if (!arch_.empty() && !ToLower(arch_).starts_with(analysis.device.arch)) {
      throw UsageError("{} ran on {}, not {}; choose among a workload's GPUs with --gpu-id",
                       path.string(), analysis.device.arch, arch_);
    }
    const size_t most = IsSummary() && failing_rules_.empty() ? kDefaultTopCount : SIZE_MAX;
    std::vector<size_t> kernels(std::min(analysis.kernels.size(), most));
    std::iota(kernels.begin(), kernels.end(), 0);
    CodeReport report = InspectWorkload(catalog, analysis, kernels, Disassembling::kAlways);
    if (report.functions.empty()) {
      throw Error("{}", report.notes.empty()
                            ? "the workload holds the code of none of these kernels"
                            : report.notes.front().message);
    }
    for (const Note& note : workload->notes) {
      if (IsAboutLoss(note)) report.AddNote(note);
    }
    for (const FunctionReport& function : report.functions) std::erase(kernels, function.kernel);
    if (!kernels.empty()) {
      report.AddNote({"code_unread", Format("There is no code for {}, such as {}.",
                                            Count(kernels.size(), "kernel"),
                                            analysis.kernels[kernels.front()].label)});
    }
    if (analysis.kernels.size() > most) {
      report.AddNote(
          {"top_kernels", Format("These are the top {} of {} kernels; -k or --all shows others.",
                                 most, analysis.kernels.size())});
    }
    return report;
  }

  void Write(std::vector<CodeReport>& reports, const Invocation& invocation) const {
    CodeReport& report = reports.back();
    std::vector<fs::path> folders(source_folders_.begin(), source_folders_.end());
    folders.push_back(fs::absolute(report.source).parent_path());
    SourceText source(std::move(folders));
    output_.WriteDocument(inputs_, invocation, [&](const std::string& format) {
      return Document(report, reports.size() > 1 ? &reports.front() : nullptr, source, format);
    });
    const std::vector<std::string> changed =
        source.ChangedSince(fs::last_write_time(report.source));
    if (changed.empty()) return;
    report.AddNote(
        {"newer_source", Format("Lines may have moved in source that is newer than the code: {}.",
                                Join(changed, ", "))});
  }

  [[nodiscard]] std::string Document(const CodeReport& report, const CodeReport* baseline,
                                     SourceText& source, const std::string& format) const {
    if (format == "json")
      return JsonOf(tables::CodeShape(),
                    tables::CodeDocument{&report, listing_, &source, baseline});
    const TextStyle style{.with_colour = format == "stdout" && OutputTakesColour()};
    if (listing_) return CodeListingText(report, source, style);
    if (findings_) return CodeFindingsText(report);
    if (baseline)
      return CodeComparisonText(*baseline, report, style) +
             (all_ ? "\n" + CodeDetailText(report, style) : "");
    return IsSummary() ? CodeSummaryText(report, style) : CodeDetailText(report, style);
  }

  [[nodiscard]] int Judge(const CodeReport& report) const {
    if (failing_rules_.empty()) return 0;
    size_t matches = 0;
    for (const FunctionReport& function : report.functions) {
      for (const isa::Finding& finding : function.inspection.findings) {
        matches += std::ranges::count(failing_rules_, finding.rule->name) > 0 ? 1 : 0;
      }
    }
    if (matches > 0) {
      PrintDiagnostic(Format("ridge: --fail-on {} matched {}\n", Join(failing_rules_, ","),
                             Count(matches, "finding")));
      return kMatched;
    }
    for (const Note& note : report.notes) {
      if (note.code == "cut_off" || note.code == "code_unread")
        throw Error("--fail-on cannot pass code that was not read: {}", note.message);
    }
    return 0;
  }

  std::vector<std::string> inputs_;
  std::vector<std::string> paths_;
  SelectionOptions selection_;
  std::string arch_;
  std::vector<std::string> source_folders_;
  std::vector<std::string> failing_rules_;
  bool listing_ = false;
  bool findings_ = false;
  bool all_ = false;
  ReportOutput output_;
};

}  // namespace

std::unique_ptr<Command> MakeIsaCommand() { return std::make_unique<IsaCommand>(); }

}  // namespace ridge

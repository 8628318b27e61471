#include <filesystem>

#include "analysis/open_workload.hpp"
#include "base/error.hpp"
#include "base/text.hpp"
#include "cli/command.hpp"
#include "cli/report/selection_options.hpp"
#include "cli/share/database_access.hpp"
#include "cli/share/trace_export_flags.hpp"
#include "cli/shell/output_place.hpp"
#include "metrics/layout.hpp"
#include "store/workload/only_totals.hpp"
#include "store/workload/rearrange.hpp"
#include "view/export/compute_folder.hpp"
#include "view/export/dispatch_table.hpp"
#include "view/export/folded_stacks.hpp"
#include "view/export/trace_source.hpp"

namespace ridge {
namespace fs = std::filesystem;
namespace {

class ExportCommand : public Command {
 public:
  void Declare(Options& options) override {
    options.Text("-p,--path", path_, "DIR", "The workload, in any format that analyze reads");
    options.Choice("--format", format_,
                   {"perfetto", "chrome", "folded", "dispatches", "rocprof-compute"},
                   "Two for timelines, stacks for flame graphs, a CSV file, and a folder");
    output_.Declare(options, "PATH", "The file or folder to write");
    options.List("-b,--block", blocks_, "ID_OR_NAME",
                 "The metrics of each dispatch; by default Speed-of-Light, and in a dispatches "
                 "file every raw counter");
    options.Choice("-n,--normal-unit", normalization_,
                   {kNormalizationNames.begin(), kNormalizationNames.end()},
                   "Divide the counts among those metrics");
    selection_.Declare(options);
    trace_flags_.Declare(options);
  }

  int Run(const Invocation& invocation) override {
    if (path_.empty()) throw UsageError("name the workload with -p");
    if (format_.empty()) {
      throw UsageError("choose --format perfetto, chrome, folded, dispatches or rocprof-compute");
    }
    const bool is_trace = format_ == "perfetto" || format_ == "chrome" || format_ == "folded";
    const bool is_folder = format_ == "rocprof-compute";
    if ((is_folder || format_ == "folded") && !blocks_.empty())
      throw UsageError("-b does not apply to that format");
    if (!is_trace && trace_flags_.AnyIsGiven()) {
      throw UsageError("--events and --max-size need --format perfetto or chrome");
    }
    output_.Claim({path_},
                  [&](const fs::path& folder) { return is_folder && IsComputeExport(folder); });

    path_ = invocation.database->Locate(path_);
    privacy_ = invocation.privacy;
    std::vector<Note> notes;
    const std::string contents = is_trace ? WriteTrace(invocation.catalog, notes)
                                          : WriteDispatches(invocation.catalog, notes);
    if (!invocation.quiet) output_.Announce(notes, contents);
    return 0;
  }

 private:
  [[nodiscard]] MetricChoice Metrics() const {
    return {blocks_, Normalization(std::ranges::find(kNormalizationNames, normalization_) -
                                   kNormalizationNames.begin())};
  }

  // Each of these two returns what it wrote, in words.
  std::string WriteTrace(const Catalog& catalog, std::vector<Note>& notes) {
    TraceExportOptions options = trace_flags_.Parse();
    options.format = format_ == "perfetto" ? TraceFormat::kPerfetto : TraceFormat::kChrome;
    options.events.selection = selection_.For(0, 1);
    const TraceSource source = OpenTraceSource(catalog, path_, Metrics(), privacy_, options);
    output_.CheckApartFrom(path_, {.source = source.path});

    if (format_ == "folded") {
      if (options.max_bytes != TraceExportOptions().max_bytes)
        throw UsageError("--max-size does not apply to that format");
      size_t stacks = 0;
      output_.Write([&](const fs::path& path) {
        stacks = WriteFoldedStacks(*source.events, options.events, path);
      });
      notes = source.notes;
      return Count(stacks, "stack");
    }
    TraceExportResult result;
    output_.Write(
        [&](const fs::path& path) { result = ExportTrace(*source.events, options, path); });
    notes = source.notes;
    for (const Note& note : result.notes) {
      if (std::ranges::count(source.notes, note.code, &Note::code) == 0) notes.push_back(note);
    }
    return Format("{} in {} bytes", Count(result.events, "event"), result.bytes);
  }

  std::string WriteDispatches(const Catalog& catalog, std::vector<Note>& notes) {
    Workload workload = OpenWorkload(
        catalog, path_,
        {.block_tokens = blocks_, .every_counter = blocks_.empty(), .privacy = privacy_});
    output_.CheckApartFrom(path_, workload);
    RequireSingleLaunches(workload, "an export");
    CheckBlockTokens(catalog, {catalog.LineageOf(workload.devices[0])}, blocks_);
    KeepDispatches(workload, Select(workload, selection_.For(0, 1)).dispatches);

    notes = workload.notes;
    output_.Write([&](const fs::path& path) {
      if (format_ == "dispatches") return WriteDispatchTable(catalog, workload, Metrics(), path);
      std::ranges::move(WriteComputeFolder(workload, path), std::back_inserter(notes));
    });
    return Count(workload.dispatches.size(), "dispatch");
  }

  std::string path_;
  SelectionOptions selection_;
  TraceExportFlags trace_flags_;
  OutputPlace output_;
  std::string format_;
  std::vector<std::string> blocks_;
  std::string normalization_{Name(Normalization::kPerKernel)};
  Privacy privacy_ = Privacy::kShared;
};

}  // namespace

std::unique_ptr<Command> MakeExportCommand() { return std::make_unique<ExportCommand>(); }

}  // namespace ridge

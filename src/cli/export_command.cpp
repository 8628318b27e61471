#include <filesystem>

#include "analysis/open_workload.hpp"
#include "base/error.hpp"
#include "base/text.hpp"
#include "cli/command.hpp"
#include "cli/database_access.hpp"
#include "cli/output_place.hpp"
#include "cli/selection_options.hpp"
#include "export/compute_folder.hpp"
#include "export/dispatch_table.hpp"
#include "metrics/layout.hpp"
#include "workload/rearrange.hpp"

namespace ridge {
namespace fs = std::filesystem;
namespace {

class ExportCommand : public Command {
 public:
  void Declare(Options& options) override {
    options.Text("-p,--path", path_, "DIR", "The workload, in any format that analyze reads");
    options.Choice("--format", format_, {"dispatches", "rocprof-compute"},
                   "A CSV file with a row per dispatch, or a folder for rocprof-compute 3.3");
    output_.Declare(options, "PATH", "The file or folder to write");
    options.List(
        "-b,--block", blocks_, "ID_OR_NAME",
        "The metrics of a dispatches file; by default Speed-of-Light and every raw counter");
    options.Choice("-n,--normal-unit", normalization_,
                   {kNormalizationNames.begin(), kNormalizationNames.end()},
                   "Divide the counts among those metrics");
    options.Flag("--with-private", with_private_, "Keep the host name and the command line");
    selection_.Declare(options);
  }

  int Run(const Invocation& invocation) override {
    if (path_.empty()) throw UsageError("name the workload with -p");
    if (format_.empty()) throw UsageError("choose --format dispatches or --format rocprof-compute");
    const bool is_table = format_ == "dispatches";
    if (!is_table && !blocks_.empty()) throw UsageError("-b applies to --format dispatches only");
    output_.CheckFree([&](const fs::path& folder) { return !is_table && IsComputeExport(folder); });

    const Catalog& catalog = invocation.catalog;
    path_ = invocation.database->Locate(path_);
    Workload workload = OpenWorkload(catalog, path_, {blocks_, blocks_.empty()});
    output_.CheckApartFrom(path_, workload);
    CheckBlockTokens(catalog, {catalog.LineageOf(workload.devices[0])}, blocks_);
    KeepDispatches(workload, Select(workload, selection_.For(0, 1)).dispatches);

    const auto normalization = Normalization(
        std::ranges::find(kNormalizationNames, normalization_) - kNormalizationNames.begin());
    std::vector<Note> notes = workload.notes;
    output_.Write([&](const fs::path& path) {
      if (is_table) return WriteDispatchTable(catalog, workload, {blocks_, normalization}, path);
      std::ranges::move(WriteComputeFolder(workload, with_private_, path),
                        std::back_inserter(notes));
    });
    if (invocation.quiet) return 0;
    output_.Announce(notes, Format("{}", Count(workload.dispatches.size(), "dispatch")));
    return 0;
  }

 private:
  std::string path_;
  SelectionOptions selection_;
  OutputPlace output_;
  std::string format_;
  std::vector<std::string> blocks_;
  std::string normalization_{Name(Normalization::kPerKernel)};
  bool with_private_ = false;
};

}  // namespace

std::unique_ptr<Command> MakeExportCommand() { return std::make_unique<ExportCommand>(); }

}  // namespace ridge

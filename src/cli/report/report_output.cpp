#include "cli/report/report_output.hpp"

#include <algorithm>
#include <ctime>

#include <unistd.h>

#include "analysis/code/workload_code.hpp"
#include "analysis/open_workload.hpp"
#include "base/error.hpp"
#include "base/file.hpp"
#include "base/sidecar.hpp"
#include "base/terminal.hpp"
#include "base/terminal_text.hpp"
#include "cli/shell/output_place.hpp"
#include "store/workload/notes.hpp"
#include "view/files/json_report.hpp"
#include "view/files/report_files.hpp"
#include "view/text/format/wording.hpp"
#include "view/text/sections/sections.hpp"
#include "view/text/summary/summary_text.hpp"
#include "view/text/summary/verdict_text.hpp"

namespace ridge {
namespace fs = std::filesystem;
namespace {

// The same throughout a run, and another for each run.
std::string DefaultName() {
  static const std::string kName = Format("ridge_{}_{}", std::time(nullptr), getpid());
  return kName;
}

// Returns the notes, which go to another stream than results on a screen.
std::string WriteText(const Report& report, const Presentation& presentation, View view,
                      const TextSink& write) {
  if (view == View::kSummary || view == View::kVerdict) {
    Screen screen = (view == View::kSummary ? SummaryScreen : VerdictScreen)(report, presentation);
    write(screen.results);
    return std::move(screen.notes);
  }
  WriteSections((view == View::kListing ? ListingSections : ReportSections)(report, presentation),
                presentation, write);
  return NotesText(report, kScreenColumns);
}

void PrintOnScreen(const Report& report, Presentation presentation, View view, bool quiet) {
  presentation.with_colour = OutputTakesColour();
  presentation.width = OutputWidth();
  const std::string notes = WriteText(report, presentation, view, PrintOutput);
  if (!quiet) PrintDiagnostic(notes);
}

// A picture has no place for notes, and in other files they are easily overlooked.
void PrintLosses(const Report& report) {
  for (const Analysis& analysis : report.workloads) {
    for (const Note& note : analysis.notes) {
      if (IsAboutLoss(note))
        PrintDiagnostic(Printable(Format("note: {}: {}", analysis.name, note.message)) + "\n");
    }
  }
}

void WriteAs(const std::string& format, const Report& report, const Presentation& presentation,
             View view, const TextSink& write) {
  if (format == "json") return write(JsonReport(report));
  if (format == "md") return write(VerdictMarkdown(report));
  if (format == "svg") {
    const std::optional<RooflinePlot> plot = PlotRoofline(report, report.workloads.size() - 1);
    if (!plot) throw Error("there is no roofline to draw; -b roof says what each kernel lacks");
    return write(RooflineSvg(*plot));
  }
  const std::string notes = WriteText(report, presentation, view, write);
  if (!notes.empty()) write("\n" + notes);
}

// Replacing a folder deletes what it holds, which is only right for an earlier report.
void CheckReplaceable(const fs::path& path) {
  if (fs::is_directory(path) && !fs::is_empty(path) && !IsCsvReport(path)) {
    throw Error("{} holds files that are not a report of Ridge's; choose another name",
                path.string());
  }
}

void CheckOutside(const fs::path& path, const fs::path& workload) {
  if (!IsInside(path, workload)) return;
  throw Error("{} lies inside the workload {}, which Ridge never writes to; choose another place",
              path.string(), workload.string());
}

}  // namespace

void ReportOutput::Declare(Options& options, const std::vector<std::string>& formats) {
  options.Section("Writing files");
  options.Choice("--output-format", format_, formats, "Format");
  options.Text("--output-name", name_, "NAME",
               "Write NAME.FORMAT, or for csv a folder; - is standard output");
  options.Text("--output-directory", directory_, "DIR", "Where to put it");
  options.Flag("--overwrite", overwrite_, "Replace an earlier report of that name");
  options.Text("-o,--output", text_file_, "FILE", "Write the text here, in place of the screen");
  if (std::ranges::count(formats, "csv") > 0)
    options.Text("--csv-directory", csv_folder_, "DIR", "Also write each table here, as CSV");
}

bool ReportOutput::IsScreenOnly() const {
  return format_ == "stdout" && text_file_.empty() && csv_folder_.empty();
}

std::vector<ReportOutput::Destination> ReportOutput::Destinations() const {
  std::vector<Destination> destinations;
  if (!text_file_.empty()) destinations.push_back({"txt", text_file_});
  if (!csv_folder_.empty()) destinations.push_back({"csv", csv_folder_});
  if (format_ == "stdout") {
    if (text_file_.empty()) destinations.push_back({format_});
  } else if (name_ == "-") {
    destinations.push_back({format_});
  } else {
    const std::string name = name_.empty() ? DefaultName() : name_;
    const std::string extension =
        format_ == "csv" || name.ends_with("." + format_) ? "" : "." + format_;
    destinations.push_back({format_, fs::path(directory_) / (name + extension)});
  }
  return destinations;
}

void ReportOutput::Check(const std::vector<std::string>& inputs, View view) {
  if (format_ == "stdout" && (!directory_.empty() || (!name_.empty() && name_ != "-"))) {
    throw UsageError("say what to write there with --output-format");
  }
  for (const auto& [format, path] : Destinations()) {
    const bool is_text = format == "stdout" || format == "txt";
    if (view == View::kListing && !is_text) {
      throw UsageError("--list-stats is text only; for a CSV use ridge export --format dispatches");
    }
    if (path.empty() && (format == "csv" || format == "db")) {
      throw UsageError("{} cannot go to standard output; give --output-name a name", format);
    }
    if (path.empty()) continue;
    for (const std::string& input : inputs) {
      if (IsInside(input, path))
        throw Error("writing {} would replace the workload {}", path.string(), input);
    }
    CheckReplaceable(path);
    if (!IsAmongInputs(path, inputs)) claims_.try_emplace(PlaceOf(path), path);
  }
}

void ReportOutput::Write(const Report& report, const Presentation& presentation, View view,
                         const Invocation& invocation,
                         const std::function<std::string()>& html) const {
  for (const Destination& destination : Destinations()) {
    const std::string& format = destination.format;
    const auto document = [&](const TextSink& write) {
      format == "html" ? write(html()) : WriteAs(format, report, presentation, view, write);
    };
    if (format == "stdout") {
      PrintOnScreen(report, presentation, view, invocation.quiet);
      continue;
    }
    if (destination.path.empty()) {
      document(PrintOutput);
      continue;
    }
    for (const Analysis& analysis : report.workloads)
      CheckOutside(destination.path, analysis.workload->source);
    Save(destination.path, invocation, [&](const fs::path& path) {
      if (format == "csv") return WriteCsvReport(report, ReportTables(report, presentation), path);
      if (format == "db") return WriteSqliteReport(report, path);
      WriteFileInPieces(path, document);
    });
  }
  const bool has_screen =
      std::ranges::count(Destinations(), std::string("stdout"), &Destination::format) > 0;
  if (!has_screen && !invocation.quiet) PrintLosses(report);
}

void ReportOutput::WriteDocument(
    const std::vector<std::string>& inputs, const Invocation& invocation,
    const std::function<std::string(const std::string& format)>& make) const {
  for (const Destination& destination : Destinations()) {
    if (destination.format == "csv") throw UsageError("this command writes no CSV");
    if (destination.path.empty()) {
      PrintOutput(make(destination.format));
      continue;
    }
    for (const std::string& input : inputs) CheckOutside(destination.path, input);
    Save(destination.path, invocation,
         [&](const fs::path& path) { WriteFile(path, make(destination.format)); });
  }
}

void ReportOutput::Save(const fs::path& path, const Invocation& invocation,
                        const std::function<void(const fs::path&)>& write) const {
  std::optional<WriteClaim> late;
  const auto early = claims_.find(PlaceOf(path));
  const WriteClaim& claim = early != claims_.end() ? early->second : late.emplace(path);
  claim.Publish(overwrite_ ? IfExists::kReplace : IfExists::kRefuse, write);
  if (!invocation.quiet) PrintDiagnostic(Format("Wrote {}\n", path.string()));
}

void PrintSummary(const Invocation& invocation, const fs::path& path) {
  const std::vector<std::string> tokens{std::to_string(kFindingsBlock)};
  const ReportInput input{std::make_shared<Workload>(
      OpenWorkload(invocation.catalog, path, {.block_tokens = tokens, .totals_suffice = true}))};
  SaveDisassembly(input.workload, kDefaultTopCount);
  PrintOnScreen(MakeReport(invocation.catalog, {input},
                           {.block_tokens = tokens, .is_instant = true}, kDefaultTopCount),
                {}, View::kSummary, invocation.quiet);
}

void WriteRooflineSvg(const Invocation& invocation, const fs::path& path,
                      const RooflineOptions& options, const fs::path& picture) {
  const std::vector<std::string> tokens{std::to_string(kRooflineBlock)};
  const ReportInput input{
      std::make_shared<Workload>(OpenWorkload(invocation.catalog, path, {tokens}))};
  MetricOptions metrics;
  metrics.block_tokens = tokens;
  metrics.roofline = options;
  const Report report = MakeReport(invocation.catalog, {input}, metrics, kDefaultTopCount);
  const std::optional<RooflinePlot> plot = PlotRoofline(report, 0);
  if (plot && !plot->marks.empty()) WriteFile(picture, RooflineSvg(*plot));
}

}  // namespace ridge

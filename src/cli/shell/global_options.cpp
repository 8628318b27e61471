#include "cli/shell/global_options.hpp"

#include <cstdlib>

#include "base/error.hpp"
#include "base/terminal.hpp"
#include "cli/record/machine_text.hpp"
#include "cli/share/database_access.hpp"
#include "metrics/catalog_files.hpp"
#include "view/text/catalog_text.hpp"

namespace ridge {
namespace {

std::string VersionText(bool as_rocprof_compute) {
  if (!as_rocprof_compute) return "ridge " RIDGE_VERSION "\n";
  // Scripts test the version to learn which options exist, so it names the release matched.
  const std::string rule(40, '-');
  return Format(
      "{0}\nrocprofiler-compute version: 3.3.0 (release)\nGit revision:     ridge-{1}\n{0}\n", rule,
      RIDGE_VERSION);
}

void NoteOldVariables() {
  constexpr std::pair<const char*, const char*> kVariables[] = {
      {"ROCM_VER", "the version is not needed"},
      {"ROCPROFCOMPUTE_LOGLEVEL", "use -V or -q"},
      {"ROCPROFCOMPUTE_COLOR", "set NO_COLOR for output without colour"},
      {"ROOFLINE_BIN", "the benchmark is built in; see ridge bench"},
      {"OMNIPERF_ARCH_OVERRIDE", "use --specs-correction when analysing"},
  };
  for (const auto& [name, advice] : kVariables) {
    if (std::getenv(name)) PrintDiagnostic(Format("note: {} has no effect: {}.\n", name, advice));
  }
}

}  // namespace

bool GlobalOptions::TakesValue(std::string_view option) {
  return option == "--config-dir" || option == "--uri" || option == "--list-metrics" ||
         option == "--list-blocks";
}

void GlobalOptions::Declare(Options& options) {
  options.Section("General");
  options.OptionalText("--list-metrics", list_metrics_, "ARCH",
                       "List the metrics of gfx942, sm_90, ...");
  options.Text("--list-blocks", list_blocks_, "ARCH", "List the blocks that -b takes");
  options.Text("--config-dir", config_dir_, "DIR", "Add your own metrics and panels (TOML files)");
  options.Text("--uri", database_uri_, "URI",
               "The team's database, for db:NAME (default $RIDGE_DATABASE_URI)");
  options.Flag("--with-private", with_private_, "Store and show command lines and host names");
  options.Flag("-s,--specs", specs_, "Describe this machine's GPUs");
  options.Flag("-v,--version", version_, "Print the version");
  options.Flag("-q,--quiet", quiet_, "Print no progress or notes");
  options.Flag("-V,--verbose", verbose_, "Print more detail");
  options.Section("");
  // rocprof-compute asks for it before some options; Ridge has none that need it.
  options.Flag("--experimental", experimental_, "");
}

void GlobalOptions::Apply(Invocation& invocation) const {
  if (!version_) invocation.catalog = LoadCatalog(config_dir_);
  invocation.database = std::make_shared<DatabaseAccess>(database_uri_, quiet_);
  invocation.config_dir = config_dir_;
  invocation.quiet = quiet_;
  invocation.verbose = verbose_;
  if (with_private_) invocation.privacy = Privacy::kWithPrivate;
  if (invocation.as_rocprof_compute && !quiet_ && !version_) NoteOldVariables();
}

bool GlobalOptions::Answer(const Invocation& invocation) const {
  const Catalog& catalog = invocation.catalog;
  if (version_) {
    PrintOutput(VersionText(invocation.as_rocprof_compute));
  } else if (specs_) {
    PrintOutput(MachineText(catalog, true));
  } else if (list_metrics_ == kAllTargets) {
    PrintOutput(MetricReferenceMarkdown(catalog));
  } else if (list_metrics_ == "") {
    throw UsageError(
        "--list-metrics takes an architecture such as gfx942 or sm_90; for this machine's GPU, "
        "use profile --list-available-metrics");
  } else if (list_metrics_) {
    PrintOutput(MetricListText(catalog, catalog.DeviceOfArch(*list_metrics_), verbose_));
  } else if (!list_blocks_.empty()) {
    PrintOutput(BlockListText(catalog, catalog.DeviceOfArch(list_blocks_)));
  } else {
    return false;
  }
  return true;
}

}  // namespace ridge

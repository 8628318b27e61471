#include "cli/shell/global_options.hpp"

#include "base/error.hpp"
#include "base/terminal.hpp"
#include "cli/record/machine_text.hpp"
#include "cli/share/database_access.hpp"
#include "cli/shell/rocprof_compute.hpp"
#include "metrics/catalog_files.hpp"
#include "view/text/catalog_text.hpp"

namespace ridge {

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
}

void GlobalOptions::Apply(Invocation& invocation) const {
  if (!version_) invocation.catalog = LoadCatalog(config_dir_);
  invocation.database = std::make_shared<DatabaseAccess>(database_uri_, quiet_);
  invocation.config_dir = config_dir_;
  invocation.quiet = quiet_;
  invocation.verbose = verbose_;
  if (with_private_) invocation.privacy = Privacy::kWithPrivate;
  if (invocation.as_rocprof_compute && !quiet_ && !version_) rocprof_compute::NoteOldVariables();
}

bool GlobalOptions::Answer(const Invocation& invocation) const {
  const Catalog& catalog = invocation.catalog;
  if (version_) {
    PrintOutput(invocation.as_rocprof_compute ? rocprof_compute::VersionText(RIDGE_VERSION)
                                              : "ridge " RIDGE_VERSION "\n");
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

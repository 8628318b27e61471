#include "cli/command.hpp"
#include "cli/share/database_access.hpp"
#include "cli/share/server_options.hpp"
#include "server/folder_source.hpp"
#include "server/library.hpp"
#include "server/team_source.hpp"

namespace ridge {
namespace fs = std::filesystem;
namespace {

class ServeCommand : public Command {
 public:
  void Declare(Options& options) override {
    options.Text("DIR", folder_, "DIR",
                 "A folder of workloads, or db: for the team's (default: ./workloads if there is "
                 "one, or else .)");
    options.Integer("--port", server_.port, 0, UINT16_MAX,
                    "0 for any (default 8050, or any if that is taken)");
    server_.Declare(options);
  }

  int Run(const Invocation& invocation) override {
    if (!invocation.program.empty()) throw UsageError("serve runs no program; see ridge profile");
    const std::unique_ptr<WorkloadSource> source =
        MakeSource(*invocation.database, invocation.privacy);
    source->List();  // A source that cannot be read fails here, and not in the browser.
    Library library(invocation.catalog, *source,
                    {.source_folders = server_.SourceFolders(), .privacy = invocation.privacy});
    server_.Serve(library, "", invocation);
    return 0;
  }

 private:
  [[nodiscard]] std::unique_ptr<WorkloadSource> MakeSource(const DatabaseAccess& database,
                                                           Privacy privacy) const {
    if (folder_.starts_with(kStoredPrefix) || (folder_.empty() && database.HasUriOption())) {
      const std::string selection = folder_.empty() ? "" : folder_.substr(kStoredPrefix.size());
      return std::make_unique<TeamSource>(database.GetAddress(), selection);
    }
    const fs::path usual = fs::is_directory("workloads") ? "workloads" : ".";
    return std::make_unique<FolderSource>(std::vector{folder_.empty() ? usual : fs::path(folder_)},
                                          privacy);
  }

  std::string folder_;
  ServerOptions server_;
};

}  // namespace

std::unique_ptr<Command> MakeServeCommand() { return std::make_unique<ServeCommand>(); }

}  // namespace ridge

#pragma once

#include <optional>
#include <string>
#include <vector>

#include "cli/report/workload_options.hpp"
#include "cli/share/server_options.hpp"

namespace ridge {

// The options of `analyze` for the web page, as a file or from a server.
class PageOptions {
 public:
  void Declare(Options& options);

  [[nodiscard]] std::vector<std::filesystem::path> SourceFolders() const {
    return server_.SourceFolders();
  }
  [[nodiscard]] bool WantsServer() const { return gui_ || random_port_; }

  // Serves the workloads, at an address that opens on what the command line selects.
  void Serve(const Invocation& invocation, const WorkloadOptions& workloads,
             const std::vector<std::string>& block_tokens, size_t top_count);

 private:
  ServerOptions server_;
  std::optional<std::string> gui_;
  bool random_port_ = false;
};

}  // namespace ridge

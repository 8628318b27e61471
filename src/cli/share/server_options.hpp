#pragma once

#include <filesystem>
#include <optional>
#include <string>
#include <vector>

#include "cli/command.hpp"

namespace ridge {

class Library;

// The options that say where a server listens and whom it answers, and the running of it.
class ServerOptions {
 public:
  // `ridge serve` declares --port, and `ridge analyze` --gui, for this.
  std::optional<int> port;

  void Declare(Options& options);

  // Throws UsageError for one that is no folder.
  [[nodiscard]] std::vector<std::filesystem::path> SourceFolders() const;

  // Prints the page's address, with `view` after its '#', and answers until it is interrupted.
  void Serve(Library& library, const std::string& view, const Invocation& invocation) const;

 private:
  std::string address_ = "127.0.0.1";
  std::string token_file_;
  std::vector<std::string> allowed_hosts_;
  std::vector<std::string> source_folders_;
};

}  // namespace ridge

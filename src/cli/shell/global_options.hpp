#pragma once

#include <optional>
#include <string>

#include "cli/command.hpp"

namespace ridge {

// The options that work before or after any command, or without one.
class GlobalOptions {
 public:
  // Whether the argument after `option` is its value, and so cannot be the command.
  static bool TakesValue(std::string_view option);

  void Declare(Options& options);
  void Apply(Invocation& invocation) const;
  // Answers --version, --list-metrics and the like. Returns false if none of them was given.
  [[nodiscard]] bool Answer(const Invocation& invocation) const;

 private:
  std::string config_dir_;
  std::string database_uri_;
  std::optional<std::string> list_metrics_;
  std::string list_blocks_;
  bool specs_ = false;
  bool version_ = false;
  bool quiet_ = false;
  bool verbose_ = false;
  bool with_private_ = false;
};

}  // namespace ridge

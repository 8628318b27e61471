#pragma once

#include <span>
#include <string>
#include <vector>

#include "cli/shell/command_entry.hpp"

namespace ridge {

// What the last of `words`, the arguments typed so far, could become. Empty where the shell should
// offer file names.
std::vector<std::string> Completions(std::span<const CommandEntry> commands,
                                     std::span<const std::string> words);

}  // namespace ridge

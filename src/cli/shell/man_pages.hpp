#pragma once

#include <filesystem>
#include <span>

#include "cli/shell/command_entry.hpp"

namespace ridge {

// Writes ridge.1 and a ridge-COMMAND.1 for each command, from the same texts as --help.
void WriteManPages(std::span<const CommandEntry> commands, const std::filesystem::path& folder);

}  // namespace ridge

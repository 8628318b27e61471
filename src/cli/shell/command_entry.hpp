#pragma once

#include <memory>
#include <string_view>
#include <vector>

#include "cli/command.hpp"

namespace ridge {

struct CommandEntry {
  std::string_view name;
  std::string_view description;
  std::unique_ptr<Command> (*make)();
};

// What --help lists for a command, or for none if it is null. The general options come last.
OptionList OptionsOf(const CommandEntry* entry);

}  // namespace ridge

#include "cli/shell/command_entry.hpp"

#include "cli/shell/global_options.hpp"

namespace ridge {

OptionList OptionsOf(const CommandEntry* entry) {
  const std::unique_ptr<Command> command = entry ? entry->make() : nullptr;
  GlobalOptions globals;
  Options options("ridge", "");
  if (command) command->Declare(options);
  globals.Declare(options);
  return options.Listed();
}

}  // namespace ridge

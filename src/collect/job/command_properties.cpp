#include "collect/job/command_properties.hpp"

#include <filesystem>
#include <span>

#include "base/host_name.hpp"
#include "base/text.hpp"
#include "store/workload/harmless.hpp"

namespace ridge::collect {

std::vector<record::Property> CommandProperties(const std::vector<std::string>& command,
                                                Privacy privacy) {
  if (privacy == Privacy::kWithPrivate)
    return {{"command", Join(command, " ")}, {"hostname", HostName()}};
  std::string line = std::filesystem::path(command.front()).filename();
  for (const std::string& argument : std::span(command).subspan(1))
    line += ' ' + HarmlessArgument(argument);
  return {{"command", line}};
}

}  // namespace ridge::collect

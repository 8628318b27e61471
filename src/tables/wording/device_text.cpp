#include "tables/wording/device_text.hpp"

#include "base/format.hpp"
#include "base/terminal_text.hpp"
#include "base/text.hpp"

namespace ridge {

std::string DeviceText(const Device& device) {
  std::vector<std::string> details;
  if (!device.arch.empty() && !device.model.empty() && device.arch != device.model) {
    details.push_back(device.arch);
  }
  if (const std::optional<double> units = device.Fact("cu_per_gpu")) {
    details.push_back(Format("{} {}", *units, device.Word("compute units")));
  }
  std::string name = device.model.empty() ? device.arch : device.model;
  if (name.empty())
    name = device.maker == Maker::kUnknown ? "an unknown GPU"
                                           : Format("an {} GPU", Title(device.maker));
  return Printable(details.empty() ? name : Format("{} ({})", name, Join(details, ", ")));
}

}  // namespace ridge

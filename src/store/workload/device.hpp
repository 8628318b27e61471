#pragma once

#include <optional>
#include <string>
#include <string_view>
#include <vector>

namespace ridge {

// Whose counters describe a device. Any maker's GPU is kVulkan when it is seen through that API.
enum class Vendor { kAmd, kNvidia, kVulkan };

std::string_view Name(Vendor vendor);

// One line of System Info. Formulas read the numeric ones by name, as facts.
struct Property {
  std::string name;
  std::string value;
};

// A GPU and the machine around it. For every vendor, properties take the names and units of
// rocprof-compute 3.3's sysinfo.csv where it has one (`cu_per_gpu`, `max_sclk` in MHz, ...).
struct Device {
  int id = 0;  // What Dispatch::gpu_id refers to.
  Vendor vendor = Vendor::kAmd;
  std::string arch;   // "gfx942", "sm_90"; empty if the recording does not say.
  std::string model;  // "MI300X_A1", "H100".
  std::vector<Property> properties;

  [[nodiscard]] const std::string* Find(std::string_view name) const;
  // The property as a positive number. Recordings write 0, "NA" or nothing for an unknown.
  [[nodiscard]] std::optional<double> Fact(std::string_view name) const;
  void Set(std::string_view name, std::string value);
  void SetFact(std::string_view name, double value);
};

}  // namespace ridge

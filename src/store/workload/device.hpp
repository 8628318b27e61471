#pragma once

#include <cstdint>
#include <functional>
#include <map>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "record/records.hpp"

namespace ridge {

enum class Maker : uint8_t { kUnknown, kAmd, kNvidia, kIntel, kArm, kQualcomm };

// What the program used the GPU through. That decides which counters there are.
enum class GpuApi : uint8_t { kUnknown, kRocm, kCuda, kVulkan };

// A name is for programs ("amd", "rocm") and a title for people ("AMD", "ROCm"). Both are empty
// for what is unknown.
std::string_view Name(Maker maker);
std::string_view Title(Maker maker);
std::string_view Name(GpuApi api);
std::string_view Title(GpuApi api);

// Of a PCI vendor id, and of a name such as "NVIDIA H100".
Maker MakerOfPciId(uint32_t id);
Maker MakerOfProduct(std::string_view product);
uint32_t PciIdOf(Maker maker);

// One line of System Info. Formulas read the numeric ones by name, as facts.
using record::Property;

// A GPU and the machine around it. For every vendor, properties take the names and units of
// rocprof-compute 3.3's sysinfo.csv where it has one (`cu_per_gpu`, `max_sclk` in MHz, ...).
struct Device {
  int id = 0;  // What Dispatch::gpu_id refers to.
  Maker maker = Maker::kUnknown;
  GpuApi api = GpuApi::kUnknown;
  std::string arch;   // "gfx942", "sm_90"; empty if the recording does not say.
  std::string model;  // "MI300X_A1", "H100".
  std::vector<Property> properties;
  std::map<std::string, std::string, std::less<>> words;  // From the catalog; not stored.

  // A device seen through `api`. CUDA and ROCm tell the maker too.
  static Device Through(GpuApi api, std::string arch = "");
  // The inverse of Vendor; an unknown device for any other name.
  static Device OfVendor(std::string_view vendor);

  // Whose counters and metrics describe it: "vulkan" through that API, and else its maker's name.
  [[nodiscard]] std::string_view Vendor() const;
  // What its maker calls `term`, such as "SMs" for "compute units"; else the term itself.
  [[nodiscard]] std::string_view Word(std::string_view term) const;
  [[nodiscard]] const std::string* Find(std::string_view name) const;
  // The property as a positive number. Recordings write 0, "NA" or nothing for an unknown.
  [[nodiscard]] std::optional<double> Fact(std::string_view name) const;
  void Set(std::string_view name, std::string value);
  void SetFact(std::string_view name, double value);
};

}  // namespace ridge

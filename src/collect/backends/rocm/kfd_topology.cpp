#include "collect/backends/rocm/kfd_topology.hpp"

#include <cstdlib>
#include <filesystem>

#include "base/error.hpp"
#include "base/file.hpp"
#include "base/text.hpp"
#include "metrics/chip_facts.hpp"
#include "store/native/record_conversion.hpp"

namespace ridge::collect {
namespace fs = std::filesystem;
namespace {

// A container or a batch job is refused the files of GPUs that it was not given.
std::string TextOrEmpty(const fs::path& file) {
  try {
    return std::string(Trim(ReadSmallFile(file)));
  } catch (const Error&) {
    return "";
  }
}

// A file with a name and a number on each line.
class Properties {
 public:
  explicit Properties(const fs::path& folder) {
    const std::string text = TextOrEmpty(folder / "properties");
    for (const std::string_view line : Split(text, '\n')) {
      const std::vector<std::string_view> words = Split(line, ' ');
      if (words.size() != 2) continue;
      values_[std::string(words[0])] = std::strtoull(std::string(words[1]).c_str(), nullptr, 10);
    }
  }

  uint64_t operator[](std::string_view name) const {
    const auto found = values_.find(name);
    return found == values_.end() ? 0 : found->second;
  }

 private:
  ByName<uint64_t> values_;
};

struct Gpu {
  Device device;
  std::string uuid;
};

void SetCount(Device& device, std::string_view name, uint64_t count) {
  if (count > 0) device.Set(name, std::to_string(count));
}

void AddUnitCounts(const Properties& node, Device& device) {
  const uint64_t cus = node["simd_count"] / node["simd_per_cu"];
  const uint64_t arrays_per_engine = std::max<uint64_t>(node["simd_arrays_per_engine"], 1);
  const uint64_t engines = node["array_count"] / arrays_per_engine;
  SetCount(device, "cu_per_gpu", cus);
  SetCount(device, "simd_per_cu", node["simd_per_cu"]);
  SetCount(device, "se_per_gpu", engines);
  SetCount(device, "cu_slots_per_se", node["cu_per_simd_array"] * arrays_per_engine);
  SetCount(device, "num_xcd", std::max<uint64_t>(node["num_xcc"], 1));
  SetCount(device, "wave_size", node["wave_front_size"]);
  SetCount(device, "max_waves_per_cu", node["max_waves_per_simd"] * node["simd_per_cu"]);
  // Two CUs of an engine share a scalar cache. The chip table's count is not a partition's.
  const bool has_partitions = device.arch.starts_with("gfx94") || device.arch.starts_with("gfx95");
  if (has_partitions && engines > 0) {
    SetCount(device, "sqc_per_gpu", (cus + 2 * engines - 1) / (2 * engines) * engines);
  }
}

// The partitions of a GPU differ in the function number, and only function 0 is in sysfs.
void AddCardFacts(const fs::path& sysfs, const Properties& node, Device& device) {
  const uint64_t location = node["location_id"];
  const fs::path card = sysfs / Format("bus/pci/devices/{:04x}:{:02x}:{:02x}.0", node["domain"],
                                       (location >> 8) & 0xff, (location >> 3) & 0x1f);
  for (const auto& [name, file] : {std::pair("product_name", card / "product_name"),
                                   {"vbios", card / "vbios_version"},
                                   {"compute_partition", card / "current_compute_partition"},
                                   {"memory_partition", card / "current_memory_partition"},
                                   {"amd_gpu_kernel_version", sysfs / "module/amdgpu/version"}}) {
    if (std::string text = TextOrEmpty(file); !text.empty()) device.Set(name, std::move(text));
  }
}

std::vector<Gpu> ReadGpus(const fs::path& sysfs) {
  std::vector<Gpu> gpus;
  for (int number = 0;; ++number) {
    const fs::path folder = sysfs / Format("class/kfd/kfd/topology/nodes/{}", number);
    if (std::error_code hidden; !fs::exists(folder, hidden)) return gpus;
    const Properties node(folder);
    if (node["simd_count"] == 0 || node["simd_per_cu"] == 0) continue;
    const uint64_t version = node["gfx_target_version"];
    Device device = Device::Through(
        GpuApi::kRocm, Format("gfx{}{}{:x}", version / 10000, version / 100 % 100, version % 100));
    device.Set("gpu_arch", device.arch);
    SetCount(device, "gpu_chip_id", node["device_id"]);
    AddUnitCounts(node, device);
    SetCount(device, "max_sclk", node["max_engine_clk_fcompute"]);
    const Properties memory(folder / "mem_banks/0");
    SetCount(device, "max_mclk", memory["mem_clk_max"]);
    SetCount(device, "gpu_memory", memory["size_in_bytes"] / 1024);
    AddCardFacts(sysfs, node, device);
    device.Set("kfd_node", std::to_string(number));
    gpus.push_back({std::move(device), Format("GPU-{:016x}", node["unique_id"])});
  }
}

// A list has positions or UUIDs, and ends at the first entry that names no GPU.
std::vector<Gpu> Listed(const std::vector<Gpu>& gpus, std::string_view list) {
  std::vector<Gpu> listed;
  for (const std::string_view entry : Split(list, ',')) {
    const auto named = std::ranges::find_if(
        gpus, [&](const Gpu& gpu) { return EqualsIgnoringCase(gpu.uuid, Trim(entry)); });
    const int64_t position = ParseInteger(entry).value_or(named - gpus.begin());
    if (position < 0 || position >= std::ssize(gpus)) break;
    listed.push_back(gpus[position]);
  }
  return listed;
}

// HIP chooses among the GPUs that the HSA runtime shows it, and ignores an empty list.
std::vector<Gpu> Visible(std::vector<Gpu> gpus) {
  if (const char* list = std::getenv("ROCR_VISIBLE_DEVICES")) gpus = Listed(gpus, list);
  for (const char* variable : {"HIP_VISIBLE_DEVICES", "CUDA_VISIBLE_DEVICES"}) {
    if (const char* list = std::getenv(variable); list && *list) return Listed(gpus, list);
  }
  return gpus;
}

}  // namespace

std::vector<record::Device> FindAmdGpus(const Catalog& catalog) {
  const char* sysfs = std::getenv("RIDGE_SYSFS");
  std::vector<record::Device> devices;
  for (Gpu& gpu : Visible(ReadGpus(sysfs ? sysfs : "/sys"))) {
    // The chip table's other facts are left to the analysis, so that a later table can mend them.
    Device completed = gpu.device;
    std::vector<Note> unused;
    CompleteDevice(catalog, {}, completed, unused);
    for (const std::string_view name : {"l2_banks", "total_l2_chan"}) {
      if (const auto fact = completed.Fact(name)) gpu.device.SetFact(name, *fact);
    }
    gpu.device.id = static_cast<int>(devices.size());
    gpu.device.model = FolderNameOf(catalog, gpu.device);
    gpu.device.Set("gpu_model", gpu.device.model);
    devices.push_back(native::ToRecord(gpu.device));
  }
  return devices;
}

}  // namespace ridge::collect

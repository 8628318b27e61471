#include "import/amd/sysinfo.hpp"

#include <algorithm>
#include <array>

#include "base/text.hpp"

namespace ridge {
namespace {

struct Rename {
  std::string_view recorded;
  std::string_view name;
};

constexpr auto kRenames = std::to_array<Rename>({
    // Omniperf 1.x.
    {"host_name", "hostname"},
    {"host_cpu", "cpu_model"},
    {"host_distro", "linux_distro"},
    {"host_kernel", "linux_kernel_version"},
    {"host_rocmver", "rocm_version"},
    {"date", "timestamp"},
    {"gpu_soc", "gpu_arch"},
    {"name", "gpu_model"},
    {"numse", "se_per_gpu"},
    {"numcu", "cu_per_gpu"},
    {"numsimd", "simd_per_cu"},
    {"numsqc", "sqc_per_gpu"},
    {"wavesize", "wave_size"},
    {"maxwavespercu", "max_waves_per_cu"},
    {"maxworkgroupsize", "workgroup_max_size"},
    {"l1", "gpu_l1"},
    {"l2", "gpu_l2"},
    {"sclk", "max_sclk"},
    {"mclk", "max_mclk"},
    {"l2banks", "total_l2_chan"},
    {"ldsbanks", "lds_banks_per_cu"},
    {"hbmbw", "hbm_bw"},
    // 3.1, and 3.8 on.
    {"chip_id", "gpu_chip_id"},
    {"num_memory_channels", "num_hbm_channels"},
});

// Every version writes these, and peaks depend on them.
constexpr auto kExpected = std::to_array<std::string_view>(
    {"gpu_arch", "cu_per_gpu", "simd_per_cu", "se_per_gpu", "wave_size", "max_waves_per_cu",
     "max_sclk", "max_mclk", "total_l2_chan", "sqc_per_gpu"});

void ReadProperties(const CsvHeader& header, const CsvRow& row, Device& device) {
  size_t size = header.Names().size();
  if (row.Size() < size) {
    row.Flag(Flaw::kCutOffFile);
    size = row.Size() - 1;
  }
  for (size_t i = 0; i < size; ++i) {
    const std::string name = SysinfoProperty(header.Names()[i]);
    const std::string text = row.Text(i);
    const std::optional<double> number = row.NumberIfAny(i);
    if (name.empty()) continue;
    const bool is_text =
        name.ends_with("version") || name.ends_with("name") || name.ends_with("bios");
    if (!is_text && number) {
      device.SetFact(name, *number);
    } else if (!is_text && row.IsAmbiguous(i)) {
      row.Flag(Flaw::kUnreadableCell, text);
    } else {
      device.Set(name, text);
    }
  }
}

void NoteMissingColumns(const Device& device, std::vector<Note>& notes) {
  std::vector<std::string> missing;
  for (const std::string_view name : kExpected) {
    if (!device.Find(name)) missing.emplace_back(name);
  }
  if (missing.empty()) return;
  notes.push_back(
      {"incomplete_sysinfo",
       Format("sysinfo.csv lacks {}; --specs-correction supplies what the chip table cannot.",
              Join(missing, ", "))});
}

}  // namespace

CsvFormat SysinfoFormat() {
  return {.anchors = {"gpu_arch", "gpu_soc", "gpu_model", "workload_name"}, .free_form = true};
}

std::string SysinfoProperty(std::string_view column) {
  std::string name = ToLower(column);
  std::ranges::replace(name, ' ', '_');
  const auto rename = std::ranges::find(kRenames, name, &Rename::recorded);
  return rename == kRenames.end() ? name : std::string(rename->name);
}

void NameFromProperties(Device& device) {
  if (const std::string* arch = device.Find("gpu_arch")) device.arch = ToLower(*arch);
  if (const std::string* model = device.Find("gpu_model")) {
    device.model = *model == ToLower(*model) ? ToUpper(*model) : *model;
  }
  // `ridge export` writes NVIDIA workloads in this form too.
  const Device kind = Device::Through(device.arch.starts_with("sm_")         ? GpuApi::kCuda
                                      : device.arch == Name(GpuApi::kVulkan) ? GpuApi::kVulkan
                                                                             : GpuApi::kRocm);
  const std::string* product = device.Find("product_name");
  device.api = kind.api;
  device.maker = kind.api == GpuApi::kVulkan && product ? MakerOfProduct(*product) : kind.maker;
}

Device ReadSysinfo(const std::filesystem::path& path, std::vector<Note>& notes) {
  Device device;
  bool was_read = false;
  ReadIfUsable(path, SysinfoFormat(), notes, [&](CsvFile& file) {
    file.ForEachRow([&](const CsvRow& row) {
      if (!device.Fact("cu_per_gpu")) ReadProperties(file.Header(), row, device);
    });
    was_read = true;
  });
  if (was_read) NoteMissingColumns(device, notes);
  NameFromProperties(device);
  return device;
}

}  // namespace ridge

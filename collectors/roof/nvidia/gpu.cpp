#include "roof/gpu.hpp"

#include <array>

#include "roof/nvidia/kernels.hpp"
#include "roof/nvidia/monitor.hpp"

namespace ridge::roof {
namespace nvidia {
namespace {

// Values of CUdevice_attribute.
enum Attribute : int {
  kClockKhz = 13,
  kMultiprocessors = 16,
  kMemoryClockKhz = 36,
  kMemoryBusBits = 37,
  kL2Bytes = 38,
  kCapabilityMajor = 75,
  kCapabilityMinor = 76,
};

constexpr int kOldestCapability = 75;

SharedLibrary LoadDriver() {
  try {
    return SharedLibrary({"libcuda.so.1"});
  } catch (const Error& error) {
    throw NoGpuError("{}", error.what());
  }
}

class NvidiaGpu : public Gpu {
 public:
  explicit NvidiaGpu(int ordinal) {
    FindDevice(runtime_, ordinal);
    Call("cuDeviceGet", &device_, ordinal);
    capability_ = 10 * Get(kCapabilityMajor) + Get(kCapabilityMinor);
    if (capability_ < kOldestCapability) {
      throw Error("GPU {} is an sm_{}, and the benchmark needs sm_{} or later", ordinal,
                  capability_, kOldestCapability);
    }
    const std::string uuid = Uuid();
    monitor_.emplace(uuid, Text("cuDeviceGetPCIBusId"));
    facts_ = {.vendor = "nvidia",
              .product = Text("cuDeviceGetName"),
              .arch = Format("sm_{}", capability_),
              .uuid = uuid,
              .partition = monitor_->IsPartition() ? "MIG" : "",
              .driver = monitor_->DriverVersion(),
              .compute_units = static_cast<uint32_t>(Get(kMultiprocessors)),
              .clock_mhz = static_cast<uint32_t>(Get(kClockKhz) / 1000),
              .power_limit_w = monitor_->PowerLimitW(),
              // Two transfers a cycle.
              .dram_peak = 2.0 * Get(kMemoryClockKhz) * Get(kMemoryBusBits) / 8 / 1e6};
    if (facts_.driver.empty()) facts_.driver = CudaVersion();
  }

  [[nodiscard]] const Runtime& Calls() const override { return runtime_; }
  [[nodiscard]] const GpuFacts& Facts() const override { return facts_; }
  [[nodiscard]] std::vector<Kernel> Kernels() const override {
    return KernelsFor(capability_, Get(kL2Bytes));
  }
  [[nodiscard]] std::optional<double> BusyPercent() const override {
    return monitor_->BusyPercent(context_ != nullptr);
  }

  // The context lasts as long as the process.
  void Select() override {
    Call("cuDevicePrimaryCtxRetain", &context_, device_);
    Call("cuCtxSetCurrent", context_);
  }

  [[nodiscard]] std::string Compile(const Kernel& kernel) const override { return kernel.source; }

 private:
  template <typename... Arguments>
  void Call(const char* name, Arguments... arguments) const {
    runtime_.Check(library_.Call(name, arguments...), "use the GPU");
  }

  [[nodiscard]] int Get(Attribute attribute) const {
    int value = 0;
    Call("cuDeviceGetAttribute", &value, static_cast<int>(attribute), device_);
    return value;
  }

  [[nodiscard]] std::string Text(const char* getter) const {
    std::array<char, 256> text{};
    Call(getter, text.data(), static_cast<int>(text.size() - 1), device_);
    return text.data();
  }

  // That of the partition, under MIG.
  [[nodiscard]] std::string Uuid() const {
    std::array<unsigned char, 16> bytes{};
    Call("cuDeviceGetUuid_v2", bytes.data(), device_);
    std::string text;
    for (size_t i = 0; i < bytes.size(); ++i) {
      text += Format("{}{:02x}", i == 4 || i == 6 || i == 8 || i == 10 ? "-" : "", bytes[i]);
    }
    return text;
  }

  [[nodiscard]] std::string CudaVersion() const {
    int version = 0;
    Call("cuDriverGetVersion", &version);
    return Format("CUDA {}.{}", version / 1000, version % 1000 / 10);
  }

  SharedLibrary library_ = LoadDriver();
  Runtime runtime_{library_, false};
  int device_ = 0;
  int capability_ = 0;
  void* context_ = nullptr;
  std::optional<Monitor> monitor_;
  GpuFacts facts_;
};

}  // namespace
}  // namespace nvidia

std::unique_ptr<Gpu> OpenNvidiaGpu(int device) {
  return std::make_unique<nvidia::NvidiaGpu>(device);
}

}  // namespace ridge::roof

#include "roof/gpu.hpp"

#include <cstring>

#include "base/rocm_folder.hpp"
#include "base/text.hpp"
#include "roof/amd/card.hpp"
#include "roof/amd/hip_device.hpp"
#include "roof/amd/kernels.hpp"

namespace ridge::roof {
namespace amd {
namespace {

// The unversioned name comes only with the development packages.
SharedLibrary LoadRocmLibrary(std::string_view name) {
  std::vector<std::string> files;
  for (const std::string& folder : {(RocmFolder() / "lib/").string(), std::string()}) {
    for (const char* version : {"", ".7", ".6"}) {
      files.push_back(Format("{}lib{}.so{}", folder, name, version));
    }
  }
  return SharedLibrary(files);
}

SharedLibrary LoadHip() {
  try {
    return LoadRocmLibrary("amdhip64");
  } catch (const Error& error) {
    throw NoGpuError("{}", error.what());
  }
}

template <size_t kSize>
std::string TextOf(const std::array<char, kSize>& field) {
  return {field.data(), strnlen(field.data(), kSize)};
}

class Hiprtc {
 public:
  Hiprtc() {
    const SharedLibrary library = LoadRocmLibrary("hiprtc");
    library.Bind("hiprtcCreateProgram", create_);
    library.Bind("hiprtcDestroyProgram", destroy_);
    library.Bind("hiprtcCompileProgram", compile_);
    library.Bind("hiprtcGetCodeSize", code_.get_size);
    library.Bind("hiprtcGetCode", code_.get);
    library.Bind("hiprtcGetProgramLogSize", log_.get_size);
    library.Bind("hiprtcGetProgramLog", log_.get);
  }

  [[nodiscard]] std::string Compile(const std::string& source, std::string_view target) const {
    void* program = nullptr;
    if (create_(&program, source.c_str(), "roof.hip", 0, nullptr, nullptr) != 0) {
      throw Error("HIPRTC does not start");
    }
    const std::string target_option = Format("--offload-arch={}", target);
    std::array options = {target_option.c_str(), "-O3", "-std=c++17"};
    const bool compiled = compile_(program, options.size(), options.data()) == 0;
    std::string output = (compiled ? code_ : log_).Read(program);
    destroy_(&program);
    if (!compiled || output.empty())
      throw Error("HIPRTC cannot compile it: {}", FirstError(output));
    return output;
  }

 private:
  struct Output {
    int (*get_size)(void* program, size_t* size) = nullptr;
    int (*get)(void* program, char* bytes) = nullptr;

    [[nodiscard]] std::string Read(void* program) const {
      size_t size = 0;
      if (get_size(program, &size) != 0 || size == 0) return "";
      std::string bytes(size, '\0');
      return get(program, bytes.data()) == 0 ? bytes : "";
    }
  };

  static std::string FirstError(const std::string& log) {
    const std::string_view text = std::string_view(log).substr(0, log.find('\0'));
    for (const std::string_view line : Split(text, '\n')) {
      const size_t start = line.find("error");
      if (start != std::string_view::npos) return std::string(line.substr(start));
    }
    return "it gives no reason";
  }

  int (*create_)(void** program, const char* source, const char* name, int header_count,
                 const char** headers, const char** header_names) = nullptr;
  int (*destroy_)(void** program) = nullptr;
  int (*compile_)(void* program, int option_count, const char** options) = nullptr;
  Output code_;
  Output log_;
};

class AmdGpu : public Gpu {
 public:
  explicit AmdGpu(int ordinal)
      : ordinal_(ordinal),
        device_(Describe()),
        card_("/sys", device_.pci_domain, device_.pci_bus, device_.pci_device) {
    const std::string target = TextOf(device_.target);
    const std::string arch = target.substr(0, target.find(':'));
    facts_ = {.vendor = "amd",
              .product = TextOf(device_.name),
              .arch = arch,
              .uuid = TextOf(device_.uuid),  // Sixteen hexadecimal digits.
              .partition = card_.Partition(),
              .driver = std::string(Trim(Format("{} {}", card_.DriverVersion(), HipVersion()))),
              .compute_units = static_cast<uint32_t>(device_.compute_units),
              .clock_mhz = static_cast<uint32_t>(device_.clock_khz / 1000),
              .power_limit_w = card_.PowerLimitW(),
              .dram_peak = 1e-6 * MemoryTransfersPerCycle(arch) * device_.memory_clock_khz *
                           device_.memory_bus_bits / 8};
  }

  [[nodiscard]] const Runtime& Calls() const override { return runtime_; }
  [[nodiscard]] const GpuFacts& Facts() const override { return facts_; }
  [[nodiscard]] std::vector<Kernel> Kernels() const override { return KernelsFor(facts_.arch); }
  [[nodiscard]] std::optional<double> BusyPercent() const override { return card_.BusyPercent(); }

  void Select() override {
    compiler_.emplace();
    runtime_.Check(library_.Call("hipSetDevice", ordinal_), "use the GPU");
  }

  [[nodiscard]] std::string Compile(const Kernel& kernel) const override {
    return compiler_->Compile(kernel.source, TextOf(device_.target));
  }

 private:
  [[nodiscard]] HipDevice Describe() const {
    FindDevice(runtime_, ordinal_);
    HipDevice device{};
    runtime_.Check(library_.Call("hipGetDevicePropertiesR0600", &device, ordinal_),
                   "describe the GPU");
    return device;
  }

  [[nodiscard]] std::string HipVersion() const {
    int version = 0;
    runtime_.Check(library_.Call("hipRuntimeGetVersion", &version), "tell its version");
    return Format("HIP {}.{}.{}", version / 10'000'000, version / 100'000 % 100, version % 100'000);
  }

  SharedLibrary library_ = LoadHip();
  Runtime runtime_{library_, true};
  int ordinal_;
  HipDevice device_;
  Card card_;
  GpuFacts facts_;
  std::optional<Hiprtc> compiler_;
};

}  // namespace
}  // namespace amd

std::unique_ptr<Gpu> OpenAmdGpu(int device) { return std::make_unique<amd::AmdGpu>(device); }

}  // namespace ridge::roof

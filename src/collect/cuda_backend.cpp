#include "collect/cuda_backend.hpp"

#include <algorithm>
#include <cstdlib>

#include <dlfcn.h>

#include "base/error.hpp"
#include "base/subprocess.hpp"
#include "collect/plan_cache.hpp"
#include "filter/likeness.hpp"
#include "record/codec.hpp"

namespace ridge::collect {
namespace fs = std::filesystem;
namespace {

constexpr std::string_view kCollectorFile = "libridge_cuda.so";
constexpr std::string_view kPreloadFile = "libridge_preload.so";
// Raise it when the same groups would be planned differently.
constexpr int kPlannerVersion = 2;

// As built, and as installed.
fs::path FindCollectorFolder() {
  const fs::path own_folder = fs::read_symlink("/proc/self/exe").parent_path();
  for (const fs::path& prefix : {own_folder, own_folder.parent_path()}) {
    if (fs::exists(prefix / "lib/ridge" / kCollectorFile)) return prefix / "lib/ridge";
  }
  throw Error(
      "the CUDA collector is missing from {}; build Ridge where a CUDA toolkit (12.6 or later) is "
      "installed",
      (own_folder / "lib/ridge").string());
}

// Only for a forked copy: the library stays loaded.
class CollectorLibrary {
 public:
  explicit CollectorLibrary(const fs::path& folder)
      : handle_(dlopen((folder / kCollectorFile).c_str(), RTLD_NOW | RTLD_LOCAL)) {
    if (!handle_ || !dlsym(handle_, "RidgeProbe")) {
      throw Error("the CUDA collector does not load ({}); build Ridge again on this machine",
                  dlerror());
    }
  }

  std::string Probe(const fs::path& program, record::ProbeDepth depth) const {
    size_t size = 0;
    const char* reply = reinterpret_cast<decltype(&RidgeProbe)>(dlsym(handle_, "RidgeProbe"))(
        program.c_str(), depth, &size);
    return {reply, size};
  }

  [[nodiscard]] size_t CountRuns(const std::string& arch, const Counters& counters) const {
    std::vector<const char*> names;
    for (const std::string& counter : counters) names.push_back(counter.c_str());
    const int runs = reinterpret_cast<decltype(&RidgeCountRuns)>(dlsym(handle_, "RidgeCountRuns"))(
        arch.c_str(), names.data(), names.size());
    if (runs < 0)
      throw Error("CUPTI has no counters for {}; --no-counters still gives times", arch);
    return runs;
  }

 private:
  void* handle_;
};

std::string Prepended(const std::string& value, const char* variable) {
  const char* before = std::getenv(variable);
  return before && *before ? Format("{}:{}", value, before) : value;
}

}  // namespace

CudaBackend::CudaBackend(fs::path program, record::ProbeDepth depth)
    : folder_(FindCollectorFolder()), program_(std::move(program)) {
  machine_ = record::Decode<record::Probe>(RunInCopy(
      "looking for NVIDIA GPUs", [&] { return CollectorLibrary(folder_).Probe(program_, depth); }));
}

const record::Device& CudaBackend::DeviceToProfile(const std::vector<int32_t>& gpus) const {
  const std::vector<record::Device>& devices = machine_.devices;
  if (devices.empty()) {
    const char* visible = std::getenv("CUDA_VISIBLE_DEVICES");
    throw Error("there is no GPU to profile: {}{}. The program was not started; see ridge doctor",
                machine_.device_problem,
                visible ? Format(", with CUDA_VISIBLE_DEVICES='{}'", visible) : "");
  }
  if (machine_.vendor_library.empty()) throw Error("{}", machine_.library_problem);
  for (const int32_t gpu : gpus) {
    if (gpu >= std::ssize(devices)) {
      throw Error("there is no GPU {}; they are numbered 0 to {}", gpu, devices.size() - 1);
    }
  }
  return devices[gpus.empty() ? 0 : gpus.front()];
}

Planned CudaBackend::Plan(const std::string& arch, const std::vector<CounterGroup>& groups) const {
  if (machine_.vendor_library.empty()) throw Error("{}", machine_.library_problem);
  const auto plan = [&] {
    const CollectorLibrary library(folder_);
    library.Probe(program_, record::ProbeDepth::kLibrary);
    const std::string duration(kDurationCounter);
    return EncodePlanned(PlanPasses(
        groups, {.count_runs = [&](const auto& names) { return library.CountRuns(arch, names); },
                 .companions = {{duration, std::string(kSentinelCounter)},
                                {std::string(kPatchedSentinelCounter)}},
                 .lesser_companions = {{duration}}}));
  };
  return CachedPlan(folder_ / "cache",
                    Format("{} {} {}", kPlannerVersion, arch, machine_.vendor_library_version),
                    groups, [&] { return RunInCopy("planning the passes", plan); });
}

std::map<std::string, std::string> CudaBackend::Environment() const {
  std::map<std::string, std::string> variables = {
      {"CUDA_INJECTION64_PATH", folder_ / kCollectorFile},
      {"NVTX_INJECTION64_PATH", folder_ / kCollectorFile}};
  const fs::path preload = folder_ / kPreloadFile;
  // The loader's list has no way to quote these characters.
  if (fs::exists(preload) && preload.native().find_first_of(" :") == std::string::npos) {
    const char* preloaded = std::getenv("LD_PRELOAD");
    variables["LD_PRELOAD"] =
        Format("{}{}{}", preloaded ? preloaded : "", preloaded ? ":" : "", preload.string());
    // Or a program built with AddressSanitizer would refuse to start.
    variables["ASAN_OPTIONS"] = Prepended("verify_asan_link_order=0", "ASAN_OPTIONS");
  }
  return variables;
}

}  // namespace ridge::collect

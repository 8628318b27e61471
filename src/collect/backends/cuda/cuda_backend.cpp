#include "collect/backends/cuda/cuda_backend.hpp"

#include <dlfcn.h>

#include "base/error.hpp"
#include "base/subprocess.hpp"
#include "collect/plan/plan_cache.hpp"
#include "record/codec.hpp"
#include "select/likeness.hpp"

namespace ridge::collect {
namespace fs = std::filesystem;
namespace {

constexpr std::string_view kCollectorFile = "libridge_cuda.so";
// Raise it when the same groups would be planned differently.
constexpr int kPlannerVersion = 4;

fs::path FindCollectorFolder() {
  fs::path folder = CollectorFolder(kCollectorFile);
  if (!folder.empty()) return folder;
  throw Error(
      "the CUDA collector is missing from {}; build Ridge where a CUDA toolkit (12.6 or later) is "
      "installed",
      (fs::read_symlink("/proc/self/exe").parent_path() / "lib/ridge").string());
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
    const char* reply = Find<decltype(RidgeProbe)>("RidgeProbe")(program.c_str(), depth, &size);
    return {reply, size};
  }

  [[nodiscard]] std::string FitTimerPass(const std::string& arch, const std::string& pass) const {
    size_t size = pass.size();
    const char* reply =
        Find<decltype(RidgeFitTimerPass)>("RidgeFitTimerPass")(arch.c_str(), pass.data(), &size);
    return {reply, size};
  }

  void RunTimer(const fs::path& session) const {
    Find<decltype(RidgeRunTimer)>("RidgeRunTimer")(session.c_str());
  }

  [[nodiscard]] size_t CountRuns(const std::string& arch, const Counters& counters) const {
    std::vector<const char*> names;
    for (const std::string& counter : counters) names.push_back(counter.c_str());
    const int runs =
        Find<decltype(RidgeCountRuns)>("RidgeCountRuns")(arch.c_str(), names.data(), names.size());
    if (runs < 0)
      throw Error(
          "this CUPTI has no counters for {}; use a later CUDA's, or --no-counters for times alone",
          arch);
    return runs;
  }

 private:
  template <typename Function>
  Function* Find(const char* name) const {
    return reinterpret_cast<Function*>(dlsym(handle_, name));
  }

  void* handle_;
};

}  // namespace

CudaBackend::CudaBackend(fs::path program, record::ProbeDepth depth)
    : folder_(FindCollectorFolder()), program_(std::move(program)) {
  machine_ = record::Decode<record::Probe>(RunInCopy(
      "looking for NVIDIA GPUs", [&] { return CollectorLibrary(folder_).Probe(program_, depth); }));
}

Planned CudaBackend::Plan(const Catalog& /*catalog*/, const record::Device& device,
                          const std::vector<CounterGroup>& groups) const {
  const std::string& arch = device.arch;
  if (machine_.vendor_library.empty()) throw Error("{}", machine_.library_problem);
  const auto plan = [&] {
    const CollectorLibrary library(folder_);
    library.Probe(program_, record::ProbeDepth::kLibrary);
    const std::string duration(kDurationCounter);
    return EncodePlanned(PlanPasses(
        groups, {.count_runs = [&](const auto& names) { return library.CountRuns(arch, names); },
                 .companions = {{duration, std::string(kSentinelCounter)},
                                {std::string(kPatchedSentinelCounter)}},
                 .lesser_companions = {{duration}},
                 .sole_companion = std::string(kPatchedSentinelCounter)}));
  };
  uint32_t version = machine_.vendor_library_version;
  if (version == 0) {
    const std::string probe = RunInCopy("asking CUPTI for its version without a driver", [&] {
      return CollectorLibrary(folder_).Probe(program_, record::ProbeDepth::kLibrary);
    });
    version = record::Decode<record::Probe>(probe).vendor_library_version;
  }
  return CachedPlan(folder_ / "cache", Format("{} {} {}", kPlannerVersion, arch, version), groups,
                    [&] { return RunInCopy("planning the passes", plan); });
}

std::vector<record::TimerPass> CudaBackend::FitTimerPasses(
    const record::Device& device, const std::vector<record::TimerPass>& passes) const {
  std::vector<record::TimerPass> fitted;
  fitted.reserve(passes.size());
  for (const record::TimerPass& pass : passes) {
    fitted.push_back(
        record::Decode<record::TimerPass>(RunInCopy("planning the timer's passes", [&] {
          const CollectorLibrary library(folder_);
          library.Probe(program_, record::ProbeDepth::kLibrary);
          return library.FitTimerPass(device.arch, record::Encode(pass));
        })));
  }
  return fitted;
}

void CudaBackend::Inject(Injection& injection) const {
  InjectCudaGuest(injection);
  injection.run_timer = [folder = folder_](const fs::path& session) {
    CollectorLibrary(folder).RunTimer(session);
  };
}

void InjectCudaGuest(Injection& injection) {
  const fs::path folder = CollectorFolder(kCollectorFile);
  if (folder.empty()) return;
  for (const char* variable : {"CUDA_INJECTION64_PATH", "NVTX_INJECTION64_PATH"}) {
    injection.variables[variable] = folder / kCollectorFile;
  }
}

bool HasCudaDriver() {
  return !RunInCopy("looking for NVIDIA GPUs", []() -> std::string {
            return dlopen("libcuda.so.1", RTLD_LAZY | RTLD_LOCAL) ? "found" : "";
          }).empty();
}

}  // namespace ridge::collect

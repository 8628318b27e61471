// The collector's answers to the launcher. See record/probe.hpp.

#include "record/probe.hpp"

#include <optional>
#include <string>

#include "base/error.hpp"
#include "cuda/api/api.hpp"
#include "cuda/api/device_facts.hpp"
#include "cuda/counters/metric_host.hpp"
#include "cuda/counters/range_profiler.hpp"
#include "cuda/timer/fitted_pass.hpp"
#include "record/codec.hpp"
#include "select/likeness.hpp"

namespace ridge::collector::cuda {
namespace {

struct Machine {
  std::optional<Driver> driver;
  std::optional<Cupti> cupti;
  record::Probe probe;
  std::string reply;
};

Machine& TheMachine() {
  static Machine machine;
  return machine;
}

// Returns its version, or 0.
int FindDriver(Machine& machine) {
  int version = 0;
  try {
    machine.driver.emplace(Driver::Load()).cuDriverGetVersion(&version);
  } catch (const Error& error) {
    machine.probe.device_problem = error.what();
  }
  return version;
}

void FindDevices(Machine& machine) {
  if (!machine.driver || !machine.probe.devices.empty()) return;
  const Driver& driver = *machine.driver;
  try {
    driver.Check(driver.cuInit(0), "find a GPU");
    int count = 0;
    driver.Check(driver.cuDeviceGetCount(&count), "find a GPU");
    if (count == 0) throw Error("the NVIDIA driver sees no GPU");
    for (CUdevice device = 0; device < count; ++device) {
      machine.probe.devices.push_back(DescribeDevice(driver, device));
    }
  } catch (const Error& error) {
    machine.probe.device_problem = error.what();
  }
}

void FindCupti(Machine& machine, const char* program, int driver_version) {
  try {
    const Cupti& cupti =
        machine.cupti.emplace(Cupti::Load(Cupti::Candidates(program, driver_version)));
    machine.probe.vendor_library = cupti.path;
    machine.probe.has_timer = cupti.has_timer;
  } catch (const Error& error) {
    machine.probe.library_problem = error.what();
  }
}

std::string CounterProblem(const Driver& driver, const Cupti& cupti, CUdevice device) {
  try {
    CUcontext context = nullptr;
    driver.Check(driver.cuDevicePrimaryCtxRetain(&context, device), "use the GPU");
    const record::Plan plan{.passes = {{.counters = {std::string(kSentinelCounter)}}}};
    MetricHost host(cupti, ChipOf(cupti, device), plan);
    RangeProfiler profiler({driver, cupti, context, [&]() -> MetricHost& { return host; }, [] {}});
    profiler.Open(1);
    profiler.Close();
    return "";
  } catch (const Error& error) {
    return error.what();
  }
}

std::string ChipToPlanFor(Machine& machine, std::string_view arch) {
  if (!TypicalChipOf(arch).empty()) return std::string(TypicalChipOf(arch));
  FindDevices(machine);
  for (const record::Device& device : machine.probe.devices) {
    if (device.arch == arch) return ChipOf(*machine.cupti, device.id);
  }
  throw Error("unknown architecture");
}

}  // namespace
}  // namespace ridge::collector::cuda

const char* RidgeProbe(const char* program, ridge::record::ProbeDepth depth, size_t* size) {
  using namespace ridge::collector::cuda;
  using ridge::record::ProbeDepth;
  Machine& machine = TheMachine() = Machine();
  FindCupti(machine, program, FindDriver(machine));
  // CUPTI 13.2 crashes on this without a driver, so then only planning asks for it.
  if (machine.cupti && (machine.driver || depth == ProbeDepth::kLibrary)) {
    machine.cupti->cuptiGetVersion(&machine.probe.vendor_library_version);
  }
  if (depth >= ProbeDepth::kDevices) FindDevices(machine);
  if (depth == ProbeDepth::kCounters && machine.cupti) {
    for (const ridge::record::Device& device : machine.probe.devices) {
      machine.probe.counter_problems.push_back(
          CounterProblem(*machine.driver, *machine.cupti, device.id));
    }
  }
  machine.reply = ridge::record::Encode(machine.probe);
  *size = machine.reply.size();
  return machine.reply.data();
}

int RidgeCountRuns(const char* arch, const char* const* counters, size_t count) {
  using namespace ridge::collector::cuda;
  Machine& machine = TheMachine();
  if (!machine.cupti) return -1;
  try {
    const CounterList list{*machine.cupti, ChipToPlanFor(machine, arch)};
    return static_cast<int>(list.CountRuns({counters, counters + count}));
  } catch (const ridge::Error&) {
    return -1;
  }
}

const char* RidgeFitTimerPass(const char* arch, const char* pass, size_t* size) {
  using namespace ridge::collector::cuda;
  namespace record = ridge::record;
  Machine& machine = TheMachine();
  try {
    if (!machine.cupti || !machine.cupti->has_timer) throw ridge::Error("there is no timer");
    const CounterList list{*machine.cupti, ChipToPlanFor(machine, arch),
                           CUPTI_PROFILER_TYPE_PM_SAMPLING};
    machine.reply = record::Encode(FitPass(list, record::Decode<record::TimerPass>({pass, *size})));
  } catch (const ridge::Error&) {
    machine.reply.clear();
  }
  *size = machine.reply.size();
  return machine.reply.data();
}

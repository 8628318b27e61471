// The NVIDIA catalog against NVIDIA's own knowledge of each chip. None of this needs a GPU.
#include <set>

#include <cuda_occupancy.h>
#include <dlfcn.h>
#include <gmock/gmock.h>

#include "base/error.hpp"
#include "catalog/report.hpp"
#include "metrics/counter_needs.hpp"
#include "metrics/formula_names.hpp"
#include "metrics/layout.hpp"
#include "record/probe.hpp"
#include "support/paths.hpp"

namespace ridge {
namespace {

struct Chip {
  std::string arch;
  int major, minor;
  int summary_passes;  // Every pass slows a step of the user's program.
};

void PrintTo(const Chip& chip, std::ostream* out) { *out << chip.arch; }

// The collector's way into CUPTI's host API, which the planner uses too.
decltype(&RidgeCountRuns) LoadPassCounter() {
  void* collector = dlopen(test::BuildPath("lib/ridge/libridge_cuda.so").c_str(), RTLD_NOW);
  if (!collector) throw Error("cannot load the CUDA collector: {}", dlerror());
  size_t size = 0;
  reinterpret_cast<decltype(&RidgeProbe)>(dlsym(collector, "RidgeProbe"))(
      "", record::ProbeDepth::kLibrary, &size);
  return reinterpret_cast<decltype(&RidgeCountRuns)>(dlsym(collector, "RidgeCountRuns"));
}

class NvidiaCatalog : public testing::TestWithParam<Chip> {
 protected:
  // The passes that the counters need together; 0 if the chip lacks one of them.
  static int Passes(const std::vector<std::string>& counters) {
    static const auto kCountPasses = LoadPassCounter();
    std::vector<const char*> names(counters.size());
    std::ranges::transform(counters, names.begin(), [](const auto& name) { return name.c_str(); });
    return kCountPasses(GetParam().arch.c_str(), names.data(), names.size());
  }

  [[nodiscard]] bool Lacks(const std::string& metric) const {
    if (metric == "launch.clusters" || metric == "l2.sectors.from_partition")
      return GetParam().arch == "sm_110";
    return std::ranges::count(lineage_, "integrated") > 0 &&
           (metric.starts_with("dram.channel.") || metric == "clock.memory");
  }

  const Catalog& catalog_ = test::BuiltInCatalog();
  Device device_ = catalog_.DeviceOfArch(GetParam().arch);
  Lineage lineage_ = catalog_.LineageOf(device_);
  std::vector<CounterNeed> needs_ = CounterNeeds(catalog_, device_, {});
};

TEST_P(NvidiaCatalog, HasAFormulaOfRealCountersInEveryRow) {
  std::set<std::string> metrics;
  std::set<std::string> counters;
  for (const TableLayout& table : MakeLayout(catalog_, lineage_, {}).tables) {
    for (const Entry& entry : table.entries) {
      const Formula* formula = FindDefinition(catalog_, lineage_, entry.name);
      ASSERT_TRUE(formula) << entry.name;
      const FormulaNames names = NamesUsedBy(*formula, catalog_, lineage_, Alternatives::kAll);
      EXPECT_NE(names.is_on_this_chip, Lacks(entry.name)) << entry.name;
      metrics.insert(entry.name);
      counters.insert(names.counters.begin(), names.counters.end());
    }
  }
  EXPECT_GE(metrics.size(), 200);
  // ncu works these out itself.
  std::erase_if(counters, [](const std::string& name) {
    return name.starts_with("launch__") || name.starts_with("source__");
  });
  for (const std::string& counter : counters) EXPECT_GT(Passes({counter}), 0) << counter;
  EXPECT_EQ(Passes({"sm__no_such_counter.sum"}), 0);
}

TEST_P(NvidiaCatalog, CollectsNothingThatNeedsTwoPasses) {
  std::set<std::vector<std::string>> groups;
  for (const CounterNeed& need : needs_) {
    if (need.same_pass) groups.insert(need.counters);
    for (const std::string& counter : need.counters) groups.insert({counter});
  }
  ASSERT_GT(groups.size(), 100);
  for (const auto& group : groups) EXPECT_EQ(Passes(group), 1) << testing::PrintToString(group);
}

TEST_P(NvidiaCatalog, GivesTheSummaryInFewPasses) {
  std::set<std::string> counters{"gpu__time_duration.sum", "smsp__inst_executed.sum"};
  for (const CounterNeed& need : needs_) {
    if (need.for_summary) counters.insert(need.counters.begin(), need.counters.end());
  }
  EXPECT_EQ(Passes({counters.begin(), counters.end()}), GetParam().summary_passes);
}

// What the CUDA toolkit's calculator says, given the sizes that a driver would report.
int BlocksByCalculator(const Chip& chip, const Device& device, const LaunchShape& shape) {
  const auto fact = [&](std::string_view name) { return static_cast<int>(*device.Fact(name)); };
  cudaOccDeviceProp properties;
  properties.computeMajor = chip.major;
  properties.computeMinor = chip.minor;
  properties.numSms = 1;
  properties.warpSize = 32;
  properties.maxThreadsPerBlock = 1024;
  properties.maxThreadsPerMultiprocessor = 32 * fact("max_waves_per_cu");
  properties.regsPerBlock = properties.regsPerMultiprocessor = fact("registers_per_cu");
  properties.sharedMemPerBlock = 49'152;
  properties.sharedMemPerMultiprocessor = fact("lds_per_cu");
  properties.reservedSharedMemPerBlock = fact("lds_reserved_per_workgroup");
  cudaOccFuncAttributes kernel;
  kernel.maxThreadsPerBlock = 1024;
  kernel.numRegs = static_cast<int>(shape.vgprs);
  const cudaOccDeviceState state;
  cudaOccResult result{};
  EXPECT_EQ(cudaOccMaxActiveBlocksPerMultiprocessor(&result, &properties, &kernel, &state,
                                                    static_cast<int>(shape.workgroup_size),
                                                    static_cast<size_t>(shape.lds_bytes)),
            CUDA_OCC_SUCCESS);
  return result.activeBlocksPerMultiprocessor;
}

TEST_P(NvidiaCatalog, FitsAsManyBlocksAsTheToolkitsCalculator) {
  for (const double threads : {32, 96, 200, 384}) {
    for (const double registers : {16, 41, 80, 168}) {
      for (const double shared : {0, 3'300, 45'700}) {
        const LaunchShape shape{.grid_size = threads,
                                .workgroup_size = threads,
                                .lds_bytes = shared,
                                .vgprs = registers};
        EXPECT_EQ(test::Launched(GetParam().arch, shape)["occupancy.workgroups_per_cu"],
                  BlocksByCalculator(GetParam(), device_, shape))
            << threads << " threads, " << registers << " registers, " << shared << " bytes";
      }
    }
  }
}

INSTANTIATE_TEST_SUITE_P(Chips, NvidiaCatalog,
                         testing::ValuesIn(std::vector<Chip>{{"sm_80", 8, 0, 3},
                                                             {"sm_86", 8, 6, 2},
                                                             {"sm_87", 8, 7, 3},
                                                             {"sm_89", 8, 9, 2},
                                                             {"sm_90", 9, 0, 2},
                                                             {"sm_100", 10, 0, 2},
                                                             {"sm_103", 10, 3, 2},
                                                             {"sm_110", 11, 0, 2},
                                                             {"sm_120", 12, 0, 2},
                                                             {"sm_121", 12, 1, 3}}),
                         [](const auto& each) { return each.param.arch; });

}  // namespace
}  // namespace ridge

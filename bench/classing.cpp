// Times the classing of large profiles against its targets, in CPU time.

#include <cstdio>
#include <ctime>

#include "select/likeness.hpp"
#include "store/workload/launch_classes.hpp"

namespace ridge {
namespace {

// A loop whose first turns are counted. Every third kernel has new arguments at every launch, and
// every third another has two sizes.
Workload Loop(uint32_t kernels, uint32_t turns) {
  Workload workload;
  workload.kernels.resize(kernels);
  workload.passes.resize(23, {.counters = {{std::string(kSentinelCounter)}}});
  for (uint32_t i = 0; i < kernels * turns; ++i) {
    const uint32_t kernel = i % kernels;
    const uint32_t turn = i / kernels;
    const uint32_t size = kernel % 3 == 1 ? 1 + turn % 2 : 1;
    const int64_t start_ns = int64_t{i} * 100'000;
    const uint32_t duration_ns = 20'000 * size + i % 997;
    workload.dispatches.push_back({.start_ns = start_ns,
                                   .end_ns = start_ns + duration_ns,
                                   .duration_ns = static_cast<double>(duration_ns),
                                   .arguments_hash = kernel % 3 == 0 ? i : size,
                                   .kernel = kernel});
    if (turn >= 2 * workload.passes.size()) continue;
    workload.passes[turn / 2].dispatches.push_back(i);
    workload.passes[turn / 2].counters[0].values.push_back(1000 * size);
  }
  return workload;
}

bool Time(uint32_t kernels, uint32_t turns, double target_s) {
  Workload workload = Loop(kernels, turns);
  const std::clock_t start = std::clock();
  AssignLaunchClasses(workload);
  const double time_s = static_cast<double>(std::clock() - start) / CLOCKS_PER_SEC;
  std::printf("%7u kernels, %8zu launches: %.3f s, target %.2f s\n", kernels,
              workload.dispatches.size(), time_s, target_s);
  return time_s <= target_s;
}

}  // namespace
}  // namespace ridge

int main() {
  const bool is_long_met = ridge::Time(350, 10'000, 0.25);
  const bool is_wide_met = ridge::Time(200'000, 1, 0.5);
  return is_long_met && is_wide_met ? 0 : 1;
}

#include "store/timer/lenders.hpp"

#include <algorithm>
#include <functional>

#include "store/workload/rearrange.hpp"

namespace ridge::timer {

std::vector<DispatchIndex> ExamplesOfClasses(const Workload& workload) {
  std::vector<DispatchIndex> examples(workload.class_count, kNoDispatch);
  std::vector<double> times_ns(workload.class_count);
  for (DispatchIndex i = 0; i < workload.dispatches.size(); ++i) {
    const Dispatch& dispatch = workload.dispatches[i];
    if (!(dispatch.duration_ns > 0)) continue;
    examples[dispatch.launch_class] = i;
    times_ns[dispatch.launch_class] += dispatch.duration_ns;
  }
  std::erase(examples, kNoDispatch);
  std::ranges::stable_sort(examples, std::greater(), [&](DispatchIndex example) {
    return times_ns[workload.dispatches[example].launch_class];
  });
  return examples;
}

}  // namespace ridge::timer

#include "store/workload/faults.hpp"

#include <algorithm>
#include <cmath>
#include <set>

namespace ridge {
namespace {

std::string FaultOf(const Dispatch& dispatch, const Workload& workload) {
  if (dispatch.kernel >= workload.kernels.size() || dispatch.shape >= workload.shapes.size() ||
      dispatch.ranges >= workload.range_stacks.size()) {
    return "a dispatch refers to nothing";
  }
  if (workload.class_count > 0 && dispatch.launch_class >= workload.class_count)
    return "a dispatch has no class";
  if (dispatch.duration_ns <= 0 || std::isinf(dispatch.duration_ns))
    return "a duration is impossible";
  return dispatch.end_ns < dispatch.start_ns ? "a dispatch ends before it starts" : "";
}

std::string FaultOf(const Pass& pass, const Workload& workload) {
  std::vector<DispatchIndex> dispatches = pass.dispatches;
  std::ranges::sort(dispatches);
  if (std::ranges::adjacent_find(dispatches) != dispatches.end())
    return "a pass has a dispatch twice";
  if (!dispatches.empty() && dispatches.back() >= workload.dispatches.size())
    return "a pass refers to nothing";
  if (!pass.duration_ns.empty() && pass.duration_ns.size() != dispatches.size())
    return "a pass has too few or many durations";
  std::set<std::string> names;
  for (const CounterColumn& column : pass.counters) {
    if (!names.insert(column.name).second) return "a pass has a counter twice";
    if (column.values.size() != dispatches.size()) return "a counter has too few or many values";
  }
  return "";
}

}  // namespace

std::string FirstFault(const Workload& workload) {
  if (workload.devices.empty() || workload.dispatches.empty())
    return "there is no device or no dispatch";
  constexpr size_t kMostEmptyClasses = size_t{1} << 20;
  if (workload.class_count > workload.dispatches.size() + kMostEmptyClasses)
    return "there are too many classes";
  for (const PcSamples& samples : workload.pc_samples) {
    if (samples.dispatch >= workload.dispatches.size() ||
        samples.site >= workload.sample_sites.size()) {
      return "samples refer to nothing";
    }
  }
  for (const Dispatch& dispatch : workload.dispatches) {
    if (std::string fault = FaultOf(dispatch, workload); !fault.empty()) return fault;
  }
  for (const Pass& pass : workload.passes) {
    if (std::string fault = FaultOf(pass, workload); !fault.empty()) return fault;
  }
  return "";
}

}  // namespace ridge

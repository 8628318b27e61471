#include "support/workload_faults.hpp"

#include <cmath>
#include <set>

namespace ridge::test {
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
  const std::set<DispatchIndex> dispatches(pass.dispatches.begin(), pass.dispatches.end());
  if (dispatches.size() != pass.dispatches.size()) return "a pass has a dispatch twice";
  if (!dispatches.empty() && *dispatches.rbegin() >= workload.dispatches.size())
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
  for (const Dispatch& dispatch : workload.dispatches) {
    if (std::string fault = FaultOf(dispatch, workload); !fault.empty()) return fault;
  }
  for (const Pass& pass : workload.passes) {
    if (std::string fault = FaultOf(pass, workload); !fault.empty()) return fault;
  }
  return "";
}

}  // namespace ridge::test

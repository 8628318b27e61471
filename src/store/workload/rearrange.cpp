#include "store/workload/rearrange.hpp"

#include <algorithm>
#include <numeric>
#include <optional>

#include "store/workload/code_objects.hpp"
#include "store/workload/interner.hpp"
#include "store/workload/launch_classes.hpp"
#include "store/workload/pc_samples.hpp"

namespace ridge {
namespace {

template <typename T>
void Append(std::vector<T>& to, std::vector<T> from) {
  to.insert(to.end(), std::make_move_iterator(from.begin()), std::make_move_iterator(from.end()));
}

template <typename T>
void KeepRows(std::vector<T>& values, const std::vector<size_t>& rows) {
  if (values.empty()) return;
  for (size_t i = 0; i < rows.size(); ++i) values[i] = values[rows[i]];
  values.resize(rows.size());
}

void AppendPass(std::vector<Pass>& passes, Pass pass) {
  const auto same = std::ranges::find_if(passes, [&](const Pass& other) {
    return other.name == pass.name && other.duration_ns.empty() == pass.duration_ns.empty() &&
           std::ranges::equal(other.counters, pass.counters, {}, &CounterColumn::name,
                              &CounterColumn::name);
  });
  if (same == passes.end()) {
    passes.push_back(std::move(pass));
    return;
  }
  Append(same->dispatches, std::move(pass.dispatches));
  Append(same->duration_ns, std::move(pass.duration_ns));
  for (size_t i = 0; i < pass.counters.size(); ++i) {
    Append(same->counters[i].values, std::move(pass.counters[i].values));
  }
}

}  // namespace

void RenumberPass(Pass& pass, std::span<const DispatchIndex> new_index) {
  std::vector<size_t> rows;
  for (size_t row = 0; row < pass.dispatches.size(); ++row) {
    pass.dispatches[row] = new_index[pass.dispatches[row]];
    if (pass.dispatches[row] != kNoDispatch) rows.push_back(row);
  }
  if (rows.size() == pass.dispatches.size()) return;
  KeepRows(pass.dispatches, rows);
  KeepRows(pass.duration_ns, rows);
  for (CounterColumn& counter : pass.counters) KeepRows(counter.values, rows);
}

void KeepDispatches(Workload& workload, std::span<const DispatchIndex> kept) {
  if (kept.size() == workload.dispatches.size() && std::ranges::is_sorted(kept)) return;
  std::vector<DispatchIndex> new_index(workload.dispatches.size(), kNoDispatch);
  std::vector<Dispatch> dispatches;
  dispatches.reserve(kept.size());
  for (const DispatchIndex index : kept) {
    new_index[index] = static_cast<DispatchIndex>(dispatches.size());
    dispatches.push_back(workload.dispatches[index]);
  }
  workload.dispatches = std::move(dispatches);
  for (Pass& pass : workload.passes) RenumberPass(pass, new_index);
  for (PcSamples& samples : workload.pc_samples) samples.dispatch = new_index[samples.dispatch];
  std::erase_if(workload.pc_samples,
                [](const PcSamples& samples) { return samples.dispatch == kNoDispatch; });
}

void DropUnusedKernels(Workload& workload) {
  std::vector<std::optional<KernelIndex>> new_index(workload.kernels.size());
  std::vector<Kernel> used;
  for (Dispatch& dispatch : workload.dispatches) {
    std::optional<KernelIndex>& index = new_index[dispatch.kernel];
    if (!index) {
      index = static_cast<KernelIndex>(used.size());
      used.push_back(std::move(workload.kernels[dispatch.kernel]));
    }
    dispatch.kernel = *index;
  }
  workload.kernels = std::move(used);
}

void AppendProcess(Workload& workload, Interner& interner, Workload process) {
  if (workload.class_count > 0 && process.class_count == 0) AssignLaunchClasses(process);
  if (workload.class_count == 0 && process.class_count > 0) AssignLaunchClasses(workload);
  const auto first_dispatch = static_cast<DispatchIndex>(workload.dispatches.size());
  const auto stack_offset = static_cast<uint32_t>(workload.range_stacks.size() - 1);
  for (Dispatch dispatch : process.dispatches) {
    dispatch.kernel = interner.Kernel(process.kernels[dispatch.kernel].name);
    dispatch.shape = interner.Shape(process.shapes[dispatch.shape]);
    dispatch.launch_class += workload.class_count;
    if (dispatch.ranges != 0) dispatch.ranges += stack_offset;
    workload.dispatches.push_back(dispatch);
  }
  process.range_stacks.erase(process.range_stacks.begin());
  Append(workload.range_stacks, std::move(process.range_stacks));
  for (Pass& pass : process.passes) {
    for (DispatchIndex& index : pass.dispatches) index += first_dispatch;
    AppendPass(workload.passes, std::move(pass));
  }
  std::vector<DispatchIndex> appended(process.dispatches.size());
  std::iota(appended.begin(), appended.end(), first_dispatch);
  AdoptPcSamples(workload, process, appended);
  for (CodeObject& object : process.code_objects) AddCodeObject(workload, std::move(object));
  for (Device& device : process.devices) {
    if (std::ranges::count(workload.devices, device.id, &Device::id) == 0)
      workload.devices.push_back(std::move(device));
  }
  Append(workload.notes, std::move(process.notes));
  workload.class_count += process.class_count;
}

}  // namespace ridge

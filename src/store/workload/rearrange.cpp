#include "store/workload/rearrange.hpp"

#include <algorithm>
#include <optional>

#include "base/reorder.hpp"
#include "store/workload/interner.hpp"
#include "store/workload/launch_classes.hpp"

namespace ridge {
namespace {

template <typename T>
void KeepRows(std::vector<T>& values, const std::vector<size_t>& rows) {
  if (values.empty()) return;
  for (size_t i = 0; i < rows.size(); ++i) values[i] = values[rows[i]];
  values.resize(rows.size());
}

// Where each entry of one table goes in another, found when it is first used.
template <typename Add>
uint32_t PlaceOf(std::vector<std::optional<uint32_t>>& places, uint32_t index, Add add) {
  if (!places[index]) places[index] = add();
  return *places[index];
}

}  // namespace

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

void RenumberPass(Pass& pass, std::span<const DispatchIndex> new_index) {
  for (DispatchIndex& index : pass.dispatches) index = new_index[index];
  DropRowsWithoutDispatch(pass);
}

void DropRowsWithoutDispatch(Pass& pass) {
  std::vector<size_t> rows;
  for (size_t row = 0; row < pass.dispatches.size(); ++row) {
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
  for (DispatchIndex i = 0; i < kept.size(); ++i) new_index[kept[i]] = i;
  std::vector<DispatchIndex> order(kept.begin(), kept.end());
  for (DispatchIndex i = 0; i < new_index.size(); ++i) {
    if (new_index[i] == kNoDispatch) order.push_back(i);
  }
  Reorder(workload.dispatches, order);
  workload.dispatches.resize(kept.size());
  for (Pass& pass : workload.passes) RenumberPass(pass, new_index);
  for (PcSamples& samples : workload.pc_samples) samples.dispatch = new_index[samples.dispatch];
  std::erase_if(workload.pc_samples,
                [](const PcSamples& samples) { return samples.dispatch == kNoDispatch; });
}

void DropUnusedKernels(Workload& workload) {
  std::vector<std::optional<KernelIndex>> new_index(workload.kernels.size());
  std::vector<Kernel> used;
  for (Dispatch& dispatch : workload.dispatches) {
    dispatch.kernel = PlaceOf(new_index, dispatch.kernel, [&] {
      used.push_back(std::move(workload.kernels[dispatch.kernel]));
      return used.size() - 1;
    });
  }
  workload.kernels = std::move(used);
}

void AddCodeObject(Workload& workload, CodeObject object) {
  std::vector<CodeObject>& objects = workload.code_objects;
  auto known = std::ranges::lower_bound(objects, object.id, {}, &CodeObject::id);
  if (known == objects.end() || known->id != object.id) {
    known = objects.insert(known, {.id = object.id, .file = std::move(object.file)});
  }
  for (std::string& symbol : object.symbols) {
    const auto place = std::ranges::lower_bound(known->symbols, symbol);
    if (place == known->symbols.end() || *place != symbol) {
      known->symbols.insert(place, std::move(symbol));
    }
  }
}

void AddDevices(Workload& workload, std::vector<Device> devices) {
  for (Device& device : devices) {
    if (std::ranges::count(workload.devices, device.id, &Device::id) == 0)
      workload.devices.push_back(std::move(device));
  }
}

void AppendProcess(Workload& workload, Interner& interner, Workload process) {
  if (workload.class_count > 0 && process.class_count == 0) AssignLaunchClasses(process);
  if (workload.class_count == 0 && process.class_count > 0) AssignLaunchClasses(workload);
  const auto first_dispatch = static_cast<DispatchIndex>(workload.dispatches.size());
  const auto stack_offset = static_cast<uint32_t>(workload.range_stacks.size() - 1);
  std::vector<std::optional<uint32_t>> kernels(process.kernels.size());
  std::vector<std::optional<uint32_t>> shapes(process.shapes.size());
  for (Dispatch& dispatch : process.dispatches) {
    dispatch.kernel = PlaceOf(kernels, dispatch.kernel, [&] {
      return interner.Kernel(process.kernels[dispatch.kernel].name);
    });
    dispatch.shape = PlaceOf(shapes, dispatch.shape,
                             [&] { return interner.Shape(process.shapes[dispatch.shape]); });
    dispatch.launch_class += workload.class_count;
    if (dispatch.ranges != 0) dispatch.ranges += stack_offset;
  }
  Append(workload.dispatches, std::move(process.dispatches));
  process.range_stacks.erase(process.range_stacks.begin());
  Append(workload.range_stacks, std::move(process.range_stacks));
  for (Pass& pass : process.passes) {
    for (DispatchIndex& index : pass.dispatches) index += first_dispatch;
    AppendPass(workload.passes, std::move(pass));
  }
  for (PcSamples& samples : process.pc_samples) {
    samples.dispatch += first_dispatch;
    samples.site += workload.sample_sites.size();
  }
  Append(workload.pc_samples, std::move(process.pc_samples));
  Append(workload.sample_sites, std::move(process.sample_sites));
  for (CodeObject& object : process.code_objects) AddCodeObject(workload, std::move(object));
  AddDevices(workload, std::move(process.devices));
  Append(workload.notes, std::move(process.notes));
  workload.class_count += process.class_count;
}

}  // namespace ridge

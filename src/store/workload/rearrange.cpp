#include "store/workload/rearrange.hpp"

#include <algorithm>
#include <numeric>
#include <utility>

#include "base/reorder.hpp"
#include "store/workload/interner.hpp"
#include "store/workload/launch_classes.hpp"
#include "store/workload/only_totals.hpp"

namespace ridge {
namespace {

template <typename T>
void KeepRows(std::vector<T>& values, const std::vector<size_t>& rows) {
  if (values.empty()) return;
  for (size_t i = 0; i < rows.size(); ++i) values[i] = values[rows[i]];
  values.resize(rows.size());
}

// The pass continues the one with the same name and counters, if there is one.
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

// As RenumberPass does. Returns how many samples went.
uint64_t RenumberSamples(std::vector<PcSamples>& all, std::span<const DispatchIndex> new_index) {
  uint64_t dropped = 0;
  for (PcSamples& samples : all) {
    samples.dispatch = new_index[samples.dispatch];
    if (samples.dispatch == kNoDispatch) dropped += samples.count;
  }
  std::erase_if(all, [](const PcSamples& samples) { return samples.dispatch == kNoDispatch; });
  return dropped;
}

}  // namespace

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
  RenumberSamples(workload.pc_samples, new_index);
}

void DropUnusedKernels(Workload& workload) {
  Renumbering new_index;
  std::vector<Kernel> used;
  for (Dispatch& dispatch : workload.dispatches) {
    dispatch.kernel = new_index.Of(dispatch.kernel, [&] {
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

uint32_t AddRangeStacks(Workload& workload, const Workload& other) {
  auto& stacks = workload.range_stacks;
  stacks.insert(stacks.end(), other.range_stacks.begin() + 1, other.range_stacks.end());
  return stacks.size() - other.range_stacks.size();
}

uint64_t AttachRun(Workload& base, Workload& run, std::span<const DispatchIndex> match) {
  for (Pass& pass : std::exchange(run.passes, {})) {
    RenumberPass(pass, match);
    AppendPass(base.passes, std::move(pass));
  }
  const uint64_t dropped = RenumberSamples(run.pc_samples, match);
  for (PcSamples& samples : run.pc_samples) samples.site += base.sample_sites.size();
  Append(base.pc_samples, std::exchange(run.pc_samples, {}));
  Append(base.sample_sites, std::exchange(run.sample_sites, {}));
  for (CodeObject& object : run.code_objects) AddCodeObject(base, std::move(object));
  Append(base.notes, run.notes);
  return dropped;
}

void AppendProcess(Workload& workload, Interner& interner, Workload process) {
  if (process.totals || workload.totals) AppendTotals(workload, process);
  if (workload.class_count > 0 && process.class_count == 0) AssignLaunchClasses(process);
  if (workload.class_count == 0 && process.class_count > 0) AssignLaunchClasses(workload);
  std::vector<DispatchIndex> places(process.dispatches.size());
  std::iota(places.begin(), places.end(), workload.dispatches.size());
  const uint32_t stack_offset = AddRangeStacks(workload, process);
  Renumbering kernels, shapes;
  for (Dispatch& dispatch : process.dispatches) {
    dispatch.kernel = kernels.Of(
        dispatch.kernel, [&] { return interner.Kernel(process.kernels[dispatch.kernel].name); });
    dispatch.shape =
        shapes.Of(dispatch.shape, [&] { return interner.Shape(process.shapes[dispatch.shape]); });
    dispatch.launch_class += workload.class_count;
    if (dispatch.ranges != 0) dispatch.ranges += stack_offset;
  }
  Append(workload.dispatches, std::move(process.dispatches));
  AttachRun(workload, process, places);
  AddDevices(workload, std::move(process.devices));
  workload.class_count += process.class_count;
}

}  // namespace ridge

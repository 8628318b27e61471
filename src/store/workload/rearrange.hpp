#pragma once

#include <limits>
#include <span>
#include <vector>

#include "store/workload/workload.hpp"

// Moving dispatches and passes within and between workloads, with every index kept right.
namespace ridge {

class Interner;

inline constexpr DispatchIndex kNoDispatch = std::numeric_limits<DispatchIndex>::max();

// Makes the pass refer to `new_index[i]` in place of dispatch i. Rows that get kNoDispatch go.
void RenumberPass(Pass& pass, std::span<const DispatchIndex> new_index);
void DropRowsWithoutDispatch(Pass& pass);

// Keeps only the dispatches `kept`, which has none twice, in that order.
void KeepDispatches(Workload& workload, std::span<const DispatchIndex> kept);

// Removes the kernels that no dispatch refers to, and orders the rest by their first launch.
void DropUnusedKernels(Workload& workload);

// If the workload has the object already, only its symbols are added.
void AddCodeObject(Workload& workload, CodeObject object);
// Those with an id that it has already are left out.
void AddDevices(Workload& workload, std::vector<Device> devices);
// Returns what to add to each Dispatch::ranges of `other` that is not 0.
uint32_t AddRangeStacks(Workload& workload, const Workload& other);

// Moves the passes, PC samples, code and notes of another run to `base`. `match` has the place of
// each of its dispatches there, and what has none is dropped. Returns how many samples were.
uint64_t AttachRun(Workload& base, Workload& run, std::span<const DispatchIndex> match);

// Adds the dispatches, passes and notes of another process of the same run. `interner` is that of
// `workload`.
void AppendProcess(Workload& workload, Interner& interner, Workload process);

}  // namespace ridge

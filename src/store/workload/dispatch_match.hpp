#pragma once

#include <cstdint>
#include <span>
#include <vector>

#include "store/workload/rearrange.hpp"
#include "store/workload/workload.hpp"

namespace ridge {

enum class MatchBy { kKernelAndShape, kKernel };

// For two runs of one program: the dispatch of `base` that each dispatch of `other` repeats, or
// kNoDispatch. The n-th launch of a kernel with some grid and workgroup size, in one process and
// on one GPU, is paired with the n-th such launch of the other run.
//
// A lost row would shift every later pair. So where the runs have unequal numbers of such launches
// but agree on what each dispatch id stands for, launches are paired by id.
std::vector<DispatchIndex> MatchDispatches(const Workload& base, const Workload& other,
                                           MatchBy by = MatchBy::kKernelAndShape);

// The same where a run may have left launches out, and so has recorded for each dispatch which
// launch of its kernel in its process it was.
std::vector<DispatchIndex> MatchDispatches(const Workload& base,
                                           std::span<const uint64_t> base_numbers,
                                           const Workload& other,
                                           std::span<const uint64_t> other_numbers);

}  // namespace ridge

#pragma once

#include <span>
#include <vector>

#include "tables/report.hpp"
#include "tables/table.hpp"

// Blocks 0 and 1: the tables that need no counter.
namespace ridge {

// The detailed kernels, or `all` of them.
Table TopKernelTable(const Analysis& analysis, const Presentation& presentation, bool all);
Table KernelNameTable(const Analysis& analysis, const Presentation& presentation, bool all);
Table DispatchTable(const Analysis& analysis, std::span<const DispatchIndex> dispatches,
                    const Presentation& presentation);
// Of all selected launches. It refers to both arguments.
Table StreamedDispatchTable(const Analysis& analysis, const Presentation& presentation);

// The longest dispatches, the histogram, and launch classes and ranks where there are any.
std::vector<Table> FurtherTopStatsTables(const Analysis& analysis,
                                         const Presentation& presentation);

Table SystemInfoTable(const Device& device);

}  // namespace ridge

#pragma once

#include <span>

#include "analysis/code/code_report.hpp"

namespace ridge {

struct Analysis;

// A disassembler takes a third of a second to start, which some views cannot spare.
enum class Disassembling {
  kNever,      // Only what was saved with the workload is read.
  kIfItTells,  // Code that has source lines or samples.
  kAlways,
};

// The kept code of `kernels`, which are indices into Analysis::kernels, with the PC samples of the
// selected launches. A kernel has a function for each code object that it ran from, and one for
// each callee that has samples. Code that cannot be read gets the note "code_unread".
CodeReport InspectWorkload(const Catalog& catalog, const Analysis& analysis,
                           std::span<const size_t> kernels, Disassembling disassembling);

// Stores the disassembly of the top kernels in a workload that has just been recorded, so that its
// summary can cite source lines at once and on any machine. What cannot be saved is left out.
void SaveDisassembly(const std::shared_ptr<const Workload>& workload, size_t top_count);

}  // namespace ridge

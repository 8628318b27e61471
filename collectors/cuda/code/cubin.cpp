#include "cuda/code/cubin.hpp"

#include <algorithm>
#include <utility>
#include <vector>

#include "record/hash.hpp"

namespace ridge::collector::cuda {

CodeIndex::CodeIndex(Session& session)
    : session_(session), self_contained_({kSelfContainedKernels}) {}

void CodeIndex::AddModule(std::string_view cubin) {
  const ModuleFacts facts = ReadModule(cubin);
  if (facts.has_managed_variables) session_.replay_guard.NoteHostMemory();
  const uint64_t module = session_.code_keeper.Hold(cubin);
  const std::lock_guard lock(mutex_);
  for (const auto& [symbol, code, conduct] : facts.kernels) {
    Entry& entry = kernels_[record::Hash(symbol)];
    entry.code_hash = record::Hash(code);
    entry.conduct = entry.conduct.value_or(conduct) |= conduct;
    if (std::ranges::count(entry.modules_to_keep, module) == 0)
      entry.modules_to_keep.push_back(module);
  }
}

Conduct CodeIndex::ConductOf(std::string_view symbol, const Kernel& kernel) {
  const std::lock_guard lock(mutex_);
  Conduct conduct = kernels_[record::Hash(symbol)].conduct.value_or(Conduct());
  conduct.polls = conduct.polls && !self_contained_.AnyMatches(kernel.name);
  return conduct;
}

Kernel& CodeIndex::KernelOf(std::string_view symbol) {
  const std::lock_guard lock(mutex_);
  Entry& entry = kernels_[record::Hash(symbol)];
  Kernel& kernel = session_.selector.KernelOf(symbol, entry.code_hash);
  for (const uint64_t module : std::exchange(entry.modules_to_keep, {})) {
    if (kernel.selected) session_.code_keeper.Keep(module, symbol);
  }
  return kernel;
}

}  // namespace ridge::collector::cuda

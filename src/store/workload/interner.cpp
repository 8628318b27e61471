#include "store/workload/interner.hpp"

#include <bit>

#include "select/kernel_symbol.hpp"

namespace ridge {

Interner::Interner(Workload& workload) : workload_(workload) {
  for (KernelIndex i = 0; i < workload.kernels.size(); ++i) {
    kernels_.emplace(workload.kernels[i].name, i);
  }
  for (ShapeIndex i = 0; i < workload.shapes.size(); ++i) {
    shapes_.emplace(std::bit_cast<ShapeBits>(workload.shapes[i]), i);
  }
}

KernelIndex Interner::Kernel(std::string_view symbol) {
  if (const auto known = kernels_.find(symbol); known != kernels_.end()) return known->second;
  const auto [entry, is_new] = kernels_.emplace(KernelNameFromSymbol(symbol),
                                                static_cast<KernelIndex>(workload_.kernels.size()));
  const KernelIndex index = entry->second;
  if (is_new) workload_.kernels.push_back({entry->first});
  kernels_.emplace(symbol, index);
  return index;
}

ShapeIndex Interner::Shape(const LaunchShape& shape) {
  const auto [entry, is_new] = shapes_.emplace(std::bit_cast<ShapeBits>(shape),
                                               static_cast<ShapeIndex>(workload_.shapes.size()));
  if (is_new) workload_.shapes.push_back(shape);
  return entry->second;
}

}  // namespace ridge

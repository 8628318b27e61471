#pragma once

#include <cstdint>
#include <string>

#include "python/layout.hpp"

// PyTorch's modules. Other threads may change them meanwhile, so `memory` must be of the safe kind.
namespace ridge::python {

// Every call of a module passes through a function whose name ends so, with the module first.
inline constexpr std::string_view kModuleCaller = "_wrapped_call_impl";

std::string ClassNameOf(const Memory& memory, uint64_t object);

// "layers.3" for the way from `outer` down to `inner`. Empty if there is none nearby.
std::string PathBetween(const Layout& layout, const Memory& memory, uint64_t outer, uint64_t inner);

}  // namespace ridge::python

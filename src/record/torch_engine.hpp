#pragma once

#include <string_view>

namespace ridge::record {

// PyTorch's engine puts a range with this start around each node of the backward pass. It also has
// the sums of gradients that follow the node. A frame's name is stored without it.
inline constexpr std::string_view kEnginePrefix = "autograd::engine::evaluate_function: ";

// torch.profiler's range from one call of its step() to the next, followed by a number.
inline constexpr std::string_view kProfilerStep = "ProfilerStep#";

}  // namespace ridge::record

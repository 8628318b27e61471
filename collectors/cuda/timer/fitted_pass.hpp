#pragma once

#include "cuda/counters/metric_host.hpp"
#include "record/timer.hpp"

namespace ridge::collector::cuda {

// The counters of `wanted` that the list has and the timer can read together, each with one
// spelling: its full name there. Throws Error.
record::TimerPass FitPass(const CounterList& list, const record::TimerPass& wanted);

// The spellings of such a pass.
CounterNames NamesOf(const record::TimerPass& fitted);

}  // namespace ridge::collector::cuda

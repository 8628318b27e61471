#include "collect/trace_backend.hpp"

namespace ridge::collect {

void SetUpBackends(TraceSetup& /*setup*/) {}

}  // namespace ridge::collect

// What Kokkos calls in the library that KOKKOS_TOOLS_LIBS names. Its kernels' and regions' labels
// become ranges.

#include <cstdint>

#include "core/ranges.hpp"

namespace {

using ridge::collector::PopRange;
using ridge::collector::PushRange;

constexpr char kDomain = 0;

// Kokkos::Tools::Experimental::ToolSettings.
struct ToolSettings {
  bool requires_global_fencing;
};

}  // namespace

#pragma GCC visibility push(default)
extern "C" {

// Otherwise Kokkos would wait for the GPU around every kernel.
void kokkosp_request_tool_settings(uint32_t /*count*/, ToolSettings* settings) noexcept {
  settings->requires_global_fencing = false;
}

void kokkosp_push_profile_region(const char* name) noexcept { PushRange(&kDomain, name); }
void kokkosp_pop_profile_region() noexcept { PopRange(&kDomain); }

#define RIDGE_KOKKOS_KERNEL(kind)                                                         \
  void kokkosp_begin_parallel_##kind(const char* name, uint32_t, uint64_t* id) noexcept { \
    *id = 0;                                                                              \
    PushRange(&kDomain, name);                                                            \
  }                                                                                       \
  void kokkosp_end_parallel_##kind(uint64_t) noexcept { PopRange(&kDomain); }
RIDGE_KOKKOS_KERNEL(for)
RIDGE_KOKKOS_KERNEL(reduce)
RIDGE_KOKKOS_KERNEL(scan)
#undef RIDGE_KOKKOS_KERNEL
}
#pragma GCC visibility pop

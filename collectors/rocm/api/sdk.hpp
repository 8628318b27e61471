#pragma once

#include <algorithm>
#include <cstdint>
#include <limits>
#include <string>
#include <string_view>

#include "base/error.hpp"
#include "base/shared_library.hpp"
#include "record/session.hpp"
#include "rocm/api/abi.hpp"

namespace ridge::collector::rocm {

// The functions of one copy of rocprofiler-sdk.
struct Sdk : abi::Functions {
  // Throws Error if the library lacks one, as those before ROCm 7.0 do. Only the deprecated
  // `iterate_counter_dimensions` may be null.
  explicit Sdk(const std::string& file) {
    const SharedLibrary library({file});
    const auto bind = [&](const char* name, auto& function) {
      try {
        library.Bind(name, function);
      } catch (const Error&) {
        if (static_cast<void*>(&function) != &iterate_counter_dimensions) throw;
      }
    };
#define RIDGE_BIND(name, type) bind("rocprofiler_" #name, name);
    RIDGE_ROCPROFILER_FUNCTIONS(RIDGE_BIND)
#undef RIDGE_BIND
    // The quickest of a few readings was not interrupted.
    for (int attempt = 0; attempt < 4; ++attempt) {
      uint64_t own_ns = 0;
      Check(get_timestamp(&own_ns), "read its clock");
      to_steady_ns_ =
          std::min(to_steady_ns_, record::SteadyNanoseconds() - static_cast<int64_t>(own_ns));
    }
  }

  // The SDK's clock is CLOCK_BOOTTIME.
  [[nodiscard]] int64_t SteadyTime(uint64_t own_ns) const {
    return static_cast<int64_t>(own_ns) + to_steady_ns_;
  }

  // Throws Error unless the call succeeded.
  void Check(abi::Status status, std::string_view action) const {
    if (status == abi::kSuccess) return;
    const char* reason = get_status_string(status);
    throw Error("rocprofiler-sdk could not {}: {} (status {})", action, reason ? reason : "",
                status);
  }

 private:
  int64_t to_steady_ns_ = std::numeric_limits<int64_t>::max();
};

}  // namespace ridge::collector::rocm

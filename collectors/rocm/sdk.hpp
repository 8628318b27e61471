#pragma once

#include <string>
#include <string_view>

#include "base/error.hpp"
#include "base/shared_library.hpp"
#include "rocm/abi.hpp"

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
  }

  // Throws Error unless the call succeeded.
  void Check(abi::Status status, std::string_view action) const {
    if (status == abi::kSuccess) return;
    const char* reason = get_status_string(status);
    throw Error("rocprofiler-sdk could not {}: {} (status {})", action, reason ? reason : "",
                status);
  }
};

}  // namespace ridge::collector::rocm

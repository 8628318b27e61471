#pragma once

#include <cstddef>
#include <functional>
#include <memory>
#include <string>

#include "base/shared_library.hpp"

namespace ridge::roof {

// The calls that the CUDA driver and the HIP runtime have in common, but for their names. Handles
// and device addresses are `void*`, and 0 is success.
struct Runtime {
  int (*init)(unsigned flags);
  int (*count_devices)(int* count);
  int (*get_memory)(size_t* free, size_t* total);
  int (*allocate)(void** address, size_t bytes);
  int (*free)(void* address);
  int (*fill)(void* address, unsigned char value, size_t bytes);
  int (*load_module)(void** module, const void* image);
  int (*unload_module)(void* module);
  int (*get_function)(void** function, void* module, const char* name);
  int (*get_occupancy)(int* groups_per_unit, void* function, int group_size, size_t shared_bytes);
  int (*launch)(void* function, unsigned groups_x, unsigned groups_y, unsigned groups_z,
                unsigned size_x, unsigned size_y, unsigned size_z, unsigned shared_bytes,
                void* stream, void** arguments, void** extra);
  int (*create_event)(void** event, unsigned flags);
  int (*destroy_event)(void* event);
  int (*record_event)(void* event, void* stream);
  int (*await_event)(void* event);
  int (*get_elapsed)(float* milliseconds, void* start, void* end);
  std::function<std::string(int status)> explain;

  Runtime(const SharedLibrary& library, bool is_hip);

  // Throws Error for a failure; `action` completes "cannot ...".
  void Check(int status, const char* action) const;
};

// A handle, with the call that releases it.
using Owned = std::unique_ptr<void, int (*)(void*)>;

}  // namespace ridge::roof

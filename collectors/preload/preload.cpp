// Preloaded into the program, to tell a collector of two events that no vendor callback reports.
// It does nothing in processes without one, and uses nothing but the C library.

#include <initializer_list>

#include <dlfcn.h>
#include <sys/syscall.h>
#include <unistd.h>

#include "preload/hooks.hpp"

#pragma GCC visibility push(default)
extern "C" {
ridge::collector::PreloadHooks ridge_preload_hooks;
}
#pragma GCC visibility pop

namespace {

// Looked up ahead of time, as `_exit` may be called where `dlsym` may not.
const auto next_exit = reinterpret_cast<void (*)(int)>(dlsym(RTLD_NEXT, "_exit"));

// The function that the caller would have reached without this library. Python loads modules
// privately, so it may be visible only among the caller's own dependencies.
void* Original(const char* name, void* caller) {
  Dl_info library{};
  void* handle =
      dladdr(caller, &library) ? dlopen(library.dli_fname, RTLD_LAZY | RTLD_NOLOAD) : nullptr;
  void* function = dlsym(RTLD_NEXT, name);
  if (!function && handle) function = dlsym(handle, name);
  for (const char* cupti : {"libcupti.so.13", "libcupti.so.12"}) {
    if (!function && (handle = dlopen(cupti, RTLD_LAZY | RTLD_NOLOAD)))
      function = dlsym(handle, name);
  }
  return function;
}

template <typename... Arguments>
int YieldAndCall(const char* name, void* caller, Arguments... arguments) {
  constexpr int kNotInitialized = 15;
  if (ridge_preload_hooks.before_other_profiler) ridge_preload_hooks.before_other_profiler();
  const auto function = reinterpret_cast<int (*)(Arguments...)>(Original(name, caller));
  return function ? function(arguments...) : kNotInitialized;
}

}  // namespace

#pragma GCC visibility push(default)
extern "C" {

// Python's multiprocessing ends its forked workers this way.
void _exit(int status) {
  if (ridge_preload_hooks.before_hard_exit) ridge_preload_hooks.before_hard_exit();
  if (next_exit) next_exit(status);
  for (;;) syscall(SYS_exit_group, status);
}

int cuptiSubscribe(void* subscriber, void* callback, void* data) {
  return YieldAndCall(__func__, __builtin_return_address(0), subscriber, callback, data);
}

int cuptiSubscribe_v2(void* subscriber, void* callback, void* data, void* parameters) {
  return YieldAndCall(__func__, __builtin_return_address(0), subscriber, callback, data,
                      parameters);
}

int cuptiActivityRegisterTimestampCallback(void* clock) {
  return YieldAndCall(__func__, __builtin_return_address(0), clock);
}

int cuptiActivityRegisterCallbacks(void* request, void* complete) {
  return YieldAndCall(__func__, __builtin_return_address(0), request, complete);
}
}
#pragma GCC visibility pop

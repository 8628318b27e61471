#pragma once

namespace ridge::collector {

// The preloaded library exports one of these, and a collector fills it in.
struct PreloadHooks {
  // The process is ending without running its exit handlers. It may be in a signal handler, or be a
  // child that shares the parent's memory.
  void (*before_hard_exit)();
  // The program is about to use CUPTI, which serves only one client.
  void (*before_other_profiler)();
};

inline constexpr const char* kPreloadHooksSymbol = "ridge_preload_hooks";

}  // namespace ridge::collector

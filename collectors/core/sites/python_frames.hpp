#pragma once

#include <atomic>
#include <cstdint>
#include <mutex>
#include <span>
#include <string>
#include <unordered_map>

#include "core/sites/site_cache.hpp"
#include "core/tracer.hpp"
#include "python/frames.hpp"

namespace ridge::collector {

// Reads the calling thread's Python frames. They stand still while it is in native code, so this
// needs no GIL.
class PythonFrames {
 public:
  PythonFrames(Tracer& tracer, SiteCache& cache);

  [[nodiscard]] bool IsReadable() const { return layout_ != nullptr; }
  // The innermost frame; 0 if the thread has none that can be read.
  [[nodiscard]] uint64_t Top() const;
  // Whether `outer` is that frame, one of its callers, or 0. It is not read.
  [[nodiscard]] bool IsWithin(uint64_t frame, uint64_t outer) const;
  // `site` with the frames that `outer` has called, down to `inner`. An `outer` of 0 takes all.
  uint32_t Append(uint32_t site, uint64_t outer, uint64_t inner);

 private:
  struct Call {
    python::Frame frame;
    uint64_t module = 0;  // That it calls.
    uint64_t key = 0;
  };

  [[nodiscard]] Call Read(uint64_t address) const;
  uint32_t Define(uint32_t site, uint64_t outer, uint64_t inner);
  uint32_t DefineFrame(uint32_t site, const python::Frame& frame);
  // For the last of `modules`, each of which was called within the one before.
  uint32_t DefineModule(uint32_t site, std::span<const uint64_t> modules, bool is_in_operator);
  void LearnModuleCaller(uint64_t inner);

  Tracer& tracer_;
  SiteCache& cache_;
  const python::Layout* layout_ = nullptr;
  int (*is_initialized_)() = nullptr;
  const char* (*thread_state_)() = nullptr;
  std::atomic<uint64_t> module_caller_ = 0;  // The object that holds its name.
  // A checkpoint calls a module again in the backward pass, without the modules around it.
  std::mutex paths_mutex_;
  std::unordered_map<uint64_t, std::string> paths_;
};

}  // namespace ridge::collector

#pragma once

#include <cstdint>
#include <mutex>
#include <optional>
#include <unordered_map>

#include "core/sites/site_cache.hpp"
#include "core/tracer.hpp"

namespace ridge::collector {

// Reads the calling thread's native frames. Unwinding takes longer than a launch, so each stack is
// unwound once. Later it is known by the return addresses in the same places of the thread's stack.
class NativeFrames {
 public:
  NativeFrames(Tracer& tracer, SiteCache& cache) : tracer_(tracer), cache_(cache) {}

  uint32_t Site();

 private:
  // What follows the inner part of a known stack.
  struct Rest {
    const uint64_t* slot = nullptr;  // Of the next return address; null if the stack is whole.
    uint32_t site = 0;
  };

  std::optional<uint32_t> Recognise(uint64_t key);
  uint32_t Learn(uint64_t key, uintptr_t bottom);

  Tracer& tracer_;
  SiteCache& cache_;
  std::mutex mutex_;
  std::unordered_map<uint64_t, Rest> rests_;  // By a hash of that inner part.
};

}  // namespace ridge::collector

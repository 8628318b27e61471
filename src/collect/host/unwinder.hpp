#pragma once

#include <cstdint>
#include <functional>
#include <memory>
#include <string>
#include <string_view>
#include <unordered_set>

#include "collect/host/perf_events.hpp"

struct Dwfl;

namespace ridge::collect {

// A thread at the moment of a sample.
struct ThreadState {
  int32_t id = 0;
  SampledRegisters registers{};
  std::string_view stack;  // A copy of the memory from the stack pointer up.
};

// Walks the sampled stacks of one process with libdw. Without it, a stack has one frame.
class Unwinder {
 public:
  struct Walker;

  Unwinder();

  // `begin` is where the file's first segment lies. It may be called again, and during a walk.
  void AddFile(const std::string& path, uint64_t begin, uint64_t end);

  // Calls `visit` with an address in each frame, innermost first, while it returns true.
  void Walk(const ThreadState& thread, const std::function<bool(uint64_t)>& visit);

 private:
  std::shared_ptr<Walker> walker_;
  std::shared_ptr<Dwfl> session_;
  std::unordered_set<uint64_t> file_ends_;
};

}  // namespace ridge::collect

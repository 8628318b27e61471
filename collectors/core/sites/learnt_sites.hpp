#pragma once

#include <atomic>
#include <cstdint>
#include <mutex>
#include <unordered_map>

#include "core/sites/python_frames.hpp"
#include "core/sites/torch_operators.hpp"

namespace ridge::collector {

// Watching PyTorch's operators costs a CPU-bound step a fifth. So once a program only repeats
// itself, that stops, and each launch gets the site that was seen for its like. Anything new starts
// it again. docs/contexts.md has the rules.
class LearntSites {
 public:
  LearntSites(PythonFrames& python, TorchOperators& operators)
      : python_(python), operators_(operators) {}

  // As CallSite, but 0 for a thread with neither Python frames nor operators.
  uint32_t Site(uint64_t work);
  void Watch();

 private:
  struct Lesson {
    uint32_t site = 0;
    bool is_confirmed = false;  // The same was seen twice in a row.
  };
  struct Thread;

  uint64_t ForwardKey(Thread& thread, uint32_t frames, uint64_t work, bool has_left_nodes);
  uint64_t BackwardKey(Thread& thread, uint32_t frames, uint64_t work);
  void Learn(uint64_t key, uint32_t site);
  uint32_t Recall(uint64_t key);

  PythonFrames& python_;
  TorchOperators& operators_;
  std::atomic<bool> is_watching_ = true;

  // A hash of the latest forward pass's launches that left nodes, and a count of those in all.
  std::atomic<uint64_t> forward_pass_ = 0;
  std::atomic<uint64_t> forward_launches_ = 0;
  std::atomic<bool> has_gone_backward_ = false;

  std::mutex mutex_;
  std::unordered_map<uint64_t, Lesson> lessons_;
  uint64_t streak_ = 0;  // Of launches that were as learnt.
  uint64_t streak_needed_ = 4096;
};

}  // namespace ridge::collector

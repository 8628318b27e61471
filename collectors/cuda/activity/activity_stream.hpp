#pragma once

#include <atomic>
#include <cstddef>
#include <cstdint>
#include <functional>

#include "core/guest.hpp"
#include "core/tracer.hpp"
#include "cuda/activity/work_trace.hpp"
#include "cuda/api/api.hpp"

namespace ridge::collector::cuda {

// Gives CUPTI its buffers, and hands on the records that come back in them. A process has at most
// one, and it must never be destroyed.
class ActivityStream {
 public:
  // Records come on a thread of CUPTI's, or on one that flushes. Throws Error.
  ActivityStream(const Cupti& cupti, Tracer& tracer, Guest& guest, WorkTrace& work);

  // Hands on the work that has ended.
  void Flush() const;
  // Waits a moment for as long as `expects_more`, and then hands on all records, ended or not.
  void FlushAll(const std::function<bool()>& expects_more) const;

  [[nodiscard]] bool HasBuffersOut() const { return buffers_out_ > 0; }

 private:
  static void CUPTIAPI GiveBuffer(uint8_t** buffer, size_t* size, size_t* most_records);
  static void CUPTIAPI TakeBuffer(CUcontext context, uint32_t stream, uint8_t* buffer, size_t size,
                                  size_t used);

  void HandOn(uint8_t* buffer, size_t used) const;

  const Cupti& cupti_;
  Tracer& tracer_;
  Guest& guest_;
  WorkTrace& work_;
  std::atomic<int> buffers_out_ = 0;
  std::atomic<uint64_t> buffers_taken_ = 0;
};

}  // namespace ridge::collector::cuda

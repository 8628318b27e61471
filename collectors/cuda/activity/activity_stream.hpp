#pragma once

#include <atomic>
#include <cstddef>
#include <cstdint>
#include <functional>
#include <string_view>

#include "cuda/api/api.hpp"
#include "record/records.hpp"

namespace ridge::collector::cuda {

// Gives CUPTI its buffers, and hands on the records that come back in them. A process has at most
// one, and it must never be destroyed.
class ActivityStream {
 public:
  // Called on a thread of CUPTI's, or on one that flushes.
  struct Receiver {
    std::function<void(const CUpti_Activity&)> add;
    std::function<void(size_t count)> count_dropped;
    // Nothing can be read past an incomplete record. The count is an estimate, from the bytes left.
    std::function<void(size_t count)> count_unreadable;
    std::function<void(std::string_view)> report_problem;  // With what those throw.
  };

  // Throws Error.
  ActivityStream(const Cupti& cupti, Receiver receiver);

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
  const Receiver receiver_;
  std::atomic<int> buffers_out_ = 0;
  std::atomic<uint64_t> buffers_taken_ = 0;
};

// For `Receiver::count_unreadable`.
record::Note UnreadableRecordsNote(size_t count);

// Later versions of a record only add fields.
template <typename Record>
const Record& As(const CUpti_Activity& activity) {
  return reinterpret_cast<const Record&>(activity);
}

record::Shape ShapeOf(const CUpti_ActivityKernel9& kernel);

}  // namespace ridge::collector::cuda

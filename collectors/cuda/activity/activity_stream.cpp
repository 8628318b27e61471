#include "cuda/activity/activity_stream.hpp"

#include <algorithm>
#include <chrono>
#include <cstdlib>
#include <thread>

#include "base/format.hpp"
#include "base/text.hpp"

namespace ridge::collector::cuda {
namespace {

// About 600 records. A flush withholds a buffer with an unfinished launch, and a kill loses it.
constexpr size_t kBufferBytes = size_t{128} << 10;

// CUPTI's buffer callbacks carry no pointer of ours.
ActivityStream* the_stream = nullptr;

}  // namespace

ActivityStream::ActivityStream(const Cupti& cupti, Tracer& tracer, Guest& guest, WorkTrace& work)
    : cupti_(cupti), tracer_(tracer), guest_(guest), work_(work) {
  the_stream = this;
  cupti.Check(cupti.cuptiActivityRegisterCallbacks(GiveBuffer, TakeBuffer), "trace kernels");
}

void ActivityStream::Flush() const { cupti_.cuptiActivityFlushAll(0); }

// Synchronising instead would hang a program that exits with a kernel still running.
void ActivityStream::FlushAll(const std::function<bool()>& expects_more) const {
  constexpr int kQuietRounds = 100;
  constexpr int kMostRounds = 1000;  // Other threads may go on launching.
  Flush();
  for (int round = 0, quiet = 0; expects_more() && quiet < kQuietRounds && round < kMostRounds;
       ++round) {
    const uint64_t before = buffers_taken_;
    std::this_thread::sleep_for(std::chrono::milliseconds(2));
    Flush();
    quiet = buffers_taken_ == before ? quiet + 1 : 0;
  }
  cupti_.cuptiActivityFlushAll(CUPTI_ACTIVITY_FLAG_FLUSH_FORCED);
}

void ActivityStream::GiveBuffer(uint8_t** buffer, size_t* size, size_t* most_records) {
  *buffer = static_cast<uint8_t*>(std::malloc(kBufferBytes));
  *size = *buffer ? kBufferBytes : 0;
  *most_records = 0;
  if (*buffer) ++the_stream->buffers_out_;
}

void ActivityStream::HandOn(uint8_t* buffer, size_t used) const {
  CUpti_Activity* activity = nullptr;
  size_t records = 0;
  size_t last_offset = 0;
  CUptiResult result = CUPTI_SUCCESS;
  while ((result = cupti_.cuptiActivityGetNextRecord(buffer, used, &activity)) == CUPTI_SUCCESS) {
    work_.Add(*activity);
    last_offset = reinterpret_cast<uint8_t*>(activity) - buffer;
    ++records;
  }
  if (result == CUPTI_ERROR_MAX_LIMIT_REACHED || used == 0) return;
  // Nothing can be read past an incomplete record. The count is an estimate, from the bytes left.
  const size_t record_bytes =
      records > 1 ? last_offset / (records - 1) : sizeof(CUpti_ActivityKernel9);
  const size_t lost = std::max(used / record_bytes, records + 1) - records;
  tracer_.CountDropped(lost);
  tracer_.AddNote(
      "partial_recording",
      Format("CUPTI left a record incomplete, so about {} of GPU work could not be read.",
             Count(lost, "record")));
}

void ActivityStream::TakeBuffer(CUcontext context, uint32_t stream, uint8_t* buffer,
                                size_t /*size*/, size_t used) {
  ActivityStream& self = *the_stream;
  try {
    self.HandOn(buffer, used);
    size_t dropped = 0;
    self.cupti_.cuptiActivityGetNumDroppedRecords(context, stream, &dropped);
    if (dropped > 0) self.tracer_.CountDropped(dropped);
  } catch (const std::exception& error) {
    self.guest_.ReportProblem(error.what());
  }
  std::free(buffer);
  ++self.buffers_taken_;
  --self.buffers_out_;
}

}  // namespace ridge::collector::cuda

// Work that waits for the program, and events.

#include <array>
#include <atomic>
#include <cstdio>
#include <cstdlib>

#include "gpu.hpp"

namespace scripted {
namespace {

std::atomic<bool> is_flag_raised = true;
std::atomic<uint64_t> waits_queued = 0;
std::atomic<uint64_t> waits_ended = 0;

// An event is the number of waits that were queued before it.
uint64_t& WaitsBefore(CUevent event) { return *reinterpret_cast<uint64_t*>(event); }

}  // namespace

void SetFlag(bool is_raised) {
  is_flag_raised = is_raised;
  if (is_raised) waits_ended = waits_queued.load();
}

void QueueWait() {
  if (!is_flag_raised) ++waits_queued;
}

void WaitForGpu() {
  if (waits_ended == waits_queued) return;
  std::puts("deadlock");
  std::fflush(stdout);
  std::abort();
}

}  // namespace scripted

using namespace scripted;

CUresult cuCtxSynchronize() {
  WaitForGpu();
  return CUDA_SUCCESS;
}

CUresult cuEventCreate(CUevent* event, unsigned) {
  static auto* const events = new std::array<uint64_t, 1024>{};
  static std::atomic<size_t> count = 0;
  *event = reinterpret_cast<CUevent>(&events->at(count++));
  return CUDA_SUCCESS;
}

CUresult cuEventDestroy(CUevent) { return CUDA_SUCCESS; }

CUresult cuEventRecord(CUevent event, CUstream) {
  WaitsBefore(event) = waits_queued;
  return CUDA_SUCCESS;
}

CUresult cuCtxRecordEvent(CUcontext, CUevent event) {
  if (IsCapturing()) std::abort();  // It would spoil the capture.
  return cuEventRecord(event, nullptr);
}

CUresult cuEventQuery(CUevent event) {
  return WaitsBefore(event) <= waits_ended ? CUDA_SUCCESS : CUDA_ERROR_NOT_READY;
}

CUresult cuStreamWaitEvent(CUstream, CUevent, unsigned) { return CUDA_SUCCESS; }

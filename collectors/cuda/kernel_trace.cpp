#include "cuda/kernel_trace.hpp"

#include <chrono>
#include <cstdlib>
#include <string_view>
#include <thread>

namespace ridge::collector::cuda {
namespace {

constexpr CUpti_ActivityKind kKernels = CUPTI_ACTIVITY_KIND_CONCURRENT_KERNEL;
// About 600 records. A flush withholds a buffer with an unfinished launch, and a kill loses it.
constexpr size_t kBufferBytes = size_t{128} << 10;
constexpr size_t kMostExpected = 1 << 18;

// CUPTI's buffer callbacks carry no pointer of ours.
KernelTrace* the_trace = nullptr;

}  // namespace

KernelTrace::KernelTrace(const Cupti& cupti, const CodeIndex& code, Session& session)
    : cupti_(cupti), code_(code), session_(session) {
  the_trace = this;
  cupti.Check(cupti.cuptiActivityRegisterCallbacks(GiveBuffer, TakeBuffer), "trace kernels");
  cupti.Check(cupti.cuptiActivityEnable(kKernels), "trace kernels");
}

void KernelTrace::Expect(Tag tag, std::optional<record::Launch> launch, Sampler& sampler) {
  const std::lock_guard lock(mutex_);
  if (expected_.size() == kMostExpected) expected_.erase(expected_.begin());
  expected_.emplace_hint(expected_.end(), tag, Expected{std::move(launch), &sampler});
}

void KernelTrace::Withdraw(uint32_t correlation) {
  const std::lock_guard lock(mutex_);
  const auto end = expected_.upper_bound({correlation, UINT32_MAX});
  auto first = expected_.upper_bound({correlation, std::nullopt});
  if (first == end && expected_.contains({correlation, std::nullopt})) --first;
  expected_.erase(first, end);
}

void KernelTrace::SetEnabled(CUcontext context, bool enabled) const {
  cupti_.Check(enabled ? cupti_.cuptiActivityEnableContext(context, kKernels)
                       : cupti_.cuptiActivityDisableContext(context, kKernels),
               "switch kernel tracing");
}

void KernelTrace::Flush() const { cupti_.cuptiActivityFlushAll(0); }

// Synchronising instead would hang a program that exits with a kernel still running.
void KernelTrace::FlushAll() {
  constexpr int kQuietRounds = 100;
  Flush();
  for (int quiet = 0; ExpectedCount() > 0 && quiet < kQuietRounds; ++quiet) {
    const size_t before = ExpectedCount();
    std::this_thread::sleep_for(std::chrono::milliseconds(2));
    Flush();
    if (ExpectedCount() < before) quiet = 0;
  }
  cupti_.cuptiActivityFlushAll(CUPTI_ACTIVITY_FLAG_FLUSH_FORCED);
}

void KernelTrace::Stop() const { cupti_.cuptiActivityDisable(kKernels); }

size_t KernelTrace::ExpectedCount() {
  const std::lock_guard lock(mutex_);
  return expected_.size();
}

void KernelTrace::GiveBuffer(uint8_t** buffer, size_t* size, size_t* most_records) {
  *buffer = static_cast<uint8_t*>(std::malloc(kBufferBytes));
  *size = *buffer ? kBufferBytes : 0;
  *most_records = 0;
}

void KernelTrace::TakeBuffer(CUcontext context, uint32_t stream, uint8_t* buffer, size_t /*size*/,
                             size_t used) {
  KernelTrace& trace = *the_trace;
  try {
    CUpti_Activity* activity = nullptr;
    while (trace.cupti_.cuptiActivityGetNextRecord(buffer, used, &activity) == CUPTI_SUCCESS) {
      // Later versions of the record only add fields.
      if (activity->kind == kKernels)
        trace.Add(*reinterpret_cast<CUpti_ActivityKernel9*>(activity));
    }
    size_t dropped = 0;
    trace.cupti_.cuptiActivityGetNumDroppedRecords(context, stream, &dropped);
    if (dropped > 0) {
      trace.session_.recorder.AddNote("dropped_launches", "CUPTI dropped some launches' records.");
    }
  } catch (const std::exception& error) {
    trace.session_.status->ReportProblem(error.what());
  }
  std::free(buffer);
}

void KernelTrace::Add(const CUpti_ActivityKernel9& activity) {
  Tag tag{activity.correlationId};
  // The upper half names the graph, and changes when it is instantiated.
  if (activity.graphId != 0) tag.node = static_cast<uint32_t>(activity.graphNodeId);

  const std::lock_guard lock(mutex_);
  Expected found{.sampler = nullptr};
  if (const auto first = expected_.lower_bound(tag);
      first != expected_.end() && first->first == tag) {
    found = std::move(expected_.extract(first).mapped());
  } else {
    found.launch = Unannounced(activity);
  }
  if (!found.launch) return;
  if (activity.start == 0 || activity.end <= activity.start) {
    session_.recorder.AddNote("unfinished_launches",
                              "Launches that failed or outlasted the program are left out.");
    return;
  }
  record::Launch& launch = *found.launch;
  launch.start_ns = session_.recorder.SinceStart(activity.start);
  launch.duration_ns = activity.end - activity.start;
  last_sequence_ = launch.sequence;
  if (found.sampler) {
    found.sampler->AddTime(WorkKey::Of(launch), static_cast<double>(launch.duration_ns));
  }
  session_.recorder.AddLaunch(std::move(launch));
}

// Kernels in child graphs and conditional nodes, and those launched by long-deprecated calls.
std::optional<record::Launch> KernelTrace::Unannounced(const CUpti_ActivityKernel9& activity) {
  const std::string_view symbol = activity.name ? activity.name : "";
  const bool is_cuptis_own = symbol.starts_with("WaitNs");
  if (symbol.empty() || is_cuptis_own) return std::nullopt;
  const Kernel& kernel = session_.selector.KernelOf(symbol, code_.Find(symbol));
  if (!session_.selector.TakesUnannounced(kernel)) return std::nullopt;
  const auto size = [](int32_t value) { return static_cast<uint32_t>(value); };
  const record::Shape shape{size(activity.gridX),
                            size(activity.gridY),
                            size(activity.gridZ),
                            size(activity.blockX),
                            size(activity.blockY),
                            size(activity.blockZ),
                            size(activity.staticSharedMemory + activity.dynamicSharedMemory),
                            activity.localMemoryPerThread,
                            activity.registersPerThread};
  return record::Launch{.sequence = last_sequence_,
                        .kernel = kernel.id,
                        .shape = session_.recorder.InternShape(shape),
                        .gpu = static_cast<int32_t>(activity.deviceId),
                        .uncountable = true};
}

}  // namespace ridge::collector::cuda

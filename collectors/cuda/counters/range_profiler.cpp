#include "cuda/counters/range_profiler.hpp"

#include <algorithm>
#include <utility>

#include "core/background.hpp"
#include "cuda/activity/call_trace.hpp"

namespace ridge::collector::cuda {
namespace {

// CUPTI takes 1.4 MiB of host memory for each.
constexpr size_t kLaunchesPerBlock = 48;

}  // namespace

void RangeProfiler::OnOtherThread(const std::function<void()>& work) const {
  InBackground([&] {
    const OwnCalls own;
    needs_.driver.Check(needs_.driver.cuCtxSetCurrent(needs_.context), "use the context");
    work();
  }).get();
}

void RangeProfiler::Open(size_t passes) {
  needs_.stop_tracing();
  if (needs_.timer)
    needs_.timer->TakeCounters([&] { OnOtherThread([&] { needs_.host().Config(passes); }); });
  OnOtherThread([&] {
    DestroyProfiler();
    host_ = &needs_.host();
    auto enable = RIDGE_CUPTI_PARAMS(RangeProfiler_Enable, .ctx = needs_.context);
    needs_.cupti.Check(needs_.cupti.cuptiRangeProfilerEnable(&enable), "enable the counters");
    profiler_ = enable.pRangeProfilerObject;
    open_passes_ = passes;
    next_pass_ = 0;
    scratch_image_ = MakeImage(0, 1, 1);
    Start(scratch_image_, CUPTI_KernelReplay);
    Halt();
  });
}

void RangeProfiler::Close() {
  const bool was_open = profiler_ != nullptr;
  if (was_open) OnOtherThread([&] { DestroyProfiler(); });
  Disable();
  if (was_open && needs_.after_close) needs_.after_close();
}

void RangeProfiler::Disable() {
  DestroyProfiler();
  if (needs_.timer) needs_.timer->ReturnCounters();
}

void RangeProfiler::DestroyProfiler() {
  if (!profiler_) return;
  auto disable = RIDGE_CUPTI_PARAMS(RangeProfiler_Disable,
                                    .pRangeProfilerObject = std::exchange(profiler_, nullptr));
  needs_.cupti.Check(needs_.cupti.cuptiRangeProfilerDisable(&disable), "release the counters");
  image_.reset();
  images_.clear();
}

size_t RangeProfiler::BlockCapacity() const { return kLaunchesPerBlock; }

void RangeProfiler::StartPass(size_t pass) {
  SkipTo(pass);
  first_pass_of_block_ = pass;
  last_pass_of_block_ = pass + 1;
  Start(MakeImage(pass, pass + 1, kLaunchesPerBlock), CUPTI_UserReplay);
}

// Replay saves memory on the GPU if there is room, and otherwise, far more slowly, on the host.
bool RangeProfiler::HasRoomForReplay() const {
  size_t free_bytes = 0;
  size_t total_bytes = 0;
  needs_.driver.cuMemGetInfo(&free_bytes, &total_bytes);
  return free_bytes > total_bytes / 2;
}

void RangeProfiler::StartReplay() {
  SkipTo(0);
  first_pass_of_block_ = 0;
  last_pass_of_block_ = open_passes_;
  Start(MakeImage(0, open_passes_, 1), CUPTI_KernelReplay);
}

CounterBank::Evaluation RangeProfiler::Stop(size_t launches) {
  Halt();
  auto decode = RIDGE_CUPTI_PARAMS(RangeProfiler_DecodeData, .pRangeProfilerObject = profiler_);
  needs_.cupti.Check(needs_.cupti.cuptiRangeProfilerDecodeData(&decode), "fetch the counts");
  return [host = host_, image = image_, first = first_pass_of_block_, last = last_pass_of_block_,
          launches] { return host->Evaluate(*image, first, last, launches); };
}

// Having the system map fresh memory for each block would take longer than changing the pass.
std::shared_ptr<Image> RangeProfiler::UnusedImage() {
  const auto unused = std::ranges::find(images_, 1, &std::shared_ptr<Image>::use_count);
  return unused != images_.end() ? *unused : images_.emplace_back(std::make_shared<Image>());
}

// An image for one pass is a seventh of the size of one for ten.
std::shared_ptr<Image> RangeProfiler::MakeImage(size_t first, size_t last, size_t launches) {
  const Cupti& cupti = needs_.cupti;
  CounterNames counters = host_->Counters(first, last);
  auto size = RIDGE_CUPTI_PARAMS(RangeProfiler_GetCounterDataSize,
                                 .pRangeProfilerObject = profiler_, .pMetricNames = counters.data(),
                                 .numMetrics = counters.size(), .maxNumOfRanges = launches,
                                 .maxNumRangeTreeNodes = static_cast<uint32_t>(launches));
  cupti.Check(cupti.cuptiRangeProfilerGetCounterDataSize(&size), "make room for the counts");
  std::shared_ptr<Image> image = UnusedImage();
  image->assign(size.counterDataSize, 0);
  auto initialize = RIDGE_CUPTI_PARAMS(
      RangeProfiler_CounterDataImage_Initialize, .pRangeProfilerObject = profiler_,
      .counterDataSize = image->size(), .pCounterData = image->data());
  cupti.Check(cupti.cuptiRangeProfilerCounterDataImageInitialize(&initialize),
              "make room for the counts");
  return image;
}

void RangeProfiler::Start(const std::shared_ptr<Image>& image, CUpti_ProfilerReplayMode mode) {
  const Cupti& cupti = needs_.cupti;
  needs_.stop_tracing();
  const Image& config = host_->Config(open_passes_);
  auto set = RIDGE_CUPTI_PARAMS(
      RangeProfiler_SetConfig, .pRangeProfilerObject = profiler_, .configSize = config.size(),
      .pConfig = config.data(), .counterDataImageSize = image->size(),
      .pCounterDataImage = image->data(), .range = CUPTI_AutoRange, .replayMode = mode,
      .maxRangesPerPass = kLaunchesPerBlock, .numNestingLevels = 1, .minNestingLevel = 1,
      .passIndex = next_pass_, .targetNestingLevel = 1);
  cupti.Check(cupti.cuptiRangeProfilerSetConfig(&set), "set up the counters");
  image_ = image;
  auto start = RIDGE_CUPTI_PARAMS(RangeProfiler_Start, .pRangeProfilerObject = profiler_);
  cupti.Check(cupti.cuptiRangeProfilerStart(&start), "start the counters");
}

void RangeProfiler::Halt() {
  auto stop = RIDGE_CUPTI_PARAMS(RangeProfiler_Stop, .pRangeProfilerObject = profiler_);
  needs_.cupti.Check(needs_.cupti.cuptiRangeProfilerStop(&stop), "stop the counters");
  next_pass_ = stop.passIndex;
}

void RangeProfiler::SkipTo(size_t pass) {
  constexpr size_t kLongestRound = 16 * record::kMostPasses;
  for (size_t skipped = 0; next_pass_ != pass; ++skipped) {
    if (skipped == kLongestRound) throw Error("CUPTI never reaches pass {}", pass + 1);
    Start(scratch_image_, CUPTI_UserReplay);
    Halt();
  }
}

}  // namespace ridge::collector::cuda

#pragma once

#include <functional>
#include <memory>
#include <vector>

#include "core/counter_bank.hpp"
#include "core/timer_link.hpp"
#include "cuda/api/api.hpp"
#include "cuda/counters/metric_host.hpp"

namespace ridge::collector::cuda {

// A context's counters, through CUPTI's range profiler. As measured with CUDA 13.0:
//  - It ignores the pass it is asked for and takes the next one at every stop, going round.
//  - Kernel replay covers the passes from the current one to the last, and crashes unless it was
//    the mode of the profiler's first start.
//  - It accepts no second configuration, and must not be re-created inside a launch callback.
//  - If the context's kernels are traced meanwhile, the tracing code is counted with them, and
//    counters that patch the code read 0.
class RangeProfiler final : public CounterBank {
 public:
  struct Needs {
    const Driver& driver;
    const Cupti& cupti;
    CUcontext context;
    std::function<MetricHost&()> host;
    std::function<void()> stop_tracing;
    std::function<bool()> await_idle;
    TimerLink* timer = nullptr;  // Null where no timer can be running.
    std::function<void()> after_close;
  };

  explicit RangeProfiler(Needs needs) : needs_(std::move(needs)) {}

  bool AwaitIdle() override { return needs_.await_idle(); }
  void FlushTimes() override { needs_.cupti.cuptiActivityFlushAll(0); }
  [[nodiscard]] bool HasTimer() const override { return needs_.timer && needs_.timer->HasTimer(); }
  void Open(size_t passes) override;
  void Close() override;
  [[nodiscard]] size_t NextPass() const override { return next_pass_; }
  [[nodiscard]] size_t BlockCapacity() const override;
  void StartPass(size_t pass) override;
  [[nodiscard]] bool HasRoomForReplay() const override;
  void StartReplay() override;
  Evaluation Stop(size_t launches) override;

  // How often a launch of the running block is run, at least.
  [[nodiscard]] size_t PassesOfBlock() const { return last_pass_of_block_ - first_pass_of_block_; }
  // Closes it on the calling thread, which a context that is being destroyed requires.
  void Disable();

 private:
  void DestroyProfiler();
  void OnOtherThread(const std::function<void()>& work) const;
  std::shared_ptr<Image> UnusedImage();
  std::shared_ptr<Image> MakeImage(size_t first, size_t last, size_t launches);
  void Start(const std::shared_ptr<Image>& image, CUpti_ProfilerReplayMode mode);
  void Halt();
  void SkipTo(size_t pass);

  Needs needs_;
  MetricHost* host_ = nullptr;
  CUpti_RangeProfiler_Object* profiler_ = nullptr;
  size_t open_passes_ = 0;
  size_t next_pass_ = 0;
  std::vector<std::shared_ptr<Image>> images_;
  std::shared_ptr<Image> image_;  // CUPTI keeps a pointer to the last one that it was given.
  std::shared_ptr<Image> scratch_image_;
  size_t first_pass_of_block_ = 0;
  size_t last_pass_of_block_ = 0;
};

}  // namespace ridge::collector::cuda

#include "cuda/counters/wait_guard.hpp"

#include <algorithm>
#include <chrono>
#include <thread>

#include "base/terminal_text.hpp"

namespace ridge::collector::cuda {
namespace {

// A warm-up may find its flag already set, so one pass proves little.
constexpr uint32_t kPassesForArguments = 2;
constexpr uint32_t kPassesForKernel = 16;
constexpr uint32_t kMostTrials = 32;

// A kernel that does wait is made longer by the time spent here, and may give up its own wait.
int64_t PatienceFor(Waiting waiting) {
  if (waiting == Waiting::kNo) return 10'000'000'000;
  return waiting == Waiting::kPerhaps ? 250'000'000 : 0;
}
constexpr int64_t kOneBlockTrialNs = 20'000'000;

}  // namespace

void WaitGuard::NoteLaunch(CUstream stream) {
  if (!first_launch_) first_launch_ = {std::this_thread::get_id(), stream};
  has_other_threads_ |= std::this_thread::get_id() != first_launch_->first;
  // NOLINTNEXTLINE(performance-no-int-to-ptr): the driver defines it as a pointer.
  has_other_streams_ |= stream != first_launch_->second || stream == CU_STREAM_PER_THREAD;
}

// A peer; or another thread's kernel, which may come first in some turns and last in others.
bool WaitGuard::HasPartners() const {
  return services_.is_shared || (has_other_threads_ && has_other_streams_);
}

Waiting WaitGuard::Judge(const CallFacts& launch) const {
  if (launch.kernel->waits_for_host) return Waiting::kLikely;
  if (launch.kernel->is_collective || launch.kernel->is_excluded) return Waiting::kPerhaps;
  if (services_.session.settings.replay == record::Replay::kAlways) return Waiting::kNo;
  if (launch.conduct.calls_runtime) return Waiting::kPerhaps;
  if (!launch.conduct.polls) return Waiting::kNo;
  const auto trials = trials_.find(launch.kernel);
  if (trials == trials_.end()) return Waiting::kPerhaps;
  if (trials->second.has_failed) return Waiting::kLikely;
  // With no other block to wait for, it waits for something outside itself if it waits at all.
  const bool is_proven = trials->second.Prove(launch) && !launch.has_one_block && !HasPartners();
  return is_proven ? Waiting::kNo : Waiting::kPerhaps;
}

bool WaitGuard::Trials::Prove(const CallFacts& launch) const {
  const auto alike =
      passed_with.find({launch.shape, launch.hashes.arguments, launch.hashes.buffers});
  return passed >= kPassesForKernel ||
         (alike != passed_with.end() && alike->second >= kPassesForArguments);
}

void WaitGuard::NoteQueued(Waiting waiting) { queued_ = std::max(queued_, waiting); }

bool WaitGuard::IsSureToEnd() { return queued_ == Waiting::kNo || Await(0); }

bool WaitGuard::AwaitIdle() {
  if (queued_ == Waiting::kNo) return Await(PatienceFor(queued_));
  // A program that waits in every turn of its loop must not pay for it in every turn.
  constexpr int64_t kFirstAllowanceNs = 1'000'000'000;
  constexpr int64_t kRunTimePerAllowance = 50;
  const int64_t allowance_ns = kFirstAllowanceNs - waited_in_vain_ns_ +
                               (record::SteadyNanoseconds() - start_ns_) / kRunTimePerAllowance;
  return Await(std::min(PatienceFor(queued_), allowance_ns));
}

// An event for the whole context queues nothing on the GPU, and takes under a microsecond.
bool WaitGuard::Await(int64_t patience_ns) {
  const Driver& driver = services_.driver;
  if (!earlier_work_ &&
      driver.cuEventCreate(&earlier_work_, CU_EVENT_DISABLE_TIMING) != CUDA_SUCCESS) {
    return false;
  }
  if (has_timed_out_ && driver.cuEventQuery(earlier_work_) != CUDA_SUCCESS) return false;
  has_timed_out_ = false;
  if (driver.cuCtxRecordEvent(context_, earlier_work_) != CUDA_SUCCESS) return false;
  const int64_t begin_ns = record::SteadyNanoseconds();
  for (int64_t waited_ns = 0;; waited_ns = record::SteadyNanoseconds() - begin_ns) {
    const CUresult state = driver.cuEventQuery(earlier_work_);
    if (state == CUDA_SUCCESS) {
      queued_ = Waiting::kNo;
      services_.holdups.NoteDrained(waited_ns);
    }
    // The program hears of a kernel that failed from its own next call.
    if (state != CUDA_ERROR_NOT_READY) return state == CUDA_SUCCESS;
    if (waited_ns >= patience_ns) {
      has_timed_out_ = patience_ns > 0;
      waited_in_vain_ns_ += waited_ns;
      return false;
    }
    constexpr int64_t kSpinNs = 1'000'000;
    if (waited_ns > kSpinNs) std::this_thread::sleep_for(std::chrono::microseconds(50));
  }
}

bool WaitGuard::AllowsTrial(const CallFacts& launch) {
  if (launch.kernel->is_collective || launch.kernel->waits_for_host) return false;
  Trials& trials = trials_[launch.kernel];
  trials.was_refused |= launch.conduct.calls_runtime || HasPartners() || trials.has_failed ||
                        trials.begun == kMostTrials;
  return !trials.was_refused;
}

bool WaitGuard::AwaitTrial(const CallFacts& launch) {
  Trials& trials = trials_[launch.kernel];
  ++trials.begun;
  if (Await(launch.has_one_block ? kOneBlockTrialNs : PatienceFor(Waiting::kPerhaps))) return true;
  trials.has_failed = true;
  NoteQueued(Waiting::kLikely);
  return false;
}

void WaitGuard::NotePassed(const CallFacts& launch) {
  Trials& trials = trials_[launch.kernel];
  ++trials.passed;
  ++trials.passed_with[{launch.shape, launch.hashes.arguments, launch.hashes.buffers}];
}

void WaitGuard::ExplainGaps() const {
  for (const auto& [kernel, trials] : trials_) {
    if (trials.passed > 0 && !trials.has_failed && !trials.was_refused) continue;
    services_.session.recorder.AddNote(
        "may_wait", Format("{} may wait for something that comes later, so it was timed but not "
                           "counted. If it always ends by itself, pass --replay kernel.",
                           ElideEnd(kernel->name, 48)));
  }
}

}  // namespace ridge::collector::cuda

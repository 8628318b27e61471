#include "cuda/wait_guard.hpp"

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

Waiting WaitGuard::Judge(const CallFacts& launch) const {
  if (launch.kernel->waits_for_host) return Waiting::kLikely;
  if (launch.kernel->is_collective || launch.kernel->is_excluded) return Waiting::kPerhaps;
  if (services_.session.settings.replay == record::Replay::kAlways) return Waiting::kNo;
  if (launch.conduct.calls_runtime) return Waiting::kPerhaps;
  if (!launch.conduct.polls) return Waiting::kNo;
  const auto found = trials_.find(launch.kernel);
  const Trials untried;
  const Trials& trials = found == trials_.end() ? untried : found->second;
  if (trials.has_failed) return Waiting::kLikely;
  // With no other block to wait for, it waits for something outside itself if it waits at all.
  if (launch.has_one_block) return trials.passed == 0 ? Waiting::kLikely : Waiting::kPerhaps;
  return trials.Prove(launch) && !services_.is_shared ? Waiting::kNo : Waiting::kPerhaps;
}

bool WaitGuard::Trials::Prove(const CallFacts& launch) const {
  const auto alike = passed_with.find({launch.shape, launch.hashes.arguments});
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
    if (state == CUDA_SUCCESS) queued_ = Waiting::kNo;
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

// Where memory is shared, a peer may have released the kernel.
bool WaitGuard::AllowsTrial(const CallFacts& launch) {
  if (launch.kernel->is_collective || launch.kernel->waits_for_host) return false;
  const Trials& trials = trials_[launch.kernel];
  const bool allows = !launch.conduct.calls_runtime && !services_.is_shared && !trials.has_failed &&
                      trials.begun < kMostTrials;
  if (!allows) NoteUncounted(*launch.kernel);
  return allows;
}

bool WaitGuard::AwaitTrial(const CallFacts& launch) {
  Trials& trials = trials_[launch.kernel];
  ++trials.begun;
  if (Await(launch.has_one_block ? kOneBlockTrialNs : PatienceFor(Waiting::kPerhaps))) return true;
  trials.has_failed = true;
  NoteQueued(Waiting::kLikely);
  NoteUncounted(*launch.kernel);
  return false;
}

void WaitGuard::NotePassed(const CallFacts& launch) {
  Trials& trials = trials_[launch.kernel];
  ++trials.passed;
  ++trials.passed_with[{launch.shape, launch.hashes.arguments}];
}

void WaitGuard::NoteUncounted(const Kernel& kernel) {
  if (std::exchange(trials_[&kernel].is_noted, true)) return;
  services_.session.recorder.AddNote(
      "may_wait", Format("{} may wait for something that comes later, so it was timed but not "
                         "counted. If it always ends by itself, pass --replay kernel.",
                         ElideEnd(kernel.name, 48)));
}

}  // namespace ridge::collector::cuda

#include "counting_replay/simulation.hpp"

#include <algorithm>
#include <cmath>
#include <deque>
#include <utility>

#include "counting/policy.hpp"
#include "record/amd_counter.hpp"

namespace ridge::test {
namespace {

using namespace collector;

// From docs/collection-cost.md.
constexpr double kOpenNs = 300e6;
constexpr double kCountedLaunchNs = 1e6;
constexpr double kReplayedPassNs = 17e6;
constexpr double kEvaluationNs = 15e6;
constexpr double kTimesComeAfterNs = 100e6;
constexpr size_t kBlockCapacity = 48;
double PassChangeNs(size_t pass) { return pass < 9 && pass != 3 ? 20e6 : 3e6; }

Policy PolicyFor(const Machine& machine, Budget& budget) {
  const bool is_rocm = machine.back_end == BackEnd::kRocm;
  record::Plan plan{std::vector<record::Pass>(machine.Passes()), kSummaryPasses};
  for (size_t pass = 0; pass < machine.Passes(); ++pass) {
    if (is_rocm) plan.passes[pass].counters.emplace_back(record::kAmdCycleCounter);
    if (machine.ReadsTime(pass) && machine.ReadsInstructions(pass))
      plan.passes[pass].counters.emplace_back(kSentinelCounter);
  }
  return {plan, machine.back_end == BackEnd::kCuda ? record::Replay::kAuto : record::Replay::kNever,
          is_rocm ? kRocmCosts : kCudaCosts, budget};
}

// Plays the parts of collector::Sampler and of the GPU.
class Simulation {
 public:
  explicit Simulation(const Machine& machine)
      : machine_(machine), policy_(PolicyFor(machine, budget_)) {}

  PassSet Launch(const TrueLaunch& launch, double host_ns) {
    now_ns_ += host_ns;
    Deliver();
    const LaunchEvidence outside = machine_.Show(launch, {});
    const WorkKey key{uint64_t{launch.kernel} << 32 | launch.shape, outside.arguments};
    policy_.Observe({.key = key, .buffers = outside.buffers, .is_product = launch.is_product});
    const size_t replayed = policy_.ReplayPasses();
    const PassSet passes = replayed > 0 ? Replay(replayed) : Rotate();
    gpu_ns_ = std::max(gpu_ns_, now_ns_) + launch.duration_ns;
    if (passes.none()) {
      times_.push_back({gpu_ns_ + kTimesComeAfterNs, {key, outside}});
      return passes;
    }
    Finding& finding = block_.emplace_back(policy_.Count(passes));
    const LaunchEvidence read = machine_.Show(launch, passes);
    finding.launch.instructions = read.instructions;
    finding.launch.duration_ns = read.duration_ns;
    now_ns_ = gpu_ns_;
    Spend(kCountedLaunchNs);
    if (replayed > 0 || machine_.back_end == BackEnd::kRocm) Drain();
    return passes;
  }

  [[nodiscard]] double AddedSeconds() const { return added_ns_ / 1e9; }

 private:
  int64_t Spend(double time_ns) {
    now_ns_ += machine_.slowness * time_ns;
    added_ns_ += machine_.slowness * time_ns;
    return std::llround(machine_.slowness * time_ns);
  }

  void Deliver() {
    if (now_ns_ >= evaluated_at_ns_) Collect();
    for (; !times_.empty() && times_.front().first <= now_ns_; times_.pop_front()) {
      const Finding& timed = times_.front().second;
      policy_.Seen().AddTime(timed.key, timed.launch.duration_ns);
    }
  }

  void Collect() {
    for (const Finding& finding : std::exchange(evaluating_, {})) policy_.Seen().Add(finding);
  }

  void End() {
    if (bank_.running_pass) bank_.next_pass = (*bank_.running_pass + 1) % bank_.open_passes;
    bank_.running_pass.reset();
    if (block_.empty()) return;
    Collect();
    evaluating_ = std::exchange(block_, {});
    evaluated_at_ns_ = now_ns_ + kEvaluationNs;
  }

  void Drain() {
    End();
    Collect();
  }

  int64_t Open(size_t passes) {
    End();
    if (passes == bank_.open_passes) return 0;
    bank_ = {.open_passes = passes};
    return Spend(kOpenNs);
  }

  int64_t SkipTo(size_t pass) {
    int64_t spent_ns = 0;
    for (; bank_.next_pass != pass; bank_.next_pass = (bank_.next_pass + 1) % bank_.open_passes)
      spent_ns += Spend(PassChangeNs(bank_.next_pass));
    return spent_ns;
  }

  PassSet Replay(size_t passes) {
    Open(passes);
    const int64_t skipping_ns = SkipTo(0);
    budget_.SpendOnReplay(Spend(kReplayedPassNs * static_cast<double>(passes)), passes,
                          skipping_ns);
    return FirstPasses(passes);
  }

  PassSet Rotate() {
    while (true) {
      bank_.is_block_full = block_.size() == kBlockCapacity;
      const auto [action, number] = policy_.Next(bank_, std::llround(now_ns_));
      if (action == Decision::kEnd || action == Decision::kOverBudget) End();
      if (action == Decision::kDrain) Drain();
      if (action == Decision::kOpen) budget_.SpendOnRotation(Open(number));
      if (action == Decision::kLeave || action == Decision::kOverBudget) return {};
      if (action == Decision::kJoin) return PassSet().set(*bank_.running_pass);
      if (action != Decision::kStart) continue;
      if (machine_.back_end != BackEnd::kRocm) {
        budget_.SpendOnRotation(SkipTo(number) + Spend(PassChangeNs(number)));
        bank_.running_pass = number;
      }
      return PassSet().set(number);
    }
  }

  const Machine machine_;
  Budget budget_{2, 30, 0};
  Policy policy_;
  BankState bank_;
  double now_ns_ = 0;
  double gpu_ns_ = 0;  // When the GPU will have done all that is queued.
  double added_ns_ = 0;
  std::vector<Finding> block_;
  std::vector<Finding> evaluating_;
  double evaluated_at_ns_ = 0;
  std::deque<std::pair<double, Finding>> times_;  // Of uncounted launches, and when they come.
};

}  // namespace

Counting Simulate(const Stream& stream, const Machine& machine) {
  Simulation simulation(machine);
  Counting counting;
  for (const TrueLaunch& launch : stream.launches)
    counting.passes.push_back(simulation.Launch(launch, stream.host_ns));
  counting.added_s = simulation.AddedSeconds();
  return counting;
}

}  // namespace ridge::test

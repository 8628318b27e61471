#include "counting/policy.hpp"

#include <algorithm>
#include <utility>

namespace ridge::collector {
namespace {

size_t SummaryPasses(const record::Plan& plan) {
  constexpr size_t kFewestPassesSaved = 6;
  const size_t all = plan.passes.size();
  const bool pays = plan.summary_passes > 0 && plan.summary_passes + kFewestPassesSaved <= all;
  return pays ? plan.summary_passes : all;
}

}  // namespace

Policy::Policy(record::Plan plan, record::Replay replay, Costs costs, Budget& budget)
    : plan_(std::move(plan)),
      replay_(replay),
      costs_(costs),
      summary_passes_(SummaryPasses(plan_)),
      summary_(FirstPasses(summary_passes_)),
      budget_(budget),
      ledger_(plan_, costs.readings) {
  if (plan_.focus_passes > 0) focus_.emplace();
}

bool Policy::Observe(const Request& request) {
  request_ = request;
  sighting_ = ledger_.Observe(request.key, request.buffers);
  forecast_.Add(request.key, sighting_.gap);
  Notice(request);
  return request.is_picked || sighting_.is_new || Wanted(request.key).any() ||
         (is_focused_ && focus_->IsDue());
}

void Policy::Notice(const Request& request) {
  if (!focus_) return;
  kernels_ += request.is_first;
  has_framework_ |= request.is_stock;
  is_focused_ |= has_framework_ || !request.is_countable || ledger_.IsLargeProgram();
  if (request.is_tuning) focus_->NoteTuning();
  request.is_countable ? focus_->Observe(request.key, request.buffers) : focus_->Pass();
}

void Policy::AddTime(WorkKey key, double duration_ns) {
  if (focus_) focus_->AddTime(key, duration_ns);
  if (!is_focused_) ledger_.AddTime(key, duration_ns);
}

PassSet Policy::Wanted(WorkKey key) const {
  return is_focused_ ? focus_->Wanted(key) : ledger_.NeedsOf(key).wanted;
}

bool Policy::Wants(WorkKey key, int64_t now_ns) const {
  const bool is_wanted = ledger_.NeedsOf(key).wanted.any() && budget_.AllowsRotation(now_ns);
  if (!is_focused_) return is_wanted;
  return focus_->Wanted(key).any() || focus_->IsDue() || (is_wanted && IsBenchmark());
}

size_t Policy::RunsOf(size_t passes) const {
  size_t runs = passes;
  for (size_t pass = 0; pass < passes; ++pass) runs += plan_.passes[pass].extra_runs;
  return runs;
}

// Such a program may launch each of its few kernels only once, so they cannot wait for a round.
bool Policy::IsBenchmark() const {
  constexpr size_t kMostWorkOfScript = 8;  // A model takes more to set up its weights.
  return !ledger_.IsLargeProgram() && rounds_ == 0 &&
         (!has_framework_ || ledger_.Launches() + request_.transfers <= kMostWorkOfScript);
}

size_t Policy::ReplayPasses() const {
  const size_t all = plan_.passes.size();
  if (replay_ == record::Replay::kNever) return 0;
  if (request_.is_picked) return all;
  if (replay_ == record::Replay::kAlways)
    return sighting_.is_new || ledger_.NeedsOf(request_.key).missing.any() ? all : 0;
  if (!sighting_.is_new || (is_focused_ && (request_.is_stock || !IsBenchmark()))) return 0;
  // A short script's products take nearly all of its time, but come after the kernels that fill
  // their inputs.
  const bool is_favoured = request_.is_product && !ledger_.IsLargeProgram();
  const Budget::Depth depth =
      budget_.ReplayDepth(RunsOf(summary_passes_), RunsOf(all), is_favoured);
  if (depth == Budget::Depth::kNone) return 0;
  return depth == Budget::Depth::kAll ? all : summary_passes_;
}

Finding Policy::Count(const PassSet& passes) {
  const Finding finding{request_.key,
                        {.position = sighting_.position,
                         .arguments = request_.key.arguments,
                         .buffers = request_.buffers,
                         .passes = passes}};
  ledger_.Attempt(finding);
  if (focus_) focus_->AddCounted(request_.key, passes);
  if (passes.count() == 1) budget_.SpendOnRotation(costs_.launch_ns);
  return finding;
}

// The summary's passes come first, so that a program which ends early has a summary of every kernel
// rather than some passes of each.
Decision Policy::Next(const BankState& bank, int64_t now_ns) {
  // A new kernel that was not replayed may never come again, and only the timer can describe it.
  if (focus_ && (request_.is_first || !budget_.AllowsRotation(now_ns))) is_focused_ = true;
  if (is_focused_) return NextInFocus(bank, now_ns);
  const Ledger::Needs needs = ledger_.NeedsOf(request_.key);
  const bool lacks_summary = (needs.untried & summary_).any();
  PassSet wanted = lacks_summary ? needs.untried & summary_ : needs.wanted;
  if (wanted.none() && request_.is_picked) wanted = ledger_.Rotated();
  if (wanted.none() && !bank.running_pass) return {Decision::kLeave};
  if (!request_.is_picked && !budget_.AllowsRotation(now_ns)) return {Decision::kOverBudget};
  if (costs_.pass_change_ns == 0) return NextAtNoCost(bank, wanted | needs.untried, needs);
  if (lacks_summary) {
    last_launch_without_summary_ = ledger_.Launches();
    longest_gap_without_summary_ = std::max(longest_gap_without_summary_, sighting_.gap);
  }
  return bank.running_pass ? NextInBlock(bank, wanted, lacks_summary)
                           : NextBlock(bank, wanted, lacks_summary);
}

// A running pass is one that the back end is bound to. Otherwise missing passes come in the plan's
// order, and those for a survey or a pick go round.
Decision Policy::NextAtNoCost(const BankState& bank, const PassSet& wanted,
                              const Ledger::Needs& needs) {
  if (bank.running_pass) return {wanted[*bank.running_pass] ? Decision::kJoin : Decision::kLeave};
  if (needs.untried.any())
    return {Decision::kStart, ledger_.TallyOf(request_.key).LeastTried(needs.untried)};
  if (needs.missing.any()) last_repeat_ = plan_.passes.size() - 1;
  do {
    last_repeat_ = (last_repeat_ + 1) % plan_.passes.size();
  } while (!wanted[last_repeat_]);
  return {Decision::kStart, last_repeat_};
}

Decision Policy::NextInBlock(const BankState& bank, const PassSet& wanted, bool lacks_summary) {
  const size_t pass = *bank.running_pass;
  if (!bank.is_block_full) {
    if (wanted[pass]) last_useful_launch_ = ledger_.Launches();
    const bool is_urgent = lacks_summary && !summary_[pass];
    if (wanted[pass] || (!is_urgent && IsWantedSoon(pass))) return {Decision::kJoin};
  }
  // Left alone, a small program may queue all its other launches before the findings are in.
  return {wanted.none() && !ledger_.IsLargeProgram() ? Decision::kDrain : Decision::kEnd};
}

Decision Policy::NextBlock(const BankState& bank, const PassSet& wanted, bool lacks_summary) {
  const size_t all = plan_.passes.size();
  if (bank.open_passes == 0) return {Decision::kOpen, all};
  if (lacks_summary && bank.open_passes > summary_passes_ && (wanted >> bank.next_pass).none())
    return {Decision::kOpen, summary_passes_};  // Rather than go all the way round.
  if (bank.open_passes < all && (wanted & summary_).none()) {
    // Wait until a few turns of the program's loop have brought no launch without a summary.
    constexpr uint64_t kTurns = 2;
    const uint64_t waited = ledger_.Launches() - last_launch_without_summary_;
    return waited > kTurns * longest_gap_without_summary_ ? Decision{Decision::kOpen, all}
                                                          : Decision{};
  }
  size_t skipped = 0;
  while (!wanted[(bank.next_pass + skipped) % bank.open_passes]) ++skipped;
  // Skipping a pass costs as much as starting it, while a large loop soon brings a launch that
  // wants a nearer one. Each launch that goes by uncounted makes a longer skip worth its price.
  constexpr uint64_t kLaunchesPerSkippedPass = 40;
  const bool is_urgent = request_.is_picked || (lacks_summary && summary_passes_ < all);
  if (!is_urgent && ledger_.IsLargeProgram() && forecast_.Exists() &&
      ledger_.Launches() - last_useful_launch_ < skipped * kLaunchesPerSkippedPass) {
    return {Decision::kLeave};
  }
  last_useful_launch_ = ledger_.Launches();
  return {Decision::kStart, (bank.next_pass + skipped) % bank.open_passes};
}

// The first round goes ahead whatever replays have spent, as the top kernels are what matters most.
void Policy::Choose(bool has_timer, int64_t now_ns) {
  constexpr double kOpeningNs = 0.5e9;
  constexpr double kLaterRoundNs = 0.8e9;
  constexpr double kLeastRoundNs = 2e9;
  const double left_ns = budget_.LeftForBoth(now_ns);
  const auto room_for = [&](size_t passes) {
    const auto each_ns = static_cast<double>(passes * (costs_.launch_ns + costs_.pass_change_ns));
    return static_cast<size_t>(std::max(left_ns - kOpeningNs, 0.0) / each_ns);
  };
  const bool affords_all = !has_framework_ && room_for(plan_.passes.size()) >= kernels_;
  round_passes_ = affords_all ? plan_.passes.size()
                  : has_timer ? plan_.focus_passes
                              : summary_passes_;
  // In a large loop, passes that no launch is waiting for take as long again.
  focus_->Choose(FirstPasses(round_passes_) & ledger_.Rotated(),
                 room_for(round_passes_) / (affords_all ? 1 : 2));
  if (rounds_ > 0 && left_ns < kLaterRoundNs) focus_->EndRound();
  rounds_ += focus_->IsInRound();
  round_limit_ns_ = left_ns - std::max(1.2 * left_ns, kLeastRoundNs);
}

Decision Policy::NextInFocus(const BankState& bank, int64_t now_ns) {
  if (focus_->IsInRound() && budget_.LeftForBoth(now_ns) < round_limit_ns_) focus_->EndRound();
  const PassSet wanted = focus_->Wanted(request_.key);
  if (const std::optional<size_t> pass = bank.running_pass) {
    return {!bank.is_block_full && (wanted[*pass] || IsWantedSoon(*pass)) ? Decision::kJoin
                                                                          : Decision::kEnd};
  }
  if (focus_->IsDue()) return {Decision::kChoose};
  if (!focus_->IsInRound()) {
    // A new kernel that was not replayed needs the timer.
    const bool may_replay_more = IsBenchmark() && !request_.is_first && sighting_.position < 8;
    return {bank.open_passes == 0 || may_replay_more ? Decision::kLeave : Decision::kClose};
  }
  if (wanted.none()) return {Decision::kLeave};
  if (bank.open_passes != round_passes_) return {Decision::kOpen, round_passes_};
  // Skipping a pass costs as much as counting in it, so wait for a launch that wants the next one.
  const PassSet of_any = focus_->HasGoneRound() ? wanted : focus_->WantedOfAny();
  size_t pass = bank.next_pass % round_passes_;
  while (!of_any[pass]) pass = (pass + 1) % round_passes_;
  return wanted[pass] ? Decision{Decision::kStart, pass} : Decision{};
}

// Soon enough that counting the launches until then costs less than a change of pass.
bool Policy::IsWantedSoon(size_t pass) const {
  const int64_t soon = costs_.pass_change_ns / costs_.launch_ns;
  if (is_focused_ && focus_->IsWantedWithin(pass, soon)) return true;
  for (int64_t steps = 1; steps <= soon && forecast_.Exists(); ++steps) {
    if (Wanted(forecast_.Ahead(steps))[pass]) return true;
  }
  return false;
}

}  // namespace ridge::collector

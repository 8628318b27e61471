#include "core/sampler.hpp"

#include <limits>
#include <string>

namespace ridge::collector {
namespace {

constexpr int64_t kNever = std::numeric_limits<int64_t>::max();

}  // namespace

Sampler::Sampler(Session& session, CounterBank& bank)
    : session_(session),
      bank_(bank),
      watch_(session.TakeWatch()),
      policy_(session.settings.plan, session.settings.replay, kCudaCosts, session.budget),
      blocks_(session, bank, policy_) {}

template <typename Action>
bool Sampler::Try(Action action) {
  try {
    action();
    return true;
  } catch (const CountersBusy& error) {
    session_.recorder.AddNote("counters_busy",
                              Format("Launches were only timed while {}.", error.what()));
    retry_at_ns_ = record::SteadyNanoseconds() + retry_delay_ns_;
    retry_delay_ns_ += retry_delay_ns_ / 2;
  } catch (const Error& error) {
    session_.recorder.AddNote("counters_unavailable",
                              Format("Launches were only timed, as {}.", error.what()));
    retry_at_ns_ = kNever;
  }
  try {
    blocks_.Close();
  } catch (const Error&) {
    retry_at_ns_ = kNever;  // The first failure is the one to report.
  }
  return false;
}

bool Sampler::IsAvailable() const {
  return retry_at_ns_ == 0 || record::SteadyNanoseconds() >= retry_at_ns_;
}

Request Sampler::RequestOf(const Candidate& candidate) {
  return {.key = WorkKey::Of(candidate.launch),
          .buffers = candidate.launch.buffers_hash,
          .is_picked = candidate.demand == Demand::kCount,
          .is_product = candidate.kernel->is_product,
          .is_stock = candidate.kernel->is_stock,
          .is_first = candidate.launch.number == 1,
          .is_tuning = candidate.kernel->waits_for_host,
          .is_countable = !candidate.launch.uncountable,
          .transfers = candidate.transfers};
}

bool Sampler::BeginLaunch(const Candidate& candidate) {
  AbsorbResults();
  const bool is_of_interest =
      policy_.Observe(RequestOf(candidate)) || (HoldsCounters() && !ExpectsMore());
  if (candidate.demand == Demand::kTimeOnly || !IsAvailable()) {
    Interrupt();
    return false;
  }
  if (!is_of_interest && !IsCounting()) return false;
  watch_.kernel.Set(candidate.kernel->name);
  watch_.since_ns = record::SteadyNanoseconds();
  bool counted = false;
  Try([&] {
    counted = Replay(candidate);
    if (counted) return;
    const int64_t start_ns = record::SteadyNanoseconds();
    counted = Rotate(candidate);
    session_.budget.SpendOnRotation(record::SteadyNanoseconds() - start_ns);
  });
  if (counted) {
    blocks_.Add(candidate.launch);
  } else {
    watch_.since_ns = 0;
  }
  return counted;
}

bool Sampler::Rotate(const Candidate& candidate) {
  while (true) {
    const Decision decision = policy_.Next(blocks_.State(), record::SteadyNanoseconds());
    switch (decision.action) {
      case Decision::kOverBudget:
        session_.recorder.AddNote("counting_budget", kOverBudgetMessage);
        blocks_.End();
        return false;
      case Decision::kLeave:
        return false;
      case Decision::kJoin:
        return true;
      case Decision::kStart:
        if (!AwaitIdle(candidate)) return false;
        blocks_.StartPass(decision.number);
        return true;
      case Decision::kOpen:
        if (!AwaitIdle(candidate)) return false;
        blocks_.Open(decision.number);
        break;
      case Decision::kClose:
        if (!bank_.AwaitIdle()) return false;
        blocks_.Collect(Blocks::Wait::kYes);
        blocks_.Close();
        return false;
      case Decision::kChoose:
        if (bank_.AwaitIdle()) bank_.FlushTimes();
        AbsorbResults();
        policy_.Choose(bank_.HasTimer(), record::SteadyNanoseconds());
        break;
      case Decision::kEnd:
      case Decision::kDrain:
        blocks_.End();
        if (decision.action == Decision::kDrain) blocks_.Collect(Blocks::Wait::kYes);
    }
  }
}

bool Sampler::Replay(const Candidate& candidate) {
  const size_t passes = policy_.ReplayPasses();
  if (passes == 0 || !IsSafeToReplay(candidate)) return false;
  const int64_t opening_ns = record::SteadyNanoseconds();
  blocks_.Open(passes);
  const int64_t start_ns = record::SteadyNanoseconds();
  session_.budget.SpendOnRotation(start_ns - opening_ns);  // Which would need that too.
  blocks_.StartReplay();
  replay_start_ns_ = record::SteadyNanoseconds();
  replay_preparation_ns_ = replay_start_ns_ - start_ns;
  return true;
}

bool Sampler::IsSafeToReplay(const Candidate& candidate) {
  if (session_.settings.replay == record::Replay::kAlways) return AwaitIdle(candidate);
  const bool is_picked = candidate.demand == Demand::kCount;
  if (!is_picked && !bank_.HasRoomForReplay()) return false;
  const int64_t start_ns = record::SteadyNanoseconds();
  std::string objection = candidate.calls_out
                              ? "their calls of printf, malloc or the like would be repeated"
                              : session_.replay_guard.Objection();
  if (objection.empty()) {
    if (!AwaitIdle(candidate)) return false;
    objection = session_.replay_guard.Objection();  // A host function may have woken a thread.
    if (objection.empty()) return true;
  }
  session_.budget.SpendOnRefusal(record::SteadyNanoseconds() - start_ns);
  record::Note note{"not_replayed",
                    Format("Some launches were not replayed, as {}. If that does no harm in this "
                           "program, pass --replay kernel.",
                           objection)};
  if (is_picked) {
    session_.recorder.AddNote(note.code, note.message);
  } else if (!policy_.Seen().IsLargeProgram()) {  // Its loop is left to rotation in any case.
    withheld_[candidate.launch.kernel] = {WorkKey::Of(candidate.launch), std::move(note)};
  }
  return false;
}

bool Sampler::AwaitIdle(const Candidate& candidate) {
  if (bank_.AwaitIdle()) return true;
  withheld_[candidate.launch.kernel] = {
      WorkKey::Of(candidate.launch),
      {"gpu_not_idle",
       "Some launches were only timed, as earlier work had not ended and may have been waiting for "
       "them."}};
  return false;
}

void Sampler::ExplainGaps() {
  for (const auto& [kernel, withheld] : withheld_) {
    const auto& [key, note] = withheld;
    if (policy_.Seen().NeedsOf(key).untried.any())
      session_.recorder.AddNote(note.code, note.message);
  }
}

void Sampler::EndLaunch(bool succeeded) {
  if (!succeeded) blocks_.RemoveLast();
  if (blocks_.IsReplaying() && Try([&] { blocks_.End(); })) {
    blocks_.Collect(Blocks::Wait::kYes);
    session_.budget.SpendOnReplay(record::SteadyNanoseconds() - replay_start_ns_,
                                  policy_.RunsOf(blocks_.State().open_passes),
                                  replay_preparation_ns_);
  }
  watch_.since_ns = 0;
  last_counted_ns_ = record::SteadyNanoseconds();
}

void Sampler::AddTime(WorkKey key, double duration_ns) {
  const std::lock_guard lock(times_mutex_);
  times_.emplace_back(key, duration_ns);
}

void Sampler::AbsorbResults() {
  blocks_.Collect(Blocks::Wait::kNo);
  const std::lock_guard lock(times_mutex_);
  for (const auto& [key, duration_ns] : times_) policy_.AddTime(key, duration_ns);
  times_.clear();
}

bool Sampler::Wants(const record::Launch& launch, Demand demand) const {
  return demand != Demand::kTimeOnly && IsAvailable() &&
         (demand == Demand::kCount ||
          policy_.Wants(WorkKey::Of(launch), record::SteadyNanoseconds()));
}

void Sampler::Interrupt() {
  if (!IsCounting()) return;
  watch_.since_ns = record::SteadyNanoseconds();
  Try([&] { blocks_.End(); });
  watch_.since_ns = 0;
}

void Sampler::Drain() {
  Interrupt();
  blocks_.Collect(Blocks::Wait::kYes);
}

void Sampler::Release() {
  Drain();
  if (HoldsCounters()) Try([&] { blocks_.Close(); });
}

}  // namespace ridge::collector

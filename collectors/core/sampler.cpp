#include "core/sampler.hpp"

#include <limits>

namespace ridge::collector {
namespace {

constexpr int64_t kNever = std::numeric_limits<int64_t>::max();

record::Watch& TakeWatch(record::LiveStatus& status) {
  return status.watches[status.watchers++ % status.watches.size()];
}

}  // namespace

Sampler::Sampler(Session& session, CounterBank& bank)
    : session_(session),
      watch_(TakeWatch(*session.status)),
      ledger_(session.settings.plan),
      blocks_(session, bank, ledger_),
      rotation_(session, bank, ledger_, blocks_) {}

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
    rotation_.Close();
  } catch (const Error&) {
    retry_at_ns_ = kNever;  // The first failure is the one to report.
  }
  return false;
}

bool Sampler::IsAvailable() const {
  return retry_at_ns_ == 0 || record::SteadyNanoseconds() >= retry_at_ns_;
}

bool Sampler::BeginLaunch(const Candidate& candidate) {
  AbsorbResults();
  const Ledger::Sighting sighting = rotation_.Observe(candidate.launch);
  if (candidate.demand == Demand::kTimeOnly || !IsAvailable()) {
    Interrupt();
    return false;
  }
  if (candidate.demand == Demand::kCount || ledger_.Wanted(WorkKey::Of(candidate.launch)).any() ||
      sighting.is_new || IsCounting()) {
    watch_.kernel.Set(candidate.kernel->name);
    watch_.since_ns = record::SteadyNanoseconds();
    bool counted = false;
    if (Try([&] { counted = rotation_.Prepare(candidate, sighting); }) && counted) {
      blocks_.Add(candidate);
      return true;
    }
    watch_.since_ns = 0;
  }
  return false;
}

void Sampler::EndLaunch(bool succeeded) {
  if (!succeeded) blocks_.RemoveLast();
  Try([&] { rotation_.Complete(); });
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
  for (const auto& [key, duration_ns] : times_) ledger_.AddTime(key, duration_ns);
  times_.clear();
}

bool Sampler::Wants(const record::Launch& launch, Demand demand) const {
  if (demand == Demand::kTimeOnly || !IsAvailable()) return false;
  return demand == Demand::kCount ||
         (ledger_.Wanted(WorkKey::Of(launch)).any() && session_.budget.AllowsRotation());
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
  if (HoldsCounters()) Try([&] { rotation_.Close(); });
}

}  // namespace ridge::collector

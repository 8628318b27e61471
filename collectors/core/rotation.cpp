#include "core/rotation.hpp"

#include <algorithm>

namespace ridge::collector {
namespace {

// Counting this many launches for nothing costs as much as a change of pass.
constexpr uint64_t kPatience = 16;
constexpr int64_t kCountedLaunchNs = 1'000'000;

size_t SummaryPasses(const record::Plan& plan) {
  constexpr size_t kFewestPassesSaved = 6;
  const size_t all = plan.passes.size();
  const bool pays = plan.summary_passes > 0 && plan.summary_passes + kFewestPassesSaved <= all;
  return pays ? plan.summary_passes : all;
}

}  // namespace

Rotation::Rotation(Session& session, CounterBank& bank, Ledger& ledger, Blocks& blocks)
    : session_(session),
      bank_(bank),
      ledger_(ledger),
      blocks_(blocks),
      all_passes_(session.settings.plan.passes.size()),
      summary_passes_(SummaryPasses(session.settings.plan)) {
  for (size_t pass = 0; pass < summary_passes_; ++pass) summary_.set(pass);
}

Ledger::Sighting Rotation::Observe(const record::Launch& launch) {
  forecast_.Add(WorkKey::Of(launch));
  return ledger_.Observe(WorkKey::Of(launch), launch.buffers_hash);
}

bool Rotation::Prepare(const Candidate& candidate, Ledger::Sighting sighting) {
  if (const size_t passes = ReplayDepth(candidate, sighting);
      passes > 0 && IsSafeToReplay(candidate)) {
    Replay(passes);
    return true;
  }
  if (!blocks_.IsRunning() && Wanted(candidate).none()) return false;
  if (candidate.demand != Demand::kCount && !session_.budget.AllowsRotation()) {
    session_.recorder.AddNote("counting_budget",
                              "Counting was cut short by --counting-budget; raise it to get more.");
    blocks_.End();
    return false;
  }
  const int64_t start_ns = record::SteadyNanoseconds();
  const bool counted = Rotate(candidate, sighting);
  session_.budget.SpendOnRotation(record::SteadyNanoseconds() - start_ns +
                                  (counted ? kCountedLaunchNs : 0));
  return counted;
}

void Rotation::Complete() {
  if (!blocks_.IsReplaying()) return;
  blocks_.End();
  blocks_.Collect(Blocks::Wait::kYes);
  session_.budget.SpendOnReplay(record::SteadyNanoseconds() - replay_start_ns_,
                                RunsOf(open_passes_), replay_preparation_ns_);
}

size_t Rotation::ReplayDepth(const Candidate& candidate, Ledger::Sighting sighting) const {
  const bool picked = candidate.demand == Demand::kCount;
  const record::Replay mode = session_.settings.replay;
  if (mode == record::Replay::kNever) return 0;
  if (mode == record::Replay::kAlways) {
    const bool lacks_passes = ledger_.Missing(WorkKey::Of(candidate.launch)).any();
    return picked || sighting.is_new || lacks_passes ? all_passes_ : 0;
  }
  if (picked) return all_passes_;
  if (!sighting.is_new) return 0;
  // A short script's products take nearly all of its time, but come after the kernels that fill
  // their inputs.
  const bool is_favoured = candidate.kernel->is_product && !ledger_.IsLargeProgram();
  const Budget::Depth depth =
      session_.budget.ReplayDepth(RunsOf(summary_passes_), RunsOf(all_passes_), is_favoured);
  if (depth == Budget::Depth::kNone || !bank_.HasRoomForReplay()) return 0;
  return depth == Budget::Depth::kAll ? all_passes_ : summary_passes_;
}

bool Rotation::IsSafeToReplay(const Candidate& candidate) {
  if (session_.settings.replay == record::Replay::kAlways) return AwaitIdle(candidate);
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
  if (candidate.demand == Demand::kCount) {
    session_.recorder.AddNote(note.code, note.message);
  } else if (!ledger_.IsLargeProgram()) {  // Its loop is left to rotation in any case.
    withheld_[candidate.launch.kernel] = {WorkKey::Of(candidate.launch), std::move(note)};
  }
  return false;
}

bool Rotation::AwaitIdle(const Candidate& candidate) {
  if (bank_.AwaitIdle()) return true;
  withheld_[candidate.launch.kernel] = {
      WorkKey::Of(candidate.launch),
      {"gpu_not_idle",
       "Some launches were only timed, as earlier work had not ended and may have been waiting for "
       "them."}};
  return false;
}

void Rotation::ExplainGaps() const {
  for (const auto& [kernel, withheld] : withheld_) {
    if (ledger_.Unattempted(withheld.key).any())
      session_.recorder.AddNote(withheld.note.code, withheld.note.message);
  }
}

void Rotation::Replay(size_t passes) {
  Open(passes);  // Rotation would need that too, so it is not charged to replay.
  const int64_t start_ns = record::SteadyNanoseconds();
  blocks_.StartReplay(passes);
  replay_start_ns_ = record::SteadyNanoseconds();
  replay_preparation_ns_ = replay_start_ns_ - start_ns;
}

PassSet Rotation::Wanted(const Candidate& candidate) const {
  const WorkKey key = WorkKey::Of(candidate.launch);
  if (const PassSet summary = ledger_.Unattempted(key) & summary_; summary.any()) return summary;
  const PassSet wanted = ledger_.Wanted(key);
  if (wanted.any() || candidate.demand != Demand::kCount) return wanted;
  PassSet any;
  for (size_t pass = 0; pass < all_passes_; ++pass) {
    any[pass] = session_.settings.plan.passes[pass].extra_runs == 0;
  }
  return any;
}

bool Rotation::Rotate(const Candidate& candidate, Ledger::Sighting sighting) {
  PassSet wanted = Wanted(candidate);
  const bool lacks_summary = (ledger_.Unattempted(WorkKey::Of(candidate.launch)) & summary_).any();
  if (lacks_summary) {
    last_launch_without_summary_ = ledger_.Launches();
    longest_gap_without_summary_ = std::max(longest_gap_without_summary_, sighting.gap);
  }
  if (const std::optional<size_t> pass = blocks_.OpenPass()) {
    if (wanted[*pass]) last_useful_launch_ = ledger_.Launches();
    const bool is_urgent = lacks_summary && !summary_[*pass];
    if (wanted[*pass] || (!is_urgent && IsWorthKeeping(*pass, candidate))) return true;
  }
  blocks_.End();
  if (wanted.none() && !ledger_.IsLargeProgram()) {
    // Left alone, a small program may queue all its other launches before the findings are in.
    blocks_.Collect(Blocks::Wait::kYes);
    wanted = Wanted(candidate);
  }
  if (wanted.none() || !OpenFor(candidate, wanted, lacks_summary)) return false;
  if (ledger_.IsLargeProgram() && !lacks_summary) wanted |= WantedSoon();
  size_t skipped = 0;
  while (!wanted[(bank_.NextPass() + skipped) % open_passes_]) ++skipped;
  if (IsBetterLeftForLater(candidate, lacks_summary, skipped) || !AwaitIdle(candidate))
    return false;
  blocks_.StartPass((bank_.NextPass() + skipped) % open_passes_);
  last_useful_launch_ = ledger_.Launches();
  return true;
}

// Skipping a pass costs as much as starting it, while a large loop soon brings a launch that wants
// a nearer one. Each launch that goes by uncounted makes a longer skip worth its price.
bool Rotation::IsBetterLeftForLater(const Candidate& candidate, bool lacks_summary,
                                    size_t skipped_passes) const {
  constexpr uint64_t kLaunchesPerSkippedPass = 40;
  const bool is_urgent =
      candidate.demand == Demand::kCount || (lacks_summary && summary_passes_ < all_passes_);
  return !is_urgent && ledger_.IsLargeProgram() && forecast_.Exists() &&
         !ledger_.IsInTightLoop(WorkKey::Of(candidate.launch)) &&
         ledger_.Launches() - last_useful_launch_ < skipped_passes * kLaunchesPerSkippedPass;
}

bool Rotation::IsWorthKeeping(size_t pass, const Candidate& candidate) const {
  // In a large program, changing at every launch would mostly serve set-up kernels.
  constexpr size_t kShortestBlock = 24;
  const WorkKey key = WorkKey::Of(candidate.launch);
  if (ledger_.IsLargeProgram() && blocks_.Size() < kShortestBlock && ledger_.Wanted(key).any() &&
      !ledger_.IsInTightLoop(key)) {
    return true;
  }
  // A forecast that keeps being wrong must not keep the pass running.
  const uint64_t waited = ledger_.Launches() - last_useful_launch_;
  if (!forecast_.Exists() || waited >= 2 * kPatience) return waited < kPatience;
  return WantedSoon()[pass];
}

PassSet Rotation::WantedSoon() const {
  PassSet wanted;
  for (uint64_t steps = 1; steps <= kPatience && forecast_.Exists(); ++steps) {
    wanted |= ledger_.Wanted(forecast_.Ahead(steps));
  }
  return wanted;
}

bool Rotation::OpenFor(const Candidate& candidate, const PassSet& wanted, bool lacks_summary) {
  size_t passes = open_passes_;
  if (!IsOpen()) {
    passes = all_passes_;
  } else if (lacks_summary) {
    const size_t next = bank_.NextPass();
    if ((wanted >> next).none()) passes = summary_passes_;  // Rather than go all the way round.
  } else if (open_passes_ < all_passes_ && (wanted & summary_).none()) {
    // Wait until a few turns of the program's loop have brought no launch without a summary.
    constexpr uint64_t kTurns = 2;
    if (ledger_.Launches() - last_launch_without_summary_ <=
        kTurns * longest_gap_without_summary_) {
      return false;
    }
    passes = all_passes_;
  }
  if (passes != open_passes_ && !AwaitIdle(candidate)) return false;
  Open(passes);
  return true;
}

void Rotation::Open(size_t passes) {
  if (passes == open_passes_) return;
  blocks_.End();
  open_passes_ = 0;
  bank_.Open(passes);
  open_passes_ = passes;
}

void Rotation::Close() {
  open_passes_ = 0;
  bank_.Close();
}

size_t Rotation::RunsOf(size_t passes) const {
  size_t runs = passes;
  for (size_t i = 0; i < passes; ++i) runs += session_.settings.plan.passes[i].extra_runs;
  return runs;
}

}  // namespace ridge::collector

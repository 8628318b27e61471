#include "core/blocks.hpp"

#include <algorithm>
#include <chrono>
#include <cmath>
#include <limits>
#include <utility>

#include "core/background.hpp"
#include "select/likeness.hpp"

namespace ridge::collector {
namespace {

// Each holds a counter image of several megabytes.
constexpr size_t kMostEvaluations = 1;

Finding FindingOf(const record::Launch& launch, const record::Plan& plan) {
  constexpr double kNotRead = std::numeric_limits<double>::quiet_NaN();
  Finding finding{.instructions = kNotRead, .duration_ns = kNotRead};
  for (const record::Reading& reading : launch.readings) {
    finding.passes.set(reading.pass);
    const std::vector<std::string>& counters = plan.passes[reading.pass].counters;
    for (size_t i = 0; i < counters.size(); ++i) {
      if (IsSentinel(counters[i]) && std::isnan(finding.instructions))
        finding.instructions = reading.values[i];
      if (counters[i] == kDurationCounter) finding.duration_ns = reading.values[i];
    }
  }
  return finding;
}

// No launch runs without executing an instruction, so such a reading's other zeros are false too.
bool IsBogus(const record::Reading& reading, const record::Plan& plan) {
  const std::vector<std::string>& counters = plan.passes[reading.pass].counters;
  for (size_t i = 0; i < counters.size(); ++i) {
    if (IsSentinel(counters[i]) && reading.values[i] == 0) return true;
  }
  return std::ranges::all_of(reading.values, [](double value) { return std::isnan(value); });
}

}  // namespace

Blocks::Blocks(Session& session, CounterBank& bank, Ledger& ledger)
    : session_(session), bank_(bank), ledger_(ledger) {}

void Blocks::StartPass(size_t pass) {
  End();
  bank_.StartPass(pass);
  pass_ = pass;
  passes_.set(pass);
}

void Blocks::StartReplay(size_t passes) {
  End();
  bank_.StartReplay();
  pass_.reset();
  for (size_t pass = 0; pass < passes; ++pass) passes_.set(pass);
}

std::optional<size_t> Blocks::OpenPass() const {
  return IsRunning() && launches_.size() < bank_.BlockCapacity() ? pass_ : std::nullopt;
}

void Blocks::Add(const Candidate& candidate) {
  record::Launch& launch = launches_.emplace_back(candidate.launch);
  launch.disturbed = true;
  launch.start_ns = Tracer::Now();
  ledger_.Attempt(WorkKey::Of(launch), passes_);
}

void Blocks::End() {
  if (!IsRunning()) return;
  const bool replayed = IsReplaying();
  passes_.reset();
  std::vector<record::Launch> launches = std::exchange(launches_, {});
  CounterBank::Evaluation evaluate;
  try {
    evaluate = bank_.Stop(launches.size());
  } catch (const Error&) {
    for (record::Launch& launch : launches) session_.recorder.AddLaunch(std::move(launch));
    throw;
  }
  if (evaluations_.size() == kMostEvaluations) CollectOldest();
  evaluations_.push_back(InBackground(
      [this, replayed, launches = std::move(launches), evaluate = std::move(evaluate)]() mutable {
        return Record(std::move(launches), std::exchange(evaluate, nullptr), replayed);
      }));
}

std::vector<Blocks::Result> Blocks::Record(std::vector<record::Launch> launches,
                                           const CounterBank::Evaluation& evaluate,
                                           bool replayed) const {
  const record::Plan& plan = session_.settings.plan;
  std::vector<std::vector<record::Reading>> readings;
  try {
    readings = evaluate();
  } catch (const Error& error) {
    session_.recorder.AddNote("counters_discarded",
                              Format("Some launches lost their counters: {}.", error.what()));
  }
  readings.resize(launches.size());
  std::vector<Result> results;
  for (size_t i = 0; i < launches.size(); ++i) {
    record::Launch& launch = launches[i];
    launch.readings = std::move(readings[i]);
    if (std::erase_if(launch.readings,
                      [&](const auto& reading) { return IsBogus(reading, plan); })) {
      session_.recorder.AddNote("counters_discarded",
                                "Some passes read nothing for a launch, and were discarded.");
    }
    const Finding finding = FindingOf(launch, plan);
    if (finding.duration_ns > 0) launch.duration_ns = std::llround(finding.duration_ns);
    results.push_back({WorkKey::Of(launch), finding, replayed});
    session_.recorder.AddLaunch(std::move(launch));
  }
  return results;
}

void Blocks::CollectOldest() {
  std::future<std::vector<Result>> oldest = std::move(evaluations_.front());
  evaluations_.pop_front();
  for (const Result& result : oldest.get())
    ledger_.Add(result.key, result.finding, result.replayed);
}

void Blocks::Collect(Wait wait) {
  while (!evaluations_.empty() &&
         (wait == Wait::kYes ||
          evaluations_.front().wait_for(std::chrono::seconds(0)) == std::future_status::ready)) {
    CollectOldest();
  }
}

}  // namespace ridge::collector

#include "core/blocks.hpp"

#include <algorithm>
#include <chrono>
#include <cmath>
#include <utility>

#include "core/background.hpp"
#include "select/likeness.hpp"

namespace ridge::collector {
namespace {

void AddReadings(LaunchEvidence& evidence, const record::Launch& launch, const record::Plan& plan) {
  evidence.passes.reset();
  for (const record::Reading& reading : launch.readings) {
    evidence.passes.set(reading.pass);
    const std::vector<std::string>& counters = plan.passes[reading.pass].counters;
    for (size_t i = 0; i < counters.size(); ++i) {
      if (IsSentinel(counters[i]) && std::isnan(evidence.instructions))
        evidence.instructions = reading.values[i];
      if (counters[i] == kDurationCounter && reading.values[i] > 0)
        evidence.duration_ns = reading.values[i];
    }
  }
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

Blocks::Blocks(Session& session, CounterBank& bank, Policy& policy)
    : session_(session), bank_(bank), policy_(policy) {}

void Blocks::Open(size_t passes) {
  End();
  if (passes == open_passes_) return;
  open_passes_ = 0;
  bank_.Open(passes);
  open_passes_ = passes;
}

void Blocks::Close() {
  open_passes_ = 0;
  bank_.Close();
}

void Blocks::StartPass(size_t pass) {
  End();
  bank_.StartPass(pass);
  pass_ = pass;
  passes_.set(pass);
}

void Blocks::StartReplay() {
  End();
  bank_.StartReplay();
  passes_ = FirstPasses(open_passes_);
}

void Blocks::Add(const record::Launch& launch) {
  Counted& counted = counted_.emplace_back(Counted{launch, policy_.Count(passes_)});
  counted.launch.disturbed = true;
  counted.launch.start_ns = Tracer::Now();
}

BankState Blocks::State() const {
  return {open_passes_, bank_.NextPass(), pass_, counted_.size() == bank_.BlockCapacity()};
}

void Blocks::End() {
  if (!IsRunning()) return;
  passes_.reset();
  pass_.reset();
  std::vector<Counted> counted = std::exchange(counted_, {});
  CounterBank::Evaluation evaluate;
  try {
    evaluate = bank_.Stop(counted.size());
  } catch (const Error&) {
    for (Counted& one : counted) session_.recorder.AddLaunch(std::move(one.launch));
    throw;
  }
  Collect(Wait::kYes);
  evaluation_ =
      InBackground([this, counted = std::move(counted), evaluate = std::move(evaluate)]() mutable {
        return Record(std::move(counted), std::exchange(evaluate, nullptr));
      });
}

std::vector<Finding> Blocks::Record(std::vector<Counted> counted,
                                    const CounterBank::Evaluation& evaluate) const {
  const record::Plan& plan = session_.settings.plan;
  std::vector<std::vector<record::Reading>> readings;
  try {
    readings = evaluate();
  } catch (const Error& error) {
    session_.recorder.AddNote("counters_discarded",
                              Format("Some launches lost their counters: {}.", error.what()));
  }
  readings.resize(counted.size());
  std::vector<Finding> findings;
  for (size_t i = 0; i < counted.size(); ++i) {
    record::Launch& launch = counted[i].launch;
    launch.readings = std::move(readings[i]);
    if (std::erase_if(launch.readings,
                      [&](const auto& reading) { return IsBogus(reading, plan); })) {
      session_.recorder.AddNote("counters_discarded",
                                "Some passes read nothing for a launch, and were discarded.");
    }
    LaunchEvidence& evidence = findings.emplace_back(counted[i].finding).launch;
    AddReadings(evidence, launch, plan);
    if (evidence.duration_ns > 0) launch.duration_ns = std::llround(evidence.duration_ns);
    session_.recorder.AddLaunch(std::move(launch));
  }
  return findings;
}

void Blocks::Collect(Wait wait) {
  if (!evaluation_.valid()) return;
  if (wait == Wait::kNo &&
      evaluation_.wait_for(std::chrono::seconds(0)) != std::future_status::ready)
    return;
  for (const Finding& finding : evaluation_.get()) policy_.Seen().Add(finding);
}

}  // namespace ridge::collector

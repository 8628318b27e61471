#include "isa/samples.hpp"

#include <algorithm>

#include "isa/rules.hpp"

namespace ridge::isa {
namespace {

// The kinds of result that a state can mean waiting for, the slowest first.
std::span<const Kind> AwaitedIn(std::string_view state, Kind sampled) {
  static constexpr std::array kAll = {Kind::kMemory, Kind::kScratch, Kind::kLds, Kind::kVector,
                                      Kind::kConstant};
  // AMD's host-trap samples have no state, but one at a wait is waiting.
  if (state == "waitcnt" || (state.empty() && sampled == Kind::kWait)) return kAll;
  if (state == "long_scoreboard") return std::span(kAll).first(2);
  if (state == "short_scoreboard") return std::span(kAll).subspan(2);
  return {};
}

const Wait* WaitBehind(const Sample& sample, const Inspection& inspection) {
  const auto waits = inspection.WaitsAt(sample.instruction);
  const Wait* chosen = nullptr;
  for (const Kind kind : AwaitedIn(sample.state, inspection.steps[sample.instruction].kind)) {
    const auto wait = std::ranges::find(waits, kind, &Wait::kind);
    if (wait == waits.end()) continue;
    // A load before a loop holds up only its first trip.
    if (!chosen || inspection.DepthOf(wait->loop) > inspection.DepthOf(chosen->loop))
      chosen = &*wait;
  }
  return chosen;
}

void AddState(std::string_view state, uint64_t count, std::map<std::string, uint64_t>& states) {
  if (!state.empty() && count > 0) states[std::string(state)] += count;
}

// Samples cannot tell which of several loads came back last, so they share the blame.
void Blame(const Sample& sample, const Wait& wait, Inspection& inspection) {
  InstructionSamples& waiter = inspection.samples[sample.instruction];
  waiter.passed_on += sample.count;
  uint64_t left = sample.count;
  size_t loads_left = wait.loads.size();
  for (const InstructionIndex load : wait.loads) {
    const uint64_t share = left / loads_left--;
    InstructionSamples& cause = inspection.samples[load];
    cause.blamed += share;
    AddState(sample.state, share, cause.cost_by_state);
    left -= share;
    if (std::ranges::count(waiter.waits_for, load) == 0) waiter.waits_for.push_back(load);
  }
}

uint64_t SamplesOf(const Finding& finding, const Inspection& inspection) {
  const auto at = [&](InstructionIndex index) {
    const auto found = inspection.samples.find(index);
    return found == inspection.samples.end() ? nullptr : &found->second;
  };
  uint64_t samples = 0;
  for (const InstructionIndex load : finding.loads) samples += at(load) ? at(load)->blamed : 0;
  if (!finding.loads.empty()) return samples;
  for (const InstructionIndex index : finding.instructions)
    samples += at(index) ? at(index)->Cost() : 0;
  return samples;
}

}  // namespace

void AddSamples(std::span<const Sample> samples, Inspection& inspection) {
  for (const Sample& sample : samples) {
    inspection.sample_count += sample.count;
    InstructionSamples& own = inspection.samples[sample.instruction];
    own.taken += sample.count;
    AddState(sample.state, sample.count, own.by_state);
    if (const Wait* wait = WaitBehind(sample, inspection)) {
      Blame(sample, *wait, inspection);
    } else {
      AddState(sample.state, sample.count, own.cost_by_state);
    }
  }
  for (Finding& finding : inspection.findings) finding.samples = SamplesOf(finding, inspection);
  std::ranges::stable_sort(inspection.findings, IsWorse);
}

}  // namespace ridge::isa

#include "store/timeline/launch_tracker.hpp"

#include <algorithm>
#include <bit>
#include <limits>
#include <utility>

#include "record/torch_engine.hpp"

namespace ridge::timeline {
namespace {

// Drivers let a program run a few thousand launches ahead of the GPU, each among dozens of calls.
size_t SlotsPerProcess(size_t processes) {
  return std::bit_floor(std::clamp<size_t>((size_t{1} << 21) / (processes + 1), 1 << 10, 1 << 17));
}

// `slots` is a power of two.
size_t SlotOf(uint64_t flow, size_t slots) {
  return (flow + (flow >> 32) * 0x9E3779B1) & (slots - 1);
}

}  // namespace

LaunchTracker::LaunchTracker(const Tables& tables)
    : tables_(tables),
      slots_(SlotsPerProcess(tables.Processes().size())),
      tracks_(tables.Tracks().size()),
      processes_(tables.Processes().size()),
      stacks_(tables.Stacks()) {
  std::vector<std::optional<uint32_t>> process_tracks(processes_.size());
  std::vector<std::optional<uint32_t>> main_threads(processes_.size());
  for (uint32_t i = 0; i < tracks_.size(); ++i) {
    const Track& track = tables.Tracks()[i];
    const auto pid = static_cast<uint64_t>(tables.Processes()[track.process].pid);
    if (track.kind == TrackKind::kProcess) process_tracks[track.process] = i;
    if (track.kind == TrackKind::kThread && track.id == pid) main_threads[track.process] = i;
  }
  for (uint32_t i = 0; i < tracks_.size(); ++i) {
    const Track& track = tables.Tracks()[i];
    std::vector<uint32_t>& covering = tracks_[i].covering;
    if (process_tracks[track.process].value_or(i) != i) {
      covering.push_back(*process_tracks[track.process]);
    }
    covering.push_back(i);
    if (track.name.find("pt_autograd") != std::string::npos && main_threads[track.process])
      SetCaller(i, *main_threads[track.process]);
  }
}

// PyTorch runs backward passes on threads of its own while the caller waits inside its ranges.
void LaunchTracker::SetCaller(uint32_t track, uint32_t caller) {
  TrackState& own = tracks_[track];
  if (own.caller.value_or(track) != track) own.covering.erase(own.covering.end() - 2);
  own.caller = caller;
  if (caller != track) own.covering.insert(own.covering.end() - 1, caller);
}

void LaunchTracker::AddRange(const Event& range) {
  constexpr size_t kDeepest = 64;
  const Track& track = tables_.Tracks()[range.track];
  TrackState& own = tracks_[range.track];
  ProcessState& process = processes_[track.process];
  std::erase_if(own.open, [&](const OpenRange& other) { return other.end_ns <= range.begin_ns; });
  if (own.open.size() < kDeepest) own.open.push_back({range.End(), range.name});
  ++process.range_count;
  if (track.kind != TrackKind::kThread) return;

  const std::string& name = tables_.Names()[range.name];
  if (name.starts_with(record::kEnginePrefix)) {
    if (process.main_thread && own.caller != process.main_thread)
      SetCaller(range.track, *process.main_thread);
  } else if (name.starts_with(record::kProfilerStep)) {
    process.main_thread = range.track;
    process.has_steps = true;
  } else if (!own.caller && !process.has_steps) {
    ++own.range_count;
    if (!process.main_thread || own.range_count > tracks_[*process.main_thread].range_count)
      process.main_thread = range.track;
  }
}

bool LaunchTracker::IsRecursive(const Event& range) const {
  return tables_.Tracks()[range.track].kind == TrackKind::kThread &&
         std::ranges::any_of(tracks_[range.track].open, [&](const OpenRange& outer) {
           return outer.name == range.name && outer.end_ns > range.begin_ns &&
                  outer.end_ns >= range.End();
         });
}

uint32_t LaunchTracker::RangesAt(const Event& call, const ProcessState& process) {
  TrackState& own = tracks_[call.track];
  if (own.stack_at_count == process.range_count && call.begin_ns < own.stack_until_ns) {
    return own.stack;
  }
  own.stack = 0;
  own.stack_at_count = process.range_count;
  own.stack_until_ns = std::numeric_limits<int64_t>::max();
  for (const uint32_t track : own.covering) {
    for (const OpenRange& range : tracks_[track].open) {
      if (range.end_ns <= call.begin_ns) continue;
      own.stack_until_ns = std::min(own.stack_until_ns, range.end_ns);
      const auto [entry, is_new] =
          stack_numbers_.try_emplace(uint64_t{own.stack} << 32 | range.name, stacks_.size());
      if (is_new) stacks_.push_back({own.stack, range.name});
      own.stack = entry->second;
    }
  }
  return own.stack;
}

void LaunchTracker::AddCall(const Event& call) {
  if (call.flow == 0) return;
  ProcessState& process = processes_[tables_.Tracks()[call.track].process];
  std::vector<Call>& calls = process.recent_calls;
  while (calls.size() < slots_) {
    const uint64_t occupant = calls[SlotOf(call.flow, calls.size())].flow;
    if (occupant == 0 || occupant == call.flow) break;
    for (const Call& kept : std::exchange(calls, std::vector<Call>(2 * calls.size()))) {
      if (kept.flow != 0) calls[SlotOf(kept.flow, calls.size())] = kept;
    }
  }
  calls[SlotOf(call.flow, calls.size())] = {
      call.flow, {call.begin_ns, call.End()}, RangesAt(call, process), call.site, call.track};
}

LaunchTracker::Launch LaunchTracker::LaunchOf(const Event& work) const {
  const std::vector<Call>& calls = processes_[tables_.Tracks()[work.track].process].recent_calls;
  const Call& call = calls[SlotOf(work.flow, calls.size())];
  const bool has_call = work.flow != 0 && call.flow == work.flow;
  uint32_t thread = has_call ? call.track + 1 : work.thread;
  if (thread != 0) thread = tracks_[thread - 1].caller.value_or(thread - 1) + 1;
  if (!has_call) return {.ranges = work.stack, .site = work.site, .thread = thread};
  return {call.time, work.stack != 0 ? work.stack : call.ranges,
          call.site != 0 ? call.site : work.site, thread};
}

}  // namespace ridge::timeline

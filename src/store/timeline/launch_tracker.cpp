#include "store/timeline/launch_tracker.hpp"

#include <algorithm>
#include <bit>
#include <limits>
#include <utility>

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
    // PyTorch runs backward passes on threads of its own while the caller waits inside its ranges.
    if (track.name.find("pt_autograd") != std::string::npos && main_threads[track.process]) {
      covering.push_back(*main_threads[track.process]);
    }
    covering.push_back(i);
  }
}

void LaunchTracker::AddRange(const Event& range) {
  constexpr size_t kDeepest = 64;
  std::vector<OpenRange>& open = tracks_[range.track].open;
  std::erase_if(open, [&](const OpenRange& other) { return other.end_ns <= range.begin_ns; });
  if (open.size() < kDeepest) open.push_back({range.End(), range.name});
  ++processes_[tables_.Tracks()[range.track].process].range_count;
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
      call.flow, {call.begin_ns, call.End()}, RangesAt(call, process), call.site};
}

LaunchTracker::Launch LaunchTracker::LaunchOf(const Event& work) const {
  const std::vector<Call>& calls = processes_[tables_.Tracks()[work.track].process].recent_calls;
  const Call& call = calls[SlotOf(work.flow, calls.size())];
  if (work.flow == 0 || call.flow != work.flow) return {.ranges = work.stack, .site = work.site};
  return {call.time, work.stack != 0 ? work.stack : call.ranges,
          call.site != 0 ? call.site : work.site};
}

}  // namespace ridge::timeline

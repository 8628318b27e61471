#include "collect/job/trace_recorder.hpp"

#include <algorithm>
#include <utility>

#include "base/format.hpp"
#include "record/session.hpp"
#include "store/workload/harmless.hpp"

namespace ridge::collect {
namespace {

using timeline::Event;
using timeline::EventKind;
using timeline::TrackKind;

// A vendor's record that was never completed has zeros or a wrapped difference for its times.
bool HasSoundTimes(const Event& event) {
  constexpr int64_t kLimitNs = int64_t{1} << 60;
  return event.begin_ns > 0 && event.begin_ns < kLimitNs && event.duration_ns >= 0 &&
         event.duration_ns < kLimitNs;
}

}  // namespace

TraceRecorder::TraceRecorder(record::Settings settings, record::LiveStatus& status, int64_t ring_ns,
                             int32_t rank, Privacy privacy)
    : settings_(std::move(settings)),
      status_(status),
      rank_(rank),
      privacy_(privacy),
      writer_(settings_.run_folder, tables_, ring_ns) {}

uint32_t TraceRecorder::Process(int32_t pid) {
  const uint32_t number = tables_.AddProcess({pid, rank_});
  if (number == processes_.size()) {
    processes_.push_back({RecordingGate(settings_), {.number = number, .rank = rank_}});
    processes_.back().gate.SetVisited(is_visited_, 0);
  }
  return number;
}

uint32_t TraceRecorder::Track(TrackKind kind, int32_t pid, int32_t thread_id,
                              const std::string& name) {
  return tables_.AddTrack({.kind = kind,
                           .process = Process(pid),
                           .id = static_cast<uint64_t>(thread_id),
                           .name = StoredThreadName(name)});
}

void TraceRecorder::NameProcess(int32_t pid, const std::string& name, std::optional<int32_t> rank) {
  record::Renaming& known = processes_[Process(pid)].name;
  const std::string stored = privacy_ == Privacy::kShared ? HarmlessProcessName(name) : name;
  if (known.name == stored && rank.value_or(known.rank) == known.rank) return;
  known = {known.number, stored, rank.value_or(known.rank)};
  writer_.Extra().renamed_processes.push_back(known);
}

std::string TraceRecorder::StoredThreadName(const std::string& name) const {
  return privacy_ == Privacy::kShared ? HarmlessThreadName(name) : name;
}

void TraceRecorder::Rename(uint32_t name, std::string text) {
  writer_.Extra().renamed_names.push_back({name, std::move(text)});
}

void TraceRecorder::CountRange(const Event& range, int change, int64_t time_ns) {
  if (!filter_.ranges.Names(tables_.Names()[range.name])) return;
  processes_[tables_.Tracks()[range.track].process].gate.CountRange(change, time_ns);
}

void TraceRecorder::SetOpenByProgram(int32_t pid, bool open, int64_t time_ns) {
  processes_[Process(pid)].gate.SetOpenByProgram(open, time_ns);
}

bool TraceRecorder::IsOnChosenGpu(const timeline::Track& track) const {
  return !timeline::IsOfGpu(track) || filter_.gpus.Takes(track.gpu % record::kFirstVulkanId);
}

bool TraceRecorder::IsInChosenRange(uint32_t stack) const {
  if (filter_.ranges.TakesAll()) return true;
  for (; stack != 0; stack = tables_.Stacks()[stack].parent) {
    if (filter_.ranges.Names(tables_.Names()[tables_.Stacks()[stack].name])) return true;
  }
  return false;
}

// The GPU runs behind its program, so start and stop calls and ranges count as of the launch.
bool TraceRecorder::TakesGpuWork(const Event& work, const timeline::Track& queue) {
  if (settings_.profiles && work.kind == EventKind::kKernel) return true;  // The guest chose it.
  if (!settings_.schedule.Meets(work.begin_ns, work.End()) || !IsInChosenRange(work.stack)) {
    return false;
  }
  if (work.kind != EventKind::kKernel) return true;
  const auto [chosen, is_new] = chosen_kernels_.try_emplace(work.name);
  if (is_new) chosen->second = filter_.kernels.Takes(tables_.Names()[work.name]);
  const bool takes =
      chosen->second && (filter_.launches.TakesAll() ||
                         filter_.launches.Contains(launch_numbers_.Next(queue.process, work.name)));
  if (!takes) NoteOmittedWork();
  return takes;
}

void TraceRecorder::NoteOmittedWork() {
  if (!std::exchange(omits_gpu_work_, true)) writer_.Extra().omits_gpu_work = true;
}

void TraceRecorder::Add(Event event) {
  if (!HasSoundTimes(event)) return CountDropped(1);
  if (event.kind == EventKind::kKernel && event.name != 0) kernel_names_.insert(event.name);
  const timeline::Track& track = tables_.Tracks()[event.track];
  const uint32_t process = track.process;
  RecordingGate& gate = processes_[process].gate;
  if (!IsOnChosenGpu(track) ||
      !(IsGpuWork(event.kind) ? TakesGpuWork(event, track) : gate.Cut(event))) {
    return;
  }
  for (const timeline::Window& pause : gate.TakePausesBefore(event.begin_ns)) {
    Store({.begin_ns = pause.begin_ns,
           .duration_ns = pause.end_ns - pause.begin_ns,
           .track = tables_.AddTrack({.kind = TrackKind::kProcess, .process = process}),
           .name = tables_.AddName("Not recorded"),
           .kind = EventKind::kPause});
  }
  if (on_kernel_ && event.kind == EventKind::kKernel) on_kernel_(event);
  Store(event);
}

template <typename Write>
void TraceRecorder::Guarded(Write write) {
  try {
    if (!has_failed_) write();
  } catch (const std::runtime_error& error) {
    status_.ReportProblem(error.what());
    has_failed_ = true;
  }
}

void TraceRecorder::Store(Event event) {
  ++event_count_;
  event.begin_ns += steady_to_1970_ns_;
  Guarded([&] { writer_.Add(event); });
}

void TraceRecorder::FollowVisitors(int64_t now_ns) {
  if (is_visited_ == (status_.visitors > 0)) return;
  is_visited_ = !is_visited_;
  // Outside the schedule, only the visit's launches are kept, and not the pauses around them.
  if (!settings_.schedule.Meets(now_ns, now_ns)) NoteOmittedWork();
  for (ProcessState& process : processes_) process.gate.SetVisited(is_visited_, now_ns);
}

// After the events, so that those to which a log refers are there.
void TraceRecorder::WriteLogs() {
  for (auto& [guest, log] : logs_) {
    const std::string chunk = std::exchange(log.unwritten, {});
    if (chunk.empty()) continue;
    Guarded([&, &file = log.file, number = guest] {
      if (!file) file.emplace(Format("{}/process-{}.rec", settings_.run_folder, number));
      file->Append(chunk);
    });
  }
}

void TraceRecorder::Tick(int64_t now_ns) {
  FollowVisitors(now_ns);
  // A chunk has some 100 bytes of its own, which enough events should share. Readings are too
  // dear to wait for that.
  constexpr size_t kFewEvents = 64;
  const bool has_log =
      std::ranges::any_of(logs_, [](const auto& log) { return !log.second.unwritten.empty(); });
  const int64_t interval_ms = has_log ? 100 : writer_.UnwrittenEvents() < kFewEvents ? 2000 : 250;
  if (now_ns - flushed_ns_ < interval_ms * 1'000'000) return;
  Guarded([&] { writer_.Flush(); });
  WriteLogs();
  status_.stored_ns = flushed_ns_ = now_ns;
}

void TraceRecorder::Finish() {
  Guarded([&] { writer_.Finish(); });
  WriteLogs();
}

}  // namespace ridge::collect

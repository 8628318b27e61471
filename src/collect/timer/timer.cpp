#include "collect/timer/timer.hpp"

#include <algorithm>
#include <chrono>
#include <thread>

#include "base/error.hpp"
#include "collect/timer/timer_tracks.hpp"
#include "record/chunk_file.hpp"
#include "record/codec.hpp"

namespace ridge::collect {

using record::TimerSlot;

Timer::Timer(const std::function<void()>& sample, const record::Settings& settings,
             record::TimerStatus& status, TraceRecorder& recorder)
    : status_(status),
      recorder_(recorder),
      file_(std::filesystem::path(settings.run_folder) / record::kSamplesFile),
      passes_(settings.timer_passes.size()),
      process_(sample) {
  recorder.OnKernel([this](const timeline::Event& kernel) { AddKernel(kernel); });
}

void Timer::Follow() {
  while (schedules_.size() < status_.slots.size() && status_.slots[schedules_.size()].address != 0)
    schedules_.emplace_back(passes_, record::SteadyNanoseconds());
  for (size_t i = 0; i < schedules_.size(); ++i) {
    const TimerSlot& slot = status_.slots[i];
    const int64_t until_ns = slot.until_ns;
    const TimerSchedule::Stretch stretch{slot.obeyed, slot.since_ns, until_ns};
    if (until_ns == 0 || until_ns > stretch.since_ns) schedules_[i].Follow(stretch);
  }
}

void Timer::AddKernel(const timeline::Event& kernel) {
  const timeline::Tables& tables = recorder_.GetTables();
  const timeline::Track& queue = tables.Tracks()[kernel.track];
  const uint64_t user = TimerSlot::UserOf(tables.Processes()[queue.process].pid, queue.gpu);
  for (size_t i = 0; i < schedules_.size(); ++i) {
    if (status_.slots[i].user == user && !(kernel.flags & timeline::kDisturbed))
      schedules_[i].AddKernel(kernel.name, kernel.detail, kernel.begin_ns, kernel.duration_ns);
  }
}

void Timer::Tick(int64_t now_ns) {
  if (!status_.is_over && process_.HasEnded()) {
    status_.is_over = true;
    recorder_.GetTables().AddNote(
        {"lost_samples", "The timer ended early, so fewer launches have samples."});
  }
  for (size_t i = 0; i < schedules_.size(); ++i)
    status_.slots[i].order = schedules_[i].Decide(now_ns);
  ReadBursts();
}

void Timer::End() {
  constexpr int64_t kPatienceNs = 3'000'000'000;
  status_.is_over = true;
  const int64_t begin_ns = record::SteadyNanoseconds();
  const auto has_unwritten = [](const TimerSlot& slot) { return slot.has_unwritten.load(); };
  while (std::ranges::any_of(status_.slots, has_unwritten) && !process_.HasEnded() &&
         record::SteadyNanoseconds() - begin_ns < kPatienceNs) {
    std::this_thread::sleep_for(std::chrono::milliseconds(1));
  }
  process_.Kill();
  ReadBursts();
}

void Timer::ReadBursts() try {
  const uint32_t written = status_.bursts;
  if (written == bursts_read_) return;
  record::ChunkReader reader(file_, last_offset_);
  if (bursts_read_ > 0) reader.Next();
  for (std::string chunk; bursts_read_ < written && reader.Next() && reader.Load(chunk);) {
    last_offset_ = reader.Offset();
    ++bursts_read_;
    const auto burst = record::Decode<record::Burst>(chunk);
    for (const record::Note& note : burst.notes) recorder_.GetTables().AddNote(note);
    AddTracks(burst);
  }
} catch (const Error&) {  // NOLINT(bugprone-empty-catch): whoever reads the file says so.
}

// A track gets coarser as the run goes on, so that it never has more than some 10,000s of readings.
void Timer::AddTracks(const record::Burst& burst) {
  const auto slot = std::ranges::find_if(
      status_.slots, [&](const TimerSlot& one) { return one.address == burst.gpu; });
  const uint64_t user = slot == status_.slots.end() ? 0 : slot->user.load();
  if (user == 0) return;
  const int64_t run_ns = burst.begin_ns - steady_to_1970_ns_ - start_ns_;
  const int64_t step_ns = std::max(record::kCoarseIntervalNs, run_ns / 20'000);
  for (const TrackReading& reading : ReadingsOf(burst, step_ns)) {
    const timeline::Track track{.kind = timeline::TrackKind::kGpuCounter,
                                .process = recorder_.Process(TimerSlot::PidOf(user)),
                                .gpu = TimerSlot::GpuOf(user),
                                .name = std::string(reading.name),
                                .unit = std::string(reading.unit)};
    recorder_.Add({.begin_ns = reading.begin_ns - steady_to_1970_ns_,
                   .duration_ns = reading.duration_ns,
                   .value = reading.value,
                   .track = recorder_.GetTables().AddTrack(track),
                   .kind = timeline::EventKind::kCounter});
  }
}

}  // namespace ridge::collect

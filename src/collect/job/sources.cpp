#include "collect/job/sources.hpp"

#include <algorithm>
#include <utility>
#include <vector>

#include "base/error.hpp"

namespace ridge::collect {
namespace fs = std::filesystem;

using record::SteadyNanoseconds;

void Sources::SampleCpus(int samples_per_second) {
  try {
    sampler_.emplace(samples_per_second, recorder_, stacks_);
  } catch (const Error& error) {
    Note("no_cpu_samples",
         Format("There are no CPU samples or context switches: {}.", error.what()));
  }
}

void Sources::Begin(int32_t pid, const fs::path& program, int64_t start_ns) {
  pid_ = pid;
  recorder_.NameProcess(pid, program.filename());
  Mark("Program starts", start_ns);
  host_memory_.Follow(pid);
}

void Sources::Tick() {
  // A guest that waits for room must not wait for the next tick too, nor must a signal wait long.
  constexpr size_t kBusyBytes = size_t{128} << 10;
  constexpr int64_t kLongestTickNs = 20'000'000;
  const int64_t now_ns = SteadyNanoseconds();
  if (timer_) timer_->Follow();
  while (Drain() > kBusyBytes && SteadyNanoseconds() - now_ns < kLongestTickNs) continue;
  DropEndedGuests(now_ns);
  for (Guest& guest : guests_) guest.RepeatLevels(now_ns);
  host_memory_.Tick(SteadyNanoseconds());
  if (timer_) timer_->Tick(now_ns);
  recorder_.Tick(now_ns);
}

void Sources::End() {
  const int64_t now_ns = SteadyNanoseconds();
  Drain();
  DropEndedGuests(now_ns);
  for (Guest& guest : guests_) {
    guest.Finish(now_ns);
    if (!guest.HasWriter()) continue;
    Note("outlived_program",
         Format("Process {} outlived the program, and its later events are missing.", guest.Pid()));
  }
  Mark("Program ends", now_ns);
  if (timer_) timer_->End();
  stacks_.NameFunctions();
  recorder_.Finish();
}

void Sources::Note(std::string code, std::string message) {
  recorder_.GetTables().AddNote({std::move(code), std::move(message)});
}

void Sources::Mark(std::string_view name, int64_t time_ns) {
  recorder_.Add({.begin_ns = time_ns,
                 .track = recorder_.Track(timeline::TrackKind::kProcess, pid_, 0),
                 .name = recorder_.GetTables().AddName(name),
                 .kind = timeline::EventKind::kMark});
}

void Sources::AdmitGuests() {
  std::vector<fs::path> spools;
  std::error_code error;
  for (fs::directory_iterator entry(session_, error), end; !error && entry != end;
       entry.increment(error)) {
    if (entry->path().extension() == record::kSpoolExtension) spools.push_back(entry->path());
  }
  std::ranges::sort(spools);  // By age.
  for (const fs::path& spool : spools) {
    try {
      Guest& guest = guests_.emplace_back(spool, guest_count_++, recorder_, stacks_);
      guest.Drain();
      host_memory_.Follow(guest.Pid());
    } catch (const Error& failure) {
      problem_ = Format("a process was not traced, as {}", failure.what());
      Note("untraced_process", Format("The timeline is incomplete: {}.", problem_));
    }
  }
}

size_t Sources::Drain() {
  const int64_t now_ns = SteadyNanoseconds();
  AdmitGuests();
  size_t most = 0;
  for (Guest& guest : guests_) most = std::max(most, guest.Drain());
  if (sampler_) sampler_->Drain(now_ns);
  return most;
}

void Sources::DropEndedGuests(int64_t now_ns) {
  guests_.remove_if([&](Guest& guest) {
    if (!guest.HasEnded()) return false;
    guest.Drain();
    guest.Finish(now_ns);
    return true;
  });
}

}  // namespace ridge::collect

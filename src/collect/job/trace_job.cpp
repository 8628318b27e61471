#include "collect/job/trace_job.hpp"

#include <algorithm>
#include <list>

#include <unistd.h>

#include "base/file.hpp"
#include "base/job_rank.hpp"
#include "base/subprocess.hpp"
#include "base/temporary_folder.hpp"
#include "collect/backends/backend.hpp"
#include "collect/host/cpu_sampler.hpp"
#include "collect/host/host_memory.hpp"
#include "collect/job/command_properties.hpp"
#include "collect/job/guest.hpp"
#include "record/chunk_file.hpp"
#include "record/codec.hpp"
#include "store/native/layout.hpp"

namespace ridge::collect {
namespace fs = std::filesystem;
namespace {

using record::SteadyNanoseconds;

// Spools in a file on a disk would stall the program whenever they are written back. A container's
// shared memory is often tiny, and the program may need it.
fs::path PlaceForSpools() {
  constexpr uintmax_t kAmple = uintmax_t{1} << 30;
  std::error_code error;
  const bool is_ample = fs::space("/dev/shm", error).available >= kAmple && !error;
  return is_ample && access("/dev/shm", W_OK) == 0 ? "/dev/shm" : "";
}

void PreloadGuests(const TraceRequest& request, TraceSetup& setup) {
  const auto preload = [&](std::string_view file) {
    const fs::path folder = CollectorFolder(file);
    return !folder.empty() && Preload(folder / file, setup.variables);
  };
  preload(kPreloadFile);
  if (!setup.hears_roctx) preload("libridge_roctx.so");
  if (request.traces_locks && !preload("libridge_locks.so")) {
    throw Error("--locks needs lib/ridge/libridge_locks.so, in a path without spaces or colons");
  }
}

// Everything that adds to the trace while the program runs.
class Sources {
 public:
  Sources(fs::path session, TraceRecorder& recorder)
      : session_(std::move(session)), recorder_(recorder) {}

  void SampleCpus(int samples_per_second) {
    try {
      sampler_.emplace(samples_per_second, recorder_, stacks_);
    } catch (const Error& error) {
      Note("no_cpu_samples",
           Format("There are no CPU samples or context switches: {}.", error.what()));
    }
  }

  void Begin(int32_t pid, const fs::path& program, int64_t start_ns) {
    pid_ = pid;
    recorder_.NameProcess(pid, program.filename());
    Mark("Program starts", start_ns);
    host_memory_.Follow(pid);
  }

  void Tick() {
    // A guest that waits for room must not wait for the next tick too, nor must a signal wait long.
    constexpr size_t kBusyBytes = size_t{128} << 10;
    constexpr int64_t kLongestTickNs = 20'000'000;
    const int64_t now_ns = SteadyNanoseconds();
    while (Drain() > kBusyBytes && SteadyNanoseconds() - now_ns < kLongestTickNs) continue;
    DropEndedGuests(now_ns);
    for (Guest& guest : guests_) guest.RepeatLevels(now_ns);
    host_memory_.Tick(SteadyNanoseconds());
    recorder_.Tick(now_ns);
  }

  void End() {
    const int64_t now_ns = SteadyNanoseconds();
    Drain();
    DropEndedGuests(now_ns);
    for (Guest& guest : guests_) {
      guest.Finish(now_ns);
      if (!guest.HasWriter()) continue;
      Note("outlived_program",
           Format("Process {} outlived the program, and its later events are missing.",
                  guest.Pid()));
    }
    Mark("Program ends", now_ns);
    stacks_.NameFunctions();
    recorder_.Finish();
  }

  [[nodiscard]] const std::string& Problem() const { return problem_; }

 private:
  void Note(std::string code, std::string message) {
    recorder_.GetTables().AddNote({std::move(code), std::move(message)});
  }

  void Mark(std::string_view name, int64_t time_ns) {
    recorder_.Add({.begin_ns = time_ns,
                   .track = recorder_.Track(timeline::TrackKind::kProcess, pid_, 0),
                   .name = recorder_.GetTables().AddName(name),
                   .kind = timeline::EventKind::kMark});
  }

  void AdmitGuests() {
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
        Note("untraced_process", Format("The trace is incomplete: {}.", problem_));
      }
    }
  }

  // Returns the most bytes that a guest had.
  size_t Drain() {
    const int64_t now_ns = SteadyNanoseconds();
    AdmitGuests();
    size_t most = 0;
    for (Guest& guest : guests_) most = std::max(most, guest.Drain());
    if (sampler_) sampler_->Drain(now_ns);
    return most;
  }

  void DropEndedGuests(int64_t now_ns) {
    guests_.remove_if([&](Guest& guest) {
      if (!guest.HasEnded()) return false;
      guest.Drain();
      guest.Finish(now_ns);
      return true;
    });
  }

  fs::path session_;
  TraceRecorder& recorder_;
  CallStacks stacks_{recorder_};
  HostMemory host_memory_{recorder_};
  std::optional<CpuSampler> sampler_;
  std::list<Guest> guests_;
  uint64_t guest_count_ = 0;
  int32_t pid_ = 0;
  std::string problem_;
};

}  // namespace

TraceOutcome TraceProgram(const TraceRequest& request, TraceSetup setup,
                          const fs::path& run_folder) {
  PreloadGuests(request, setup);
  const TemporaryFolder session(PlaceForSpools());
  setup.variables[record::kTraceVariable] = session.Path();
  setup.settings.schedule.first_ns += SteadyNanoseconds();
  WriteFile(session.Path() / record::kTraceSettingsFile, record::Encode(setup.settings));

  if (request.privacy == Privacy::kWithPrivate) {
    const record::Run run{.properties = CommandProperties(request.command, request.privacy)};
    record::ChunkWriter(run_folder / native::kRunFile).Append(record::Encode(run));
  }
  TraceRecorder recorder(run_folder, setup.settings, request.selection,
                         RankFromEnvironment().value_or(JobRank{}).rank, request.privacy);
  for (const record::Note& note : setup.notes) recorder.GetTables().AddNote(note);
  Sources sources(session.Path(), recorder);
  if (request.samples_per_second) sources.SampleCpus(*request.samples_per_second);

  const int64_t start_ns = SteadyNanoseconds();
  const int status = RunInForeground(
      request.command, setup.variables, std::chrono::milliseconds(4), [&] { sources.Tick(); },
      [&](int pid) { sources.Begin(pid, setup.program, start_ns); });
  sources.End();
  return {status, recorder.EventCount(),
          recorder.Problem().empty() ? sources.Problem() : recorder.Problem()};
}

}  // namespace ridge::collect

#include "import/import.hpp"

#include <algorithm>
#include <map>
#include <set>
#include <utility>

#include "base/error.hpp"
#include "base/text.hpp"
#include "import/discovery.hpp"
#include "import/host_names.hpp"
#include "import/job.hpp"
#include "import/recording.hpp"
#include "import/trace_workload.hpp"
#include "store/native/layout.hpp"
#include "store/native/native.hpp"
#include "store/native/recorded_run.hpp"
#include "store/native/trace_reader.hpp"
#include "store/workload/harmless.hpp"
#include "store/workload/interner.hpp"
#include "store/workload/rearrange.hpp"

namespace ridge {
namespace fs = std::filesystem;
namespace {

void RequireDispatches(const Workload& workload) {
  if (workload.dispatches.empty() && !workload.timeline) {
    throw Error(
        "{} holds no sound kernel dispatch. {}", workload.source.string(),
        workload.notes.empty()
            ? "Check that the program launches kernels, and that the profiler's filters match some."
            : workload.notes.back().message);
  }
}

// A rank that failed is left out, unless all did.
Workload ReadRanks(const std::vector<Recording>& recordings, const std::vector<int32_t>& ranks,
                   const ImportOptions& options) {
  Workload job;
  Interner interner(job);
  native::JobTimeline timeline;
  RecordingReader reader(recordings, options.privacy);
  std::map<std::pair<std::string, std::string>, std::vector<int32_t>> ranks_with;  // Each note.
  for (size_t i = 0; i < recordings.size(); ++i) {
    Workload rank;
    try {
      rank = reader.Read(recordings[i], {.wanted_counters = options.wanted_counters}, ranks[i]);
      RequireDispatches(rank);
    } catch (const Error& error) {
      if (job.dispatches.empty() && i + 1 == recordings.size()) throw;
      job.notes.push_back(
          {IsNativeWorkload(recordings[i].path) ? "partial_recording" : "unreadable_rank",
           Format("Rank {} is left out: {}", ranks[i], error.what())});
      continue;
    }
    if (job.devices.empty()) {
      job.name = rank.name;
      job.profiled_blocks = rank.profiled_blocks;
    } else if (job.devices[0].arch != rank.devices[0].arch) {
      throw Error("rank {} ran on {} and others on {}; analyse it by itself with -p {}", ranks[i],
                  rank.devices[0].arch, job.devices[0].arch, rank.source.string());
    }
    for (Dispatch& dispatch : rank.dispatches) dispatch.rank = ranks[i];
    for (Note& note : std::exchange(rank.notes, {}))
      ranks_with[{note.code, note.message}].push_back(ranks[i]);
    timeline.Add(rank, ranks[i]);
    AppendProcess(job, interner, std::move(rank));
  }
  for (const auto& [note, affected] : ranks_with) {
    const std::string others =
        affected.size() > 1 ? Format(" and {} more", affected.size() - 1) : "";
    job.notes.push_back({note.first, Format("Rank {}{}: {}", affected[0], others, note.second)});
  }
  timeline.GiveTo(job, options.privacy);
  reader.AttachTimeline(job);
  return job;
}

// Each pass of a recording may find the same fault with it.
void DropRepeatedNotes(std::vector<Note>& notes) {
  std::set<std::string> seen;
  std::erase_if(notes, [&](const Note& note) { return !seen.insert(note.message).second; });
}

std::string NameFromPath(const fs::path& path) {
  const fs::path real = fs::weakly_canonical(fs::absolute(path));
  const std::string name = real.filename();
  return fs::is_directory(real) ? name : name.substr(0, name.find('.', 1));
}

// That of the first rank, if it is a trace of Ridge's that has one.
void AddTracedCommand(const fs::path& path, Workload& workload) {
  if (!IsNativeWorkload(path)) return;
  const record::Run run = native::ReadRunFile(native::RunFolder(native::RankFolders(path)[0], 0));
  for (Device& device : workload.devices) {
    for (const auto& [name, value] : run.properties) device.Set(name, value);
  }
}

// A name that the user gave the workload stays as it is.
void LeaveOutPrivate(Workload& workload) {
  const std::vector<std::string> hosts = HostsOf(workload);
  if (!IsNativeWorkload(workload.source) && !workload.devices[0].Find("workload_name"))
    workload.name = WithoutHostsInPaths(workload.name, hosts);
  for (Note& note : workload.notes) note.message = WithoutHostsInPaths(note.message, hosts);
  for (Device& device : workload.devices) {
    std::erase_if(device.properties, [](const Property& property) {
      return !IsHarmlessProperty(property.name, property.value);
    });
  }
}

std::shared_ptr<const timeline::Timeline> OpenTraces(const Job& job, Privacy privacy) {
  std::vector<fs::path> traces;
  for (const Recording& recording : job.recordings) {
    if (!native::IsTrace(recording.path)) return ReadOtherTraces(job, privacy);
    traces.push_back(recording.path);
  }
  return native::OpenTrace(traces, privacy);
}

// Whether its timeline has all that it holds. That of rocprofv3 lacks dispatch ids and GPUs' facts.
bool IsOnlyATrace(const Recording& recording) {
  return !recording.read || native::IsTrace(recording.path);
}

Workload ReadRecordings(const fs::path& path, const ImportOptions& options) {
  const std::vector<Recording> found = FindRecordings(path);
  const std::optional<Job> job = JobOf(found);
  if (!job) {
    std::vector<fs::path> choices;
    choices.reserve(found.size());
    for (const Recording& recording : found) choices.push_back(recording.path);
    RefuseSeveralRuns(path, choices);
  }
  const std::vector<Recording>& recordings = job->recordings;
  if (std::ranges::all_of(recordings, IsOnlyATrace)) {
    if (auto trace = OpenTraces(*job, options.privacy)) {
      Workload workload = WorkloadOfTrace(std::move(trace), options);
      if (options.privacy == Privacy::kWithPrivate) AddTracedCommand(recordings[0].path, workload);
      return workload;
    }
  }
  if (recordings.size() > 1) return ReadRanks(recordings, job->ranks, options);
  RecordingReader reader(recordings, options.privacy);
  Workload workload = reader.Read(recordings[0], options);
  reader.AttachTimeline(workload);
  RequireDispatches(workload);
  return workload;
}

}  // namespace

Workload ImportWorkload(const fs::path& path, const ImportOptions& options) {
  Workload workload = ReadRecordings(path, options);
  if (workload.source.empty()) workload.source = path;
  if (workload.name.empty()) workload.name = NameFromPath(path);
  if (options.privacy == Privacy::kShared) LeaveOutPrivate(workload);
  if (!workload.preselection) DropUnusedKernels(workload);
  DropRepeatedNotes(workload.notes);
  return workload;
}

std::shared_ptr<const timeline::Timeline> OpenTimeline(const fs::path& path, Privacy privacy) {
  const std::optional<Job> job = JobOf(FindRecordings(path));
  return job ? OpenTraces(*job, privacy) : nullptr;
}

}  // namespace ridge

#include "store/native/recorded_runs.hpp"

#include <algorithm>
#include <set>
#include <span>
#include <tuple>

#include "base/format.hpp"
#include "record/chunk_file.hpp"
#include "record/codec.hpp"
#include "store/native/inventory.hpp"
#include "store/native/layout.hpp"
#include "store/workload/device.hpp"

namespace ridge::native {
namespace fs = std::filesystem;
namespace {

template <typename Message>
record::FileEnd ReadFile(const fs::path& path, Message& message) {
  return record::ReadChunks(path, [&](std::string_view chunk) {
    try {
      record::DecodeInto(chunk, message);
    } catch (const Error& error) {
      throw Error("{} is corrupt: {}", path.string(), error.what());
    }
  });
}

// Within these, sums and differences of times cannot overflow.
bool HasSoundTimes(const record::Process& process, const record::Launch& launch) {
  constexpr int64_t kLatestNs = (int64_t{1} << 62) - (int64_t{1} << 56);
  constexpr uint64_t kLongestNs = uint64_t{1} << 56;
  const auto start_ns =
      static_cast<int64_t>(static_cast<uint64_t>(process.start_ns) + launch.start_ns);
  return start_ns > -kLatestNs && start_ns < kLatestNs && launch.duration_ns < kLongestNs;
}

// Returns whether every launch had possible times, and referred only to things that exist.
bool DropUnsoundLaunches(const record::Plan& plan, record::ProcessLog& log) {
  bool sound = 0 == std::erase_if(log.launches, [&](const record::Launch& launch) {
                 return launch.kernel >= log.kernels.size() || launch.shape >= log.shapes.size() ||
                        launch.ranges > log.range_stacks.size() ||
                        !HasSoundTimes(log.process.value_or(record::Process()), launch);
               });
  const std::vector<record::Pass> passes = PassesOf(plan, log);
  for (record::Launch& launch : log.launches) {
    sound &= 0 == std::erase_if(launch.readings, [&](const record::Reading& reading) {
               return reading.pass >= passes.size() ||
                      reading.values.size() != passes[reading.pass].counters.size();
             });
    sound &= 0 == std::erase_if(launch.samples, [&](const record::Samples& samples) {
               return samples.site >= log.sample_sites.size();
             });
  }
  return sound;
}

void AddProcess(const fs::path& file, RecordedRun& recorded) {
  record::ProcessLog log;
  const bool corrupt = ReadFile(file, log) == record::FileEnd::kCorrupt;
  if (!DropUnsoundLaunches(recorded.run.plan, log) || corrupt) {
    recorded.run.notes.push_back(
        {"corrupt_file",
         Format("{} is corrupt; only its sound part is used.", NameInWorkload(file))});
  } else if (!log.finished) {
    recorded.run.notes.push_back(
        {"partial_recording",
         Format("{} ends early: the process was killed, is still running or ran out of disk space. "
                "Its last launches are missing.",
                NameInWorkload(file))});
  }
  if (!log.process) return;
  std::ranges::stable_sort(log.launches, {}, &record::Launch::sequence);
  recorded.processes.push_back(std::move(log));
}

bool IsVulkans(const record::ProcessLog& log) {
  return !log.devices.empty() && log.devices.front().vendor == Name(Vendor::kVulkan);
}

// Each API numbers its GPUs from 0, and their metrics differ even where the GPU is the same.
void SetVulkanDevicesApart(RecordedRun& recorded) {
  constexpr int32_t kFirstVulkanId = 100;
  if (recorded.IsOnlyVulkan()) return;
  for (record::ProcessLog& log : recorded.processes) {
    if (!IsVulkans(log)) continue;
    for (record::Device& device : log.devices) device.id += kFirstVulkanId;
    for (record::Launch& launch : log.launches) launch.gpu += kFirstVulkanId;
  }
}

bool IsEarlyEnd(const record::Note& note) { return note.code == "partial_recording"; }

bool IsWhole(const RecordedRun& recorded) {
  return !recorded.processes.empty() && std::ranges::none_of(recorded.run.notes, IsEarlyEnd);
}

bool HasSamples(const RecordedRun& recorded) {
  return std::ranges::any_of(recorded.processes,
                             [](const auto& log) { return !log.sample_sites.empty(); });
}

std::set<std::string> CountersOf(const RecordedRun& recorded) {
  std::set<std::string> counters;
  for (const record::Pass& pass : recorded.run.plan.passes)
    counters.insert(pass.counters.begin(), pass.counters.end());
  return counters;
}

// Whether `later` was run for what `early` did not get to. `--resume` asks only for what is
// missing, but that is known to be enough only if `early` has lost nothing since.
bool Repeats(const RecordedRun& later, const RecordedRun& early, bool is_as_it_was_left) {
  const std::set<std::string> wanted = CountersOf(early);
  const std::set<std::string> read = CountersOf(later);
  if (wanted.empty()) return read.empty() && HasSamples(later) == HasSamples(early);
  if (is_as_it_was_left) return std::ranges::find_first_of(wanted, read) != wanted.end();
  return std::ranges::includes(read, wanted) &&
         later.run.plan.summary_passes == early.run.plan.summary_passes;
}

void DropEarlyEndsMadeGood(std::vector<RecordedRun>& runs, const std::vector<RunAudit>& audits) {
  if (runs.size() < 2) return;
  const size_t most = std::ranges::max_element(runs, {}, &RecordedRun::LaunchCount)->LaunchCount();
  const bool has_all_launches = std::ranges::any_of(
      runs, [&](const RecordedRun& one) { return IsWhole(one) && one.LaunchCount() == most; });
  for (size_t i = 0; has_all_launches && i < runs.size(); ++i) {
    const auto makes_good = [&](const RecordedRun& later) {
      return IsWhole(later) && Repeats(later, runs[i], audits[i].is_listed);
    };
    if (!IsWhole(runs[i]) && std::ranges::any_of(std::span(runs).subspan(i + 1), makes_good))
      std::erase_if(runs[i].run.notes, IsEarlyEnd);
  }
}

}  // namespace

std::vector<record::Pass> PassesOf(const record::Plan& plan, const record::ProcessLog& log) {
  std::vector<record::Pass> passes = plan.passes;
  passes.insert(passes.end(), log.passes.begin(), log.passes.end());
  return passes;
}

bool RecordedRun::IsOnlyVulkan() const {
  return std::ranges::any_of(processes, IsVulkans) &&
         std::ranges::all_of(processes, [](const record::ProcessLog& log) {
           return log.devices.empty() || IsVulkans(log);
         });
}

size_t RecordedRun::LaunchCount() const {
  size_t count = 0;
  for (const record::ProcessLog& log : processes) count += log.launches.size();
  return count;
}

RecordedRun ReadRun(const fs::path& run_folder) {
  RecordedRun recorded;
  const fs::path run_file = run_folder / kRunFile;
  if (!fs::exists(run_file) || fs::is_empty(run_file) ||
      ReadFile(run_file, recorded.run) != record::FileEnd::kWhole) {
    recorded.run.notes.push_back(
        {"corrupt_file", Format("{} is missing or corrupt, so its run's counters are not used.",
                                NameInWorkload(run_file))});
  }
  for (const fs::path& file : ProcessFiles(run_folder)) AddProcess(file, recorded);
  std::ranges::stable_sort(recorded.processes, {}, [](const record::ProcessLog& log) {
    return std::tuple(log.process->rank, log.process->start_ns);
  });
  SetVulkanDevicesApart(recorded);
  return recorded;
}

std::vector<RecordedRun> ReadRuns(const fs::path& rank_folder) {
  const RankAudit audit = AuditRank(rank_folder);
  std::vector<RecordedRun> runs;
  for (const RunAudit& run : audit.runs) {
    std::vector<record::Note>& notes = runs.emplace_back(ReadRun(run.folder)).run.notes;
    if (std::ranges::any_of(notes, IsEarlyEnd)) continue;
    if (const std::optional<record::Note> note = UnlistedNote(run)) notes.push_back(*note);
  }
  DropEarlyEndsMadeGood(runs, audit.runs);
  for (size_t i = 0; i < runs.size(); ++i) {
    const std::vector<record::Note>& losses = audit.runs[i].losses;
    std::vector<record::Note>& notes = runs[i].run.notes;
    if (!losses.empty()) std::erase_if(notes, IsEarlyEnd);  // They would blame the program.
    notes.insert(notes.begin(), losses.begin(), losses.end());
  }
  if (runs.empty() && !audit.losses.empty()) runs.emplace_back();
  for (const record::Note& note : audit.losses) runs.front().run.notes.push_back(note);
  return runs;
}

}  // namespace ridge::native

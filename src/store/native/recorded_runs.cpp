#include "store/native/recorded_runs.hpp"

#include <algorithm>
#include <set>
#include <span>

#include "store/native/inventory.hpp"

namespace ridge::native {
namespace fs = std::filesystem;
namespace {

bool IsEarlyEnd(const Note& note) { return note.code == "partial_recording"; }

bool IsWhole(const RecordedRun& recorded) {
  return !recorded.processes.empty() && std::ranges::none_of(recorded.run.notes, IsEarlyEnd);
}

bool HasSamples(const RecordedRun& recorded) { return !recorded.workload.sample_sites.empty(); }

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

std::vector<RecordedRun> ReadRuns(const fs::path& rank_folder) {
  const RankAudit audit = AuditRank(rank_folder);
  std::vector<RecordedRun> runs;
  for (const RunAudit& run : audit.runs) {
    std::vector<Note>& notes = runs.emplace_back(ReadRun(run.folder)).run.notes;
    if (std::ranges::any_of(notes, IsEarlyEnd)) continue;
    if (const std::optional<Note> note = UnlistedNote(run)) notes.push_back(*note);
  }
  DropEarlyEndsMadeGood(runs, audit.runs);
  for (size_t i = 0; i < runs.size(); ++i) {
    const std::vector<Note>& losses = audit.runs[i].losses;
    std::vector<Note>& notes = runs[i].run.notes;
    if (!losses.empty()) std::erase_if(notes, IsEarlyEnd);  // They would blame the program.
    notes.insert(notes.begin(), losses.begin(), losses.end());
  }
  if (runs.empty() && !audit.losses.empty()) runs.emplace_back();
  for (const Note& note : audit.losses) runs.front().run.notes.push_back(note);
  return runs;
}

}  // namespace ridge::native

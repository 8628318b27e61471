#include "import/job.hpp"

#include <algorithm>
#include <functional>
#include <limits>
#include <map>
#include <set>
#include <utility>

#include "base/format.hpp"
#include "base/text.hpp"

namespace ridge {
namespace {

constexpr std::string_view kDigits = "0123456789";

// The text before the first number in which the paths differ.
std::string_view CommonStem(std::span<const Recording> recordings) {
  std::string_view stem = recordings[0].path.native();
  for (const Recording& recording : recordings) {
    stem = {stem.begin(), std::ranges::mismatch(stem, recording.path.native()).in1};
  }
  return stem.substr(0, stem.find_last_not_of(kDigits) + 1);
}

bool EndsInRank(std::string_view stem) {
  return ToLower(stem.substr(0, stem.find_last_not_of("_-.") + 1)).ends_with("rank");
}

// The paths must differ only in a number that follows "rank" or is a folder's whole name. Bare
// numbers must start at 0 and be dense, as folders called 1024 and 2048 are likely problem sizes.
std::vector<int32_t> RanksInPaths(std::span<const Recording> recordings) {
  const std::string_view stem = CommonStem(recordings);
  const bool labelled = EndsInRank(stem);
  std::vector<int32_t> ranks;
  for (const Recording& recording : recordings) {
    const std::string_view rest = std::string_view(recording.path.native()).substr(stem.size());
    const std::string_view digits = rest.substr(0, rest.find_first_not_of(kDigits));
    const std::optional<int64_t> rank = ParseInteger(digits);
    const bool is_whole_name =
        stem.ends_with('/') && (rest == digits || rest[digits.size()] == '/');
    if (!rank || *rank > std::numeric_limits<int32_t>::max() || !(labelled || is_whole_name))
      return {};
    ranks.push_back(static_cast<int32_t>(*rank));
  }
  const std::set<int32_t> distinct(ranks.begin(), ranks.end());
  const bool dense =
      *distinct.begin() == 0 && static_cast<size_t>(*distinct.rbegin()) < 2 * ranks.size();
  return distinct.size() == ranks.size() && (labelled || dense) ? ranks : std::vector<int32_t>();
}

class Candidate {
 public:
  explicit Candidate(const Recording& recording)
      : recording_(&recording),
        clues_(recording.job_clues ? recording.job_clues(Search::kHead)
                                   : JobClues{.rank = recording.stated_rank}) {}

  [[nodiscard]] const Recording& GetRecording() const { return *recording_; }
  [[nodiscard]] const JobClues& Clues() const { return clues_; }

  void SearchWhole() {
    if (recording_->job_clues && !std::exchange(is_searched_, true))
      clues_ = recording_->job_clues(Search::kWhole);
  }

  // That of an inference server runs PyTorch, but is no rank, whatever it claims.
  [[nodiscard]] bool IsFrontEnd() const { return clues_.is_of_torch && !clues_.has_gpu_work; }

  // A process writes a file for each cycle of its profiler, all into one folder.
  [[nodiscard]] bool FitsWith(const Candidate& other) const {
    if (!clues_.rank || !other.clues_.rank || clues_.rank_count != other.clues_.rank_count)
      return false;
    return clues_.rank != other.clues_.rank ||
           (clues_.pid && clues_.pid == other.clues_.pid &&
            recording_->path.parent_path() == other.recording_->path.parent_path());
  }

 private:
  const Recording* recording_;
  JobClues clues_;
  bool is_searched_ = false;
};

// Those that are no front ends, or none if they do not fit together. A whole file is searched only
// where its head leaves a doubt, and the first that does not fit ends the search.
std::vector<Candidate> Workers(std::span<const Recording> recordings) {
  std::vector<Candidate> all(recordings.begin(), recordings.end());
  if (std::ranges::all_of(all, &Candidate::IsFrontEnd)) {
    const auto fits_rest = [&](const Candidate& one) {
      return std::ranges::all_of(
          all, [&](auto& other) { return &one == &other || one.FitsWith(other); });
    };
    return std::ranges::all_of(all, fits_rest) ? all : std::vector<Candidate>();
  }
  std::vector<Candidate> workers;
  for (Candidate& next : all) {
    if (!next.Clues().rank) next.SearchWhole();
    for (Candidate& worker : workers) {
      if (next.IsFrontEnd() || next.FitsWith(worker)) continue;
      next.SearchWhole();
      if (!next.IsFrontEnd()) worker.SearchWhole();
      if (!next.IsFrontEnd() && !worker.IsFrontEnd()) return {};
    }
    workers.push_back(next);
    std::erase_if(workers, std::mem_fn(&Candidate::IsFrontEnd));
  }
  return workers;
}

std::optional<Job> JobByContents(std::span<const Recording> recordings) {
  const std::vector<Candidate> workers = Workers(recordings);
  std::map<int32_t, std::vector<const Recording*>> cycles;  // By rank.
  for (const Candidate& worker : workers)
    cycles[worker.Clues().rank.value_or(0)].push_back(&worker.GetRecording());
  if (cycles.empty() || (cycles.size() == 1 && workers.size() > 1)) return std::nullopt;
  const auto is_beside_worker = [&](const Recording& recording) {
    return recording.path.parent_path() == workers[0].GetRecording().path.parent_path();
  };
  if (workers.size() == 1 && !std::ranges::all_of(recordings, is_beside_worker))
    return std::nullopt;

  Job job;
  const size_t cycle_count = cycles.begin()->second.size();
  for (const auto& [rank, files] : cycles) {
    if (files.size() != cycle_count) return std::nullopt;
    job.recordings.push_back(*files.back());
    job.ranks.push_back(rank);
  }
  if (workers.size() < recordings.size()) {
    job.notes.push_back({"front_end", Format("Left out as no rank, having no GPU work: {}.",
                                             Count(recordings.size() - workers.size(), "file"))});
  }
  if (cycle_count > 1) {
    job.notes.push_back(
        {"earlier_cycles", Format("Each rank has {} files, from cycles of the profiler or from "
                                  "several runs. These are the last; to see others, give them a "
                                  "folder of their own.",
                                  cycle_count)});
  }
  if (const auto all = workers[0].Clues().rank_count; all > std::ssize(cycles)) {
    job.notes.push_back(
        {"missing_ranks", Format("These are {} of the job's {} ranks.", cycles.size(), *all)});
  }
  return job;
}

}  // namespace

std::optional<Job> JobOf(std::span<const Recording> recordings) {
  if (recordings.size() == 1) return Job{{recordings[0]}};
  std::optional<Job> job = JobByContents(recordings);
  std::vector<int32_t> ranks = RanksInPaths(recordings);
  if (ranks.empty()) return job;
  if (!job) job = Job{{recordings.begin(), recordings.end()}, std::move(ranks)};
  job->is_told_by_paths = true;
  return job;
}

}  // namespace ridge

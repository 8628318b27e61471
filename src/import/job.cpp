#include "import/job.hpp"

#include <algorithm>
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

struct Candidate {
  const Recording* recording = nullptr;
  JobClues clues;
};

// The front end of an inference server runs PyTorch, but is no rank and may claim to be the first.
bool IsFrontEnd(const Candidate& candidate) {
  if (!candidate.recording->job_clues) return false;
  const JobClues clues = candidate.recording->job_clues(Search::kWhole);
  return clues.pid && !clues.has_gpu_work;
}

// Gathers the recordings by the rank that they state. A whole file is searched only where its head
// leaves a doubt, and the first that does not fit ends the search.
class StatedJob {
 public:
  // Returns false if it shows that they are no job.
  bool Add(const Recording& recording) {
    Candidate added{&recording, {.rank = recording.stated_rank}};
    if (recording.job_clues) added.clues = recording.job_clues(Search::kHead);
    if (!added.clues.rank && recording.job_clues) added.clues = recording.job_clues(Search::kWhole);
    if (!added.clues.rank) {
      ++front_ends_;
      return added.clues.pid && !added.clues.has_gpu_work;
    }

    std::vector<Candidate>& cycles = ranks_[*added.clues.rank];
    const bool is_of_same_process =
        cycles.empty() || (added.clues.pid && added.clues.pid == cycles[0].clues.pid);
    if (!is_of_same_process) {
      if (IsFrontEnd(added)) {
        ++front_ends_;
        return true;
      }
      if (!IsFrontEnd(cycles[0])) return false;
      front_ends_ += std::exchange(cycles, {}).size();
    }
    cycles.push_back(added);
    return true;
  }

  [[nodiscard]] std::optional<Job> Finish() const {
    if (ranks_.empty()) return std::nullopt;
    const std::vector<Candidate>& first = ranks_.begin()->second;
    if (ranks_.size() == 1 && first.size() > 1) return std::nullopt;
    Job job{.is_told_by_contents = true};
    for (const auto& [rank, cycles] : ranks_) {
      if (cycles.size() != first.size() || cycles[0].clues.rank_count != first[0].clues.rank_count)
        return std::nullopt;
      job.recordings.push_back(*cycles.back().recording);
      job.ranks.push_back(rank);
    }
    if (front_ends_ > 0) {
      job.notes.push_back({"front_end", Format("Left out as no rank, having no GPU work: {}.",
                                               Count(front_ends_, "file"))});
    }
    if (first.size() > 1) {
      job.notes.push_back(
          {"earlier_cycles",
           Format("Each rank has {} files, one for each cycle of the profiler. "
                  "These are the last; for others, give them a folder of their own.",
                  first.size())});
    }
    return job;
  }

 private:
  std::map<int32_t, std::vector<Candidate>> ranks_;
  size_t front_ends_ = 0;
};

}  // namespace

std::optional<Job> JobOf(std::span<const Recording> recordings) {
  if (recordings.size() == 1) return Job{{recordings[0]}};
  if (std::vector<int32_t> ranks = RanksInPaths(recordings); !ranks.empty())
    return Job{{recordings.begin(), recordings.end()}, std::move(ranks)};
  StatedJob job;
  const auto fits = [&](const Recording& recording) { return job.Add(recording); };
  return std::ranges::all_of(recordings, fits) ? job.Finish() : std::nullopt;
}

}  // namespace ridge

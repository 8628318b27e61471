#pragma once

#include <filesystem>
#include <string>
#include <vector>

#include "collect/backends/backend.hpp"
#include "collect/job/destination.hpp"
#include "collect/job/gaps.hpp"
#include "collect/job/program_run.hpp"
#include "record/session.hpp"
#include "store/native/recorded_runs.hpp"

namespace ridge::collect {

// The runs of one program into one destination: a trace has one, and a profile as many as its
// passes take. Each returns the program's exit status.
class Job {
 public:
  // `settings` has the user's choices; the plan and the folder are filled in for each run.
  Job(const Backend& backend, const Destination& destination, RunOptions options,
      record::Settings settings, bool is_one_of_many_ranks);

  // An ordinary run. If the destination has earlier ones, it is kept only if it ran the same code.
  int Run(record::Run run);

  // Runs the program for the passes that are missing, until none are or a run brings nothing. A
  // rank runs exactly once, as the job's other ranks do.
  int FillGaps();

  // One more run, by a back end that takes PC samples. `blocks` are the `-b` tokens.
  int Sample(const Backend& sampler, uint64_t interval, std::vector<std::string> blocks);

  [[nodiscard]] const std::vector<native::RecordedRun>& Runs() const { return runs_; }
  [[nodiscard]] Gaps CurrentGaps() const;
  // Why the last run recorded no launch, or of a trace no event; empty if it did.
  [[nodiscard]] const std::string& WhyEmpty() const { return why_empty_; }
  // Why records were lost; empty if none were.
  [[nodiscard]] const std::string& WhyIncomplete() const { return why_incomplete_; }
  // A job may well have ranks without GPU work, and one that failed for that would end them all.
  [[nodiscard]] bool HasFailed() const {
    return !why_incomplete_.empty() || (!why_empty_.empty() && !is_one_of_many_ranks_);
  }

 private:
  int RunFor(const Backend& backend, record::Run run, std::vector<record::Target> targets);
  void JudgeTrace(const RunOutcome& outcome);
  void JudgeProfile(const RunOutcome& outcome);
  void Discard(const std::filesystem::path& run_folder) const;
  int RunEachMissingPass();
  int RunAgain(record::Plan plan, std::vector<record::Target> targets);
  [[nodiscard]] std::string ExplainEmpty(const native::RecordedRun& recorded,
                                         const RunOutcome& outcome) const;

  const Backend& backend_;
  const Destination& destination_;
  RunOptions options_;
  record::Settings settings_;
  bool is_one_of_many_ranks_;
  std::vector<native::RecordedRun> runs_;
  std::string why_empty_;
  std::string why_incomplete_;
};

}  // namespace ridge::collect

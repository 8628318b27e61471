#pragma once

#include <cstdint>
#include <map>
#include <span>
#include <string>
#include <vector>

#include "store/native/recorded_runs.hpp"
#include "store/workload/interner.hpp"
#include "store/workload/workload.hpp"

namespace ridge::native {

// Turns recorded runs into a workload.
class Assembly {
 public:
  // Adds the runs of one launcher. The one with the most launches gives the dispatches, and the
  // others add their counters to the launch with the same process, kernel and number.
  void Add(std::span<const RecordedRun> runs);

  // Assigns classes, and gives disturbed launches the times of undisturbed ones. Call it once.
  Workload Finish();

  // Of each dispatch, its number among the launches of its kernel, as `--launches` counts them;
  // 0 if no run can count it.
  [[nodiscard]] const std::vector<uint64_t>& CountableNumbers() const { return numbers_; }

 private:
  void AddFacts(const RecordedRun& recorded);
  void AddNote(const record::Note& note);
  void AddProcess(const record::ProcessLog& log, const std::vector<size_t>& passes);
  void AddRerun(const RecordedRun& rerun, std::span<const DispatchIndex> process_starts);
  // Where in the workload each pass of a plan goes.
  std::vector<size_t> PlacePasses(const std::vector<record::Pass>& passes);
  void AddReading(size_t pass, DispatchIndex dispatch, const record::Reading& reading);
  // Returns the workload's number for the first of them.
  uint32_t AddSampleSites(const record::ProcessLog& log);
  void AddSamples(const record::Launch& launch, DispatchIndex dispatch, uint32_t first_site);
  void ReplaceDisturbedTimes();

  Workload workload_;
  Interner interner_{workload_};
  std::map<std::vector<std::string>, uint32_t> stack_indices_;
  std::map<std::vector<std::string>, size_t> pass_indices_;
  std::map<int32_t, int32_t> processes_per_rank_;
  std::map<std::string, size_t> notes_per_code_;
  bool limited_to_blocks_ = true;
  // For each dispatch:
  std::vector<uint64_t> numbers_;
  std::vector<uint64_t> buffer_hashes_;
  std::vector<bool> disturbed_;
  std::vector<double> instructions_;
};

}  // namespace ridge::native

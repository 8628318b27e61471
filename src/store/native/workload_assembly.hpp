#pragma once

#include <cstdint>
#include <filesystem>
#include <map>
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
  void Add(std::vector<RecordedRun> runs);

  // Assigns classes, and gives disturbed launches the times of undisturbed ones. Call it once.
  Workload Finish();

  // RecordedRun::numbers for all dispatches.
  [[nodiscard]] const std::vector<uint64_t>& CountableNumbers() const { return numbers_; }
  // The runs that gave the dispatches, if each has them as events too; otherwise none.
  [[nodiscard]] std::vector<std::filesystem::path> TracedRuns() const;

 private:
  void AddFacts(RecordedRun& recorded);
  void AddNote(const Note& note);

  Workload workload_{.has_true_gaps = true};
  Interner interner_{workload_};
  std::map<std::string, size_t> notes_per_code_;
  bool limited_to_blocks_ = true;
  std::vector<std::filesystem::path> traced_runs_;
  bool lacks_events_ = false;
  std::vector<uint64_t> numbers_;
  std::vector<uint64_t> buffer_hashes_;
};

}  // namespace ridge::native

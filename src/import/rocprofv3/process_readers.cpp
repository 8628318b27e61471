#include "import/rocprofv3/process_readers.hpp"

namespace ridge {

Run FinishProcess(RunBuilder&& builder, MarkerRanges& ranges, const Agents& agents) {
  builder.AssignRanges(ranges);
  std::vector<Run> runs = std::move(builder).Finish();
  const size_t counter_count = runs[0].counter_count;
  Run run{JoinRuns(std::move(runs), Duration::kMedianOfCounterRows), counter_count};
  agents.Describe(run.workload);
  return run;
}

}  // namespace ridge

#include "import/rocprofv3/process_readers.hpp"

#include <algorithm>
#include <functional>

#include "base/text.hpp"
#include "import/amd/long_csv.hpp"

namespace ridge {

ProcessReader::ProcessReader(const ProcessRequest& request)
    : request_(request),
      builder_(AmdRunBuilder(request.name, std::bind_front(&ProcessReader::IsWanted, this),
                             request.events)) {}

bool ProcessReader::IsWanted(std::string_view counter) {
  if (!wanted_) wanted_ = WantedCounters(request_.options, agents_.Devices());
  return wanted_(counter);
}

void ProcessReader::NoteCounters() {
  if (builder_.TakesEvents()) request_.events.builder->GetFacts().has_counters = true;
}

void ProcessReader::AddCopy(const HostSpan& span, std::string_view direction, int32_t source,
                            int32_t destination, int64_t bytes) {
  constexpr std::string_view kPrefix = "MEMORY_COPY_";
  if (direction.starts_with(kPrefix)) direction.remove_prefix(kPrefix.size());
  std::string name = direction.empty() ? "Copy" : Capitalized(ToLower(direction));
  std::ranges::replace(name, '_', ' ');
  builder_.AddCopy(span, name, direction.ends_with("TO_HOST") ? source : destination, bytes);
}

Run ProcessReader::Finish() && {
  std::vector<Run> runs = std::move(builder_).Finish();
  const size_t counter_count = runs[0].counter_count;
  Run run{JoinRuns(std::move(runs), Duration::kMedianOfCounterRows), counter_count};
  agents_.Describe(run.workload);
  return run;
}

}  // namespace ridge

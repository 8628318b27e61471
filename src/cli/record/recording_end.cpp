#include "cli/record/recording_end.hpp"

#include "base/error.hpp"
#include "cli/record/profile_dialogue.hpp"
#include "cli/report/report_output.hpp"

namespace ridge {
namespace fs = std::filesystem;

std::optional<fs::path> Keep(const collect::Job& job, collect::Destination& destination,
                             int& status) {
  const bool is_empty = !job.WhyEmpty().empty();
  if (status == 0 && job.HasFailed()) status = 1;
  if (is_empty) {
    Say(job.WhyEmpty());
  } else if (!job.WhyIncomplete().empty()) {
    Say(Format("the recording is incomplete: {}", job.WhyIncomplete()));
  }
  if (is_empty && status != 0 && (job.Runs().empty() || destination.Extends())) {
    destination.Abandon();
    return std::nullopt;
  }
  std::optional<fs::path> written = destination.Finish(status == 0);
  if (written && *written != destination.Workload()) {
    Say(Format(
        "the run is incomplete, so {} is unchanged; {} keeps the run until the next --overwrite",
        destination.Workload().string(), written->string()));
  }
  return written;
}

void Summarize(const Invocation& invocation, const fs::path& workload, bool must_succeed) {
  try {
    PrintSummary(invocation, workload);
  } catch (const Error& error) {
    if (must_succeed) throw;
    Say(error.what());
  }
}

}  // namespace ridge

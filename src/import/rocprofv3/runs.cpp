#include "import/rocprofv3/runs.hpp"

#include <algorithm>
#include <limits>
#include <map>

#include "base/format.hpp"
#include "base/text.hpp"

namespace ridge {
namespace fs = std::filesystem;
namespace {

// Starting rocprofv3 again takes longer than this.
constexpr int64_t kLongestGapInRunNs = 250'000'000;

// The processes of each pass, by pass number. Without pass folders, that is 0.
using Passes = std::map<int64_t, std::vector<ProcessFiles>>;

struct PassFolder {
  fs::path root;  // Holds the pass folders, or else the files.
  int64_t number = 0;
};

// Files lie in the pass folder, or in one below it that is named after the host.
PassFolder FindPassFolder(const fs::path& folder) {
  for (const fs::path& candidate : {folder, folder.parent_path()}) {
    const std::string name = candidate.filename();
    const std::optional<int64_t> number = ParseInteger(name.substr(name.find('_') + 1));
    if (number > 0 && (name.starts_with("pmc_") || name.starts_with("pass_"))) {
      return {candidate.has_parent_path() ? candidate.parent_path() : ".", *number};
    }
  }
  return {folder};
}

bool IsNamed(const ProcessFiles& process) { return !ParseInteger(process.prefix); }

// When one process used the GPU.
struct Activity {
  fs::path folder;  // Clocks are comparable only on one host.
  int64_t start_ns = std::numeric_limits<int64_t>::max();
  int64_t end_ns = 0;
  fs::path file;
};

Activity ActivityOf(const ProcessFiles& process, const Workload& workload) {
  Activity activity{.folder = process.folder, .file = process.MainFile()};
  for (const Dispatch& dispatch : workload.dispatches) {
    if (dispatch.end_ns == 0) continue;
    activity.start_ns = std::min(activity.start_ns, dispatch.start_ns);
    activity.end_ns = std::max(activity.end_ns, dispatch.end_ns);
  }
  return activity;
}

// Running rocprofv3 again adds files to the same folder. Only time tells them from a second rank's.
void RequireOneRun(std::vector<Activity> activities) {
  std::ranges::stable_sort(activities, {},
                           [](const Activity& one) { return std::tie(one.folder, one.start_ns); });
  for (size_t i = 1; i < activities.size(); ++i) {
    const Activity& earlier = activities[i - 1];
    if (activities[i].folder != earlier.folder) continue;
    if (activities[i].start_ns - earlier.end_ns > kLongestGapInRunNs) {
      std::vector<fs::path> choices(activities.size());
      std::ranges::transform(activities, choices.begin(), &Activity::file);
      RefuseSeveralRuns(earlier.folder, choices);
    }
    activities[i].end_ns = std::max(activities[i].end_ns, earlier.end_ns);
  }
}

Run ReadPass(const std::vector<ProcessFiles>& processes, ProcessRequest request) {
  constexpr uint32_t kMostProcessesInFile = 1024;
  std::vector<Run> siblings;
  std::vector<Activity> activities;
  for (const ProcessFiles& process : processes) {
    const Run& run = siblings.emplace_back(process.Read(request));
    if (!run.workload.dispatches.empty()) activities.push_back(ActivityOf(process, run.workload));
    if (request.events.first_guest) *request.events.first_guest += kMostProcessesInFile;
  }
  RequireOneRun(std::move(activities));
  return JoinSiblings(std::move(siblings));
}

Workload ReadPasses(const Passes& passes, const ImportOptions& options, const EventTarget& events) {
  std::vector<Run> runs;
  for (const auto& [number, processes] : passes) {
    const std::string name =
        number > 0 ? Format("pass {}", number) : processes[0].MainFile().filename().string();
    runs.push_back(ReadPass(processes, {name, options, events}));
  }
  Workload workload = JoinRuns(std::move(runs), Duration::kMedianOfCounterRows);
  const ProcessFiles& first = passes.begin()->second[0];
  workload.name = IsNamed(first) ? first.prefix : "";
  return workload;
}

Recording RecordingOf(const fs::path& path, const Passes& passes) {
  Recording recording{
      path, [=](const ImportOptions& options) { return ReadPasses(passes, options, {}); }};
  if (passes.size() > 1) return recording;
  recording.read_with_events = std::bind_front(ReadPasses, passes);
  for (const ProcessFiles& process : passes.begin()->second)
    recording.contents = std::max(recording.contents, process.GetContents());
  return recording;
}

// A trace named "x" beside counter runs named "x_something" is the one that covers the program.
std::optional<Recording> TraceAmongCounterRuns(const std::vector<ProcessFiles>& processes) {
  const auto trace = std::ranges::find_if(
      processes, [](const ProcessFiles& process) { return process.csv.counters.empty(); });
  if (trace == processes.end() || processes.size() < 2) return std::nullopt;
  std::vector<std::string> others;
  for (const ProcessFiles& process : processes) {
    if (&process == &*trace) continue;
    if (process.folder != trace->folder || process.csv.counters.empty() ||
        !process.prefix.starts_with(trace->prefix + "_")) {
      return std::nullopt;
    }
    others.push_back(process.csv.counters.filename());
  }
  Recording alone = SingleProcessRecording(*trace);
  alone.notes = {
      {"other_runs",
       Format("This is the trace only. Counters are in other runs, which -p opens one by one: {}.",
              Join(others, ", "))}};
  return alone;
}

}  // namespace

Recording SingleProcessRecording(const ProcessFiles& process) {
  return RecordingOf(process.MainFile(), {{0, {process}}});
}

std::vector<Recording> GroupRocprofv3Runs(const std::vector<ProcessFiles>& processes) {
  if (std::optional<Recording> trace = TraceAmongCounterRuns(processes)) return {std::move(*trace)};
  std::map<std::pair<fs::path, int64_t>, size_t> processes_in_pass;
  for (const ProcessFiles& process : processes) {
    const PassFolder pass = FindPassFolder(process.folder);
    ++processes_in_pass[{pass.root, pass.number}];
  }
  // Keyed by the root folder, whether that has pass folders, and the name that sets the run apart.
  std::map<std::tuple<fs::path, bool, std::string>, Passes> runs;
  for (const ProcessFiles& process : processes) {
    const PassFolder pass = FindPassFolder(process.folder);
    const bool has_rivals = pass.number == 0 || processes_in_pass[{pass.root, pass.number}] > 1 ||
                            processes_in_pass[{pass.root, 1}] > 1;
    runs[{pass.root, pass.number > 0, IsNamed(process) && has_rivals ? process.prefix : ""}]
        [pass.number]
            .push_back(process);
  }

  std::vector<Recording> recordings;
  for (const auto& [key, passes] : runs) {
    const auto& [root, has_passes, name] = key;
    const std::vector<ProcessFiles>& first = passes.begin()->second;
    const fs::path folder = name.empty() ? root : root / name;
    recordings.push_back(
        RecordingOf(!has_passes && first.size() == 1 ? first[0].MainFile() : folder, passes));
  }
  return recordings;
}

}  // namespace ridge

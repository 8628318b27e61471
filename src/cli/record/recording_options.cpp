#include "cli/record/recording_options.hpp"

#include <unistd.h>

#include "base/duration.hpp"
#include "base/error.hpp"
#include "base/text.hpp"
#include "select/launch_spec.hpp"

namespace ridge {
namespace fs = std::filesystem;
namespace {

constexpr int kDefaultSampleRate = 499;  // A prime, so that it keeps step with no timer.

}  // namespace

int64_t LengthNs(std::string_view option, std::string_view text) {
  const std::optional<int64_t> length_ns = ParseDurationNs(option, text);
  if (length_ns && *length_ns < 1'000'000) throw UsageError("{} takes at least 1ms", option);
  return length_ns.value_or(0);
}

std::vector<int32_t> Ids(std::string_view option, const std::vector<std::string>& tokens) {
  std::vector<int32_t> ids;
  for (const std::string& token : tokens) {
    const std::optional<int64_t> number = ParseInteger(token);
    if (!(number >= 0 && number <= INT32_MAX)) {
      throw UsageError("{} takes numbers from 0, not '{}'", option, token);
    }
    ids.push_back(static_cast<int32_t>(*number));
  }
  return ids;
}

void RecordingOptions::DeclareOutput(Options& options) {
  options.Section("Output");
  options.Text("-n,--name", plain_.name, "NAME", "Write to workloads/NAME/<GPU model>");
  options.Text("--output-directory,-p,--path", plain_.output_directory, "DIR",
               "Write here; takes %hostname% %gpumodel% %rank% %env{NAME}%");
  options.Flag("--overwrite", plain_.overwrite,
               "Replace the workload once the new one is complete");
}

void RecordingOptions::DeclareSelection(Options& options) {
  record::Settings& settings = plain_.settings;
  options.Section("Which launches");
  options.List("-k,--kernel", settings.kernels, "PATTERN",
               "By part of the name or regular expression");
  options.List("--exclude-kernel", settings.excluded_kernels, "PATTERN", "Kernels to leave out");
  options.List("--launches", launches_, "SPEC",
               "Launches of each kernel, from 1: 5  5,10  10-20  10-  1-/5");
  options.List("--range", settings.ranges, "NAME", "Inside an NVTX, ROCTX or Vulkan range");
  options.List("--gpu-id", gpus_, "N", "Devices, as the program numbers them");
}

void RecordingOptions::DeclareTimes(Options& options) {
  options.Section("When");
  options.Text("--delay", delay_, "SECONDS", "Start recording this long after the program");
  options.Text("--duration", duration_, "SECONDS", "Record for this long; the program goes on");
  options.Flag("--paused", plain_.settings.paused,
               "Wait for cudaProfilerStart or roctxProfilerResume");
}

void RecordingOptions::DeclareSources(Options& options) {
  options.Section("The timeline");
  options.Flag("--no-api-calls", plain_.settings.without_calls,
               "Leave out the GPU API's calls, for the lowest cost");
  options.Flag("--no-contexts", plain_.settings.without_contexts,
               "Leave out the stacks and operators of launches");
  options.Flag("--kokkos-trace", plain_.run.traces_kokkos, "Kokkos's labels, as ranges");
  options.Flag("--cpu-samples", cpu_samples_, "Call stacks and context switches of all threads");
  options.Integer("--cpu-sample-rate", plain_.run.samples_per_second, 1, 10'000,
                  "Samples per second of a thread's CPU time (default 499)");
  options.Flag("--locks", plain_.run.traces_locks,
               "Waits for contended mutexes and condition variables");
}

RecordingRequest RecordingOptions::Request(const Invocation& invocation) const {
  RecordingRequest request = plain_;
  if (request.name.find('/') != std::string::npos || request.name.starts_with('.')) {
    throw UsageError("-n takes a plain name; give a path with --output-directory");
  }
  record::Settings& settings = request.settings;
  settings.launches = Join(launches_, ",");
  const LaunchSpec checked(settings.launches);
  settings.gpus = Ids("--gpu-id", gpus_);
  settings.schedule = {.first_ns = ParseDurationNs("--delay", delay_).value_or(0),
                       .duration_ns = LengthNs("--duration", duration_)};
  collect::RunOptions& run = request.run;
  run.command = invocation.program;
  run.privacy = invocation.privacy;
  run.shows_progress = !invocation.quiet && isatty(STDERR_FILENO);
  if (cpu_samples_) run.samples_per_second = run.samples_per_second.value_or(kDefaultSampleRate);
  return request;
}

Place ChoosePlace(const RecordingRequest& request, const std::string& gpu_model,
                  collect::Destination::IfPresent if_present) {
  const std::string& name = request.name;
  const std::string& pattern = request.output_directory;
  const fs::path program = request.run.command.front();
  const std::optional<JobRank> rank = RankFromEnvironment();
  Place place{.name = name.empty() ? program.filename().string() : name,
              .rank = rank.value_or(kOnlyProcess)};
  const bool is_alone = place.rank.size == 1;
  if (!pattern.empty()) {
    if (!is_alone && pattern.find("%hostname%") != std::string::npos) place.rank.size = 0;
    if (pattern.find("%rank%") != std::string::npos) place.rank = kOnlyProcess;
    place.folder = collect::ExpandPlaceholders(pattern, gpu_model, rank);
    return place;
  }
  const auto folder = [&] { return fs::path("workloads") / place.name / gpu_model; };
  place.has_made_up_name =
      name.empty() && if_present == collect::Destination::IfPresent::kRefuse && is_alone;
  for (int number = 2; place.has_made_up_name && fs::exists(folder()); ++number) {
    place.name = Format("{}-{}", program.filename().string(), number);
  }
  place.folder = folder();
  return place;
}

}  // namespace ridge

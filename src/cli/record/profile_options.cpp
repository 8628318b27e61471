#include "cli/record/profile_options.hpp"

#include <algorithm>
#include <array>

#include "base/duration.hpp"
#include "base/error.hpp"
#include "base/text.hpp"
#include "cli/record/recording_options.hpp"
#include "metrics/layout.hpp"

namespace ridge {
namespace {

struct MetricSet {
  std::string_view name;
  std::string_view blocks;
  std::string_view description;
};

// rocprof-compute's names.
constexpr auto kSets = std::to_array<MetricSet>({
    {"compute_thruput_util", "11.2", "How busy each pipeline is"},
    {"compute_thruput_flops", "11.1 11.4", "Operations by data type, and their rates"},
    {"mem_thruput", "3", "Traffic and hit rates of each level of memory"},
    {"launch_stats", "7.1", "Launch sizes, registers and shared memory"},
});

bool IsPcSamplingBlock(const std::string& token) {
  return ParseInteger(Split(token, '.').front()) == kPcSamplingBlock ||
         EqualsIgnoringCase(token, "pc_sampling");
}

void AllowOne(std::initializer_list<std::pair<std::string_view, bool>> options) {
  std::vector<std::string> given;
  for (const auto& [name, is_given] : options) {
    if (is_given) given.emplace_back(name);
  }
  if (given.size() > 1) throw UsageError("{} do not go together", Join(given, " and "));
}

}  // namespace

void ProfileOptions::Declare(Options& options) {
  common_.DeclareOutput(options);
  options.Flag("--resume", plain_.resume, "Run again for the passes that the workload lacks");
  options.Flag("--append", plain_.append, "Add blocks or counters to the workload");
  options.Flag("--no-code", plain_.no_code, "Leave out the kernels' machine code, which isa reads");

  common_.DeclareSelection(options);
  common_.DeclareTimes(options);
  options.Integer("--attach-pid", plain_.attach_pid, 1, INT32_MAX,
                  "Record a running program; on NVIDIA, one started with --paused");

  options.Section("Which counters");
  options.List("-b,--block", plain_.blocks, "ID",
               "Count these blocks, tables or metrics for every kernel");
  options.Text("--set", set_, "NAME", "A ready-made choice of blocks");
  options.Flag("--list-sets", plain_.list_sets, "List those");
  options.Flag("--list-available-metrics", plain_.list_available_metrics,
               "List this GPU's metrics");
  options.Text("--counters", plain_.counter_file, "FILE", "Counter names; a line suggests a pass");
  options.Flag("--passive", plain_.passive, "Only the timer's samples: count and replay no launch");
  options.Flag("--no-counters", plain_.no_counters, "Times, launch statistics and occupancy only");
  options.Flag("--dry-run", plain_.dry_run, "Print the passes and run nothing");
  options.Text("--arch", plain_.arch, "ARCH",
               "With --dry-run: plan for this GPU, as in sm_90 or gfx942");

  common_.DeclareSources(options);

  options.Section("PC sampling");
  options.Flag("--pc-sampling", pc_sampling_,
               "One more run, for block 21; -b 21 makes it the only one");
  options.Choice("--pc-sampling-method", sampling_method_, {"stochastic", "host_trap"},
                 "On AMD. The first, from MI300 on, also tells stall reasons");
  options.Integer("--pc-sampling-interval", sampling_interval_, 1, INT32_MAX,
                  "Cycles (NVIDIA 16384, AMD 1048576); microseconds for host_trap (512)");

  options.Section("How");
  options.Choice("--replay", replay_, {"auto", "rotate", "kernel", "application"},
                 "Way to get passes");
  options.Flag("--single-run", single_run_, "Take all passes in one run, whatever collects them");
  options.Text("--replay-budget", replay_budget_, "SECONDS",
               "For replaying new kernels (default 2)");
  options.Text("--counting-budget", counting_budget_, "SECONDS",
               "Count all kernels, for this long (else 30, or 2 for the top ones)");
  options.Flag("--split-graphs", splits_graphs_,
               "Count a CUDA graph's kernels by launching its nodes singly");
  options.List("--collective", collectives_, "PATTERN",
               "More kernels that wait for a peer: timed, never counted");
  options.Text("--watchdog", watchdog_, "SECONDS", "Name a kernel stuck this long (default 10)");
  options.Flag("--no-native-tool", plain_.backend.no_native_tool,
               "On AMD, collect with the SDK's own tool: a run for each pass");
  options.Text("--rocprofiler-sdk-tool-path", plain_.backend.sdk_tool, "FILE", "That tool");
  options.Text("--rocprofiler-sdk-library-path", plain_.backend.sdk_library, "FILE",
               "On AMD, the SDK to load, unless the program has its own");
  options.Footer(
      "The program and its arguments follow --, as in: ridge profile -n test -- ./app 1024");
}

ProfileRequest ProfileOptions::Request(const Invocation& invocation) const {
  ProfileRequest request = plain_;
  static_cast<RecordingRequest&>(request) = common_.Request(invocation);
  request.settings.profiles = true;
  request.settings.splits_graphs = splits_graphs_;
  request.settings.collectives = collectives_;
  AllowOne({{"--overwrite", request.overwrite},
            {"--resume", request.resume},
            {"--append", request.append}});
  AllowOne({{"-b", !request.blocks.empty()},
            {"--set", !set_.empty()},
            {"--no-counters", request.no_counters}});
  AllowOne({{"--counters", !request.counter_file.empty()}, {"--no-counters", request.no_counters}});
  const std::initializer_list<std::pair<std::string_view, bool>> ways_to_count = {
      {"-b", !request.blocks.empty()},
      {"--set", !set_.empty()},
      {"--counters", !request.counter_file.empty()},
      {"--no-counters", request.no_counters},
      {"--resume", request.resume},
      {"--append", request.append},
      {"--single-run", single_run_},
      {"--replay", replay_ != "auto"},
      {"--replay-budget", !replay_budget_.empty()},
      {"--counting-budget", !counting_budget_.empty()},
      {"--split-graphs", splits_graphs_}};
  for (const auto& way : ways_to_count) AllowOne({{"--passive", request.passive}, way});
  request.leaves_choice =
      std::ranges::none_of(ways_to_count, [](auto way) { return way.second; }) &&
      request.settings.kernels.empty() && request.settings.launches.empty() &&
      !invocation.as_rocprof_compute;
  if (!request.arch.empty() && !request.dry_run) throw UsageError("--arch goes with --dry-run");
  if (!set_.empty()) {
    const auto* set = std::ranges::find(kSets, set_, &MetricSet::name);
    if (set == kSets.end()) throw UsageError("there is no set '{}'; see --list-sets", set_);
    for (const std::string_view block : Split(set->blocks, ' ')) request.blocks.emplace_back(block);
  }
  if (replay_ == "kernel") request.settings.replay = record::Replay::kAlways;
  if (replay_ == "rotate" || replay_ == "application")
    request.settings.replay = record::Replay::kNever;
  request.reruns_unasked =
      replay_ == "application" || (invocation.as_rocprof_compute && !single_run_);
  ApplyTimes(request);
  ApplySampling(request);
  AllowOne({{"--passive", request.passive}, {"--pc-sampling", request.pc_sampling.has_value()}});
  request.backend.tool.rotates = single_run_ || replay_ == "rotate";
  return request;
}

void ProfileOptions::ApplySampling(ProfileRequest& request) const {
  const auto named = std::ranges::count_if(request.blocks, IsPcSamplingBlock);
  if (!pc_sampling_ && named == 0 && sampling_method_.empty() && !sampling_interval_) return;
  request.pc_sampling = {sampling_method_, static_cast<uint64_t>(sampling_interval_.value_or(0))};
  if (request.blocks.empty()) return;
  if (named == std::ssize(request.blocks) && request.counter_file.empty())
    request.no_counters = true;
  if (named == 0) request.blocks.push_back(std::to_string(kPcSamplingBlock));
}

void ProfileOptions::ApplyTimes(ProfileRequest& request) const {
  const auto set = [](double& target, std::string_view option, const std::string& text) {
    if (const auto time_ns = ParseDurationNs(option, text))
      target = static_cast<double>(*time_ns) / 1e9;
  };
  set(request.settings.replay_budget_s, "--replay-budget", replay_budget_);
  set(request.settings.counting_budget_s, "--counting-budget", counting_budget_);
  set(request.run.watchdog_s, "--watchdog", watchdog_);
  if (const int64_t duration_ns = request.settings.schedule.duration_ns; duration_ns > 0) {
    request.attach_seconds = static_cast<double>(duration_ns) / 1e9;
  }
}

std::string ProfileOptions::SetListText() {
  std::string text;
  for (const MetricSet& set : kSets) {
    text += Format("{:<24}-b {:<12}{}\n", set.name, set.blocks, set.description);
  }
  return text;
}

}  // namespace ridge

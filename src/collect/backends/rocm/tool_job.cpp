#include "collect/backends/rocm/tool_job.hpp"

#include <algorithm>
#include <cctype>

#include "base/error.hpp"
#include "base/json_writer.hpp"
#include "base/text.hpp"
#include "select/collectives.hpp"

namespace ridge::collect {
namespace {

// Such a pattern means the same to the tool, which ends the program over one that it cannot parse.
bool IsPlainWord(const std::string& pattern) {
  return !pattern.empty() && std::ranges::all_of(pattern, [](unsigned char c) {
    return std::isalnum(c) || c == '_' || c == ':';
  });
}

// The tool's regular expressions have no flag for it.
std::string InAnyCase(std::string_view pattern) {
  std::string expanded;
  for (const char c : pattern) {
    const bool is_letter = c >= 'a' && c <= 'z';
    expanded += is_letter ? Format("[{}{}]", c, ToUpper({&c, 1})) : std::string(1, c);
  }
  return expanded;
}

// The tool numbers a kernel's launches for each GPU and code object apart, so a launch's number
// there is no higher than Ridge's. It also keeps every number of a range in memory.
std::optional<int64_t> LastLaunchWanted(std::string launches) {
  constexpr int64_t kLongestRange = 100'000;
  std::ranges::replace(launches, ':', '-');
  int64_t last = 0;
  for (const std::string_view item : Split(launches, ',')) {
    const std::string_view span = item.substr(0, item.find('/'));
    const std::optional<int64_t> end = ParseInteger(span.substr(span.find('-') + 1));
    if (!end || end > kLongestRange) return std::nullopt;
    last = std::max(last, *end);
  }
  return last > 0 ? std::optional(last) : std::nullopt;
}

bool IsPrime(size_t number) {
  for (size_t divisor = 2; divisor * divisor <= number; ++divisor) {
    if (number % divisor == 0) return false;
  }
  return true;
}

}  // namespace

ToolJob::ToolJob(const record::Settings& settings, const ToolCounters& counters,
                 std::optional<PcSampling> sampling, std::string output_folder)
    // Only JSON has the LDS that a launch asks for, and the addresses of PC samples. HIP's calls
    // place a kernel in the ranges that were open when it was launched.
    : options_{{"--output-format", "ROCPROF_OUTPUT_FORMAT", "json"},
               {"--output-directory", "ROCPROF_OUTPUT_PATH", std::move(output_folder)},
               {"--output-file", "ROCPROF_OUTPUT_FILE_NAME", "%pid%"},
               {"--kernel-trace", "ROCPROF_KERNEL_TRACE", ""},
               {"--marker-trace", "ROCPROF_MARKER_API_TRACE", ""},
               {"--hip-runtime-trace", "ROCPROF_HIP_RUNTIME_API_TRACE", ""}} {
  for (const std::vector<std::string>& pass : counters.passes) {
    if (!pass.empty()) groups_.push_back(pass);
  }
  // Or each kernel of a loop whose length shares a factor with it would never get some passes.
  for (size_t repeated = 0; !IsPrime(groups_.size()); ++repeated)
    groups_.push_back(groups_[repeated]);
  if (!groups_.empty()) AddFilters(settings);
  if (!sampling) return;
  options_.insert(options_.end(),
                  {{"--pc-sampling-beta-enabled", "ROCPROFILER_PC_SAMPLING_BETA_ENABLED", ""},
                   {"--pc-sampling-method", "ROCPROF_PC_SAMPLING_METHOD", sampling->method},
                   {"--pc-sampling-unit", "ROCPROF_PC_SAMPLING_UNIT",
                    sampling->method == "stochastic" ? "cycles" : "time"},
                   {"--pc-sampling-interval", "ROCPROF_PC_SAMPLING_INTERVAL",
                    std::to_string(sampling->interval)}});
}

// These save counting what will be dropped; they may let more through than is selected.
void ToolJob::AddFilters(const record::Settings& settings) {
  if (!settings.kernels.empty() && std::ranges::all_of(settings.kernels, IsPlainWord)) {
    options_.push_back({"--kernel-include-regex", "ROCPROF_KERNEL_FILTER_INCLUDE_REGEX",
                        Join(settings.kernels, "|")});
  }
  std::vector<std::string> excluded = {InAnyCase(kKnownCollectives)};
  std::ranges::copy_if(settings.excluded_kernels, std::back_inserter(excluded), IsPlainWord);
  for (const std::string& pattern : settings.collectives) {
    if (!IsPlainWord(pattern))
      throw UsageError("with ROCm's own tool, --collective takes a plain part of a name, not '{}'",
                       pattern);
    excluded.push_back(pattern);
  }
  options_.push_back(
      {"--kernel-exclude-regex", "ROCPROF_KERNEL_FILTER_EXCLUDE_REGEX", Join(excluded, "|")});
  if (const std::optional<int64_t> last = LastLaunchWanted(settings.launches)) {
    options_.push_back(
        {"--kernel-iteration-range", "ROCPROF_KERNEL_FILTER_RANGE", Format("[1-{}]", *last)});
  }
}

std::map<std::string, std::string> ToolJob::Variables() const {
  std::map<std::string, std::string> variables;
  for (const Option& option : options_)
    variables[option.variable] = option.value.empty() ? "1" : option.value;
  std::vector<std::string> lines;
  lines.reserve(groups_.size());
  for (const std::vector<std::string>& group : groups_) lines.push_back("pmc: " + Join(group, " "));
  variables["ROCPROF_COUNTER_COLLECTION"] = lines.empty() ? "0" : "1";
  variables["ROCPROF_COUNTERS"] = lines.size() == 1 ? lines.front() : "";
  if (lines.size() > 1) variables["ROCPROF_COUNTER_GROUPS"] = Join(lines, "\n");
  return variables;
}

std::vector<std::string> ToolJob::Arguments(const std::string& input_path) const {
  std::vector<std::string> arguments;
  if (!groups_.empty()) arguments = {"--input", input_path};
  for (const Option& option : options_) {
    arguments.push_back(option.flag);
    if (!option.value.empty()) arguments.push_back(option.value);
  }
  return arguments;
}

std::string ToolJob::InputFile() const {
  JsonWriter json;
  const auto write_group = [&](const std::vector<std::string>& group) {
    json.Array(group, [&](const std::string& counter) { json.Value(counter); });
  };
  const auto write_job = [&] {
    json.Key(groups_.size() == 1 ? "pmc" : "pmc_groups");
    if (groups_.size() == 1) return write_group(groups_.front());
    json.Array(groups_, write_group);
    json.Member("pmc_group_interval", 1);
  };
  json.Object([&] { json.Key("jobs").Array([&] { json.Object(write_job); }); });
  return json.Take();
}

}  // namespace ridge::collect

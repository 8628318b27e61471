#include "cli/shell/rocprof_compute.hpp"

#include <algorithm>
#include <cstdint>
#include <cstdlib>
#include <utility>
#include <vector>

#include "base/error.hpp"
#include "base/terminal.hpp"
#include "base/text.hpp"

namespace ridge::rocprof_compute {
namespace {

// One old option as it was typed.
struct Use {
  Options& options;
  const std::string& name;
  std::vector<std::string> values;
  const std::string& text;  // Of its row in the table.
};

void Rename(const Use& use) { use.options.Give(use.text, use.values); }
void Accept(const Use& /*use*/) {}
void Refuse(const Use& use) { throw UsageError("{}: {}", use.name, use.text); }

void NoteNoEffect(std::string_view name, std::string_view advice) {
  PrintDiagnostic(Format("note: {} has no effect: {}.\n", name, advice));
}
void Ignore(const Use& use) { NoteNoEffect(use.name, use.text); }

void Answer(const Use& use) {
  PrintOutput(use.text + "\n");
  use.options.MarkAnswered();
}

bool LooksLikeLaunches(const std::string& text) {
  return text.find_first_not_of("0123456789,:-/") == std::string::npos &&
         text.find_first_of("0123456789") == 0;
}

void AsLaunchesOrDirectory(const Use& use) {
  if (std::ranges::all_of(use.values, LooksLikeLaunches))
    return use.options.Give("--launches", use.values);
  if (use.values.size() > 1 || use.options.LastGiven("--output-directory"))
    throw UsageError("-d takes launch numbers, or else the one output directory");
  use.options.Give("--output-directory", use.values);
}

void AsPlaceholder(const Use& use) {
  const std::string kind = ToLower(use.values.back());
  if (kind != "node_name" && kind != "gpu_model")
    throw UsageError("{} takes node_name, gpu_model, not '{}'", use.name, use.values.back());
  if (const std::optional<std::string> folder = use.options.LastGiven(use.text))
    use.options.Give(use.text, {*folder + (kind == "node_name" ? "/%hostname%" : "/%gpumodel%")});
}

void AsMilliseconds(const Use& use) {
  if (!(ParseInteger(use.values.back()) > 0))
    throw UsageError("{} takes a whole number from 1, not '{}'", use.name, use.values.back());
  use.options.Give(use.text, {use.values.back() + "ms"});
}

void AsSingleRun(const Use& use) {
  for (const std::string& policy : use.values) {
    if (policy != "kernel" && policy != "kernel_launch_params")
      throw UsageError("{} takes kernel or kernel_launch_params, not '{}'", use.name, policy);
  }
  use.options.Give(use.text, {});
}

void AsTableView(const Use& use) { use.options.Give(use.text, {"table"}); }

void AsOperatorTable(const Use& use) { use.options.Give(use.text, {"operator"}); }

// Upstream matches the path of modules and functions around a kernel, as in "*/torch.relu".
void AsOperators(const Use& use) {
  std::vector<std::string> globs;
  for (const std::string& value : use.values) {
    for (std::string_view glob : Split(value, ',')) {
      glob = Trim(glob.substr(glob.rfind('/') + 1));
      for (const std::string_view prefix : {"torch.nn.functional.", "torch.Tensor.", "torch."}) {
        if (glob.starts_with(prefix)) glob.remove_prefix(prefix.size());
      }
      if (!glob.empty()) globs.emplace_back(glob == "all" ? "*" : glob);
    }
  }
  use.options.Give(use.text, globs.empty() ? std::vector<std::string>{"*"} : globs);
}

struct OldOption {
  std::string_view command;  // Empty for all.
  std::string_view names;
  Options::Takes takes;
  void (*translate)(const Use&);
  std::string_view text;  // Ridge's option, or else what to tell the user.
};

using enum Options::Takes;

// They are translated in this order.
constexpr OldOption kOldOptions[] = {
    // Upstream asks for these two before some options; Ridge has none that need them.
    {"", "--experimental", kNothing, Accept, ""},
    {"analyze", "--debug", kNothing, Accept, ""},

    {"profile", "-d,--dispatch", kSome, AsLaunchesOrDirectory, ""},
    {"profile", "--subpath", kOne, AsPlaceholder, "--output-directory"},
    {"profile", "--kernel-iteration-range", kSome, Rename, "--launches"},
    {"profile", "--ipblocks", kSome, Rename, "--block"},
    {"profile", "--attach-duration-msec", kOne, AsMilliseconds, "--duration"},
    {"profile", "--iteration-multiplexing", kAny, AsSingleRun, "--single-run"},
    {"profile", "--kernel-names", kAny, Ignore, "the roofline always names its kernels"},
    {"profile", "--join-type,--format-rocprof-output,--retain-rocpd-output,--target", kAny, Ignore,
     "it concerns rocprof"},
    {"profile", "--kernelVerbose", kAny, Ignore,
     "whole names are recorded, and reports shorten them"},
    {"profile", "--membw-analysis", kAny, Refuse,
     "there is no block 30; -b l2 l2_per_channel collects the memory system's stalls"},
    {"profile", "-l,--i-feel-lucky,-r,--use-rocscope,--kernel-summaries", kAny, Refuse,
     "rocscope is not needed: --no-counters ranks the kernels, and -k picks some"},
    {"profile", "--hip-trace", kAny, Refuse,
     "ridge trace records the calls, with the kernels that they launch"},
    {"profile", "--torch-trace,--triton-trace,--ml-api-trace", kNothing, Accept, ""},
    {"profile", "--spatial-multiplexing", kAny, Refuse,
     "passes are rotated within each process instead"},

    {"analyze", "--metric", kSome, Rename, "--block"},
    {"analyze", "--list-kernels", kNothing, Rename, "--list-stats"},
    {"analyze", "--max-kernel-num", kOne, Rename, "--max-stat-num"},
    {"analyze", "--kernelVerbose", kOne, Rename, "--kernel-verbose"},
    {"analyze", "--save-dfs", kOne, Rename, "--csv-directory"},
    {"analyze", "-g,--debug-single-metric", kNothing, Rename, "--explain"},
    {"analyze", "--debug-table-view", kNothing, AsTableView, "--view"},
    {"analyze", "--verify-deps,--debug-verify-deps,--dependency", kNothing, Answer,
     "Ridge needs no packages to analyse a workload."},
    {"analyze", "--report-diff", kAny, Ignore, "changes are listed largest first"},
    {"analyze", "--membw-analysis", kAny, Ignore, "this version has no such block"},
    {"analyze", "--nodes,--list-nodes,--spatial-multiplexing", kAny, Refuse,
     "name each node's folder with its own -p, or combine them with ridge merge"},
    {"analyze", "--list-torch-operators,--list-triton-operators", kNothing, AsOperatorTable,
     "--by"},
    {"analyze", "--torch-operator,--triton-operator", kAny, AsOperators, "--operator"},
};

constexpr std::pair<const char*, const char*> kOldVariables[] = {
    {"ROCM_VER", "the version is not needed"},
    {"ROCPROFCOMPUTE_LOGLEVEL", "use -V or -q"},
    {"ROCPROFCOMPUTE_COLOR", "set NO_COLOR for output without colour"},
    {"ROOFLINE_BIN", "the benchmark is built in; see ridge bench"},
    {"OMNIPERF_ARCH_OVERRIDE", "use --specs-correction when analysing"},
};

}  // namespace

void DeclareOldOptions(std::string_view command, Options& options) {
  for (const OldOption& old : kOldOptions) {
    if (!old.command.empty() && old.command != command) continue;
    for (const std::string_view each : Split(old.names, ',')) {
      const std::string name(each);
      options.Hidden(name, old.takes, [&options, &old, name](std::vector<std::string> values) {
        old.translate({options, name, std::move(values), std::string(old.text)});
      });
    }
  }
}

void NoteOldVariables() {
  for (const auto& [name, advice] : kOldVariables) {
    if (std::getenv(name)) NoteNoEffect(name, advice);
  }
}

std::string VersionText(std::string_view ridge_version) {
  return Format(
      "{0}\nrocprofiler-compute version: 3.3.0 (release)\nGit revision:     ridge-{1}\n{0}\n",
      std::string(40, '-'), ridge_version);
}

}  // namespace ridge::rocprof_compute

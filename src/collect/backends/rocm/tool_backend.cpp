#include "collect/backends/rocm/tool_backend.hpp"

#include <cmath>
#include <cstdlib>

#include "base/error.hpp"
#include "base/file.hpp"
#include "base/rocm_folder.hpp"
#include "base/subprocess.hpp"
#include "collect/backends/rocm/tool_output.hpp"

namespace ridge::collect {
namespace fs = std::filesystem;
namespace {

// In the run's own folder, as the tool's output can outgrow a node's /tmp. That output has the
// whole command line, so only this user may read it, and what a killed run left is removed.
class ScratchFolder {
 public:
  explicit ScratchFolder(const fs::path& run_folder) : path_(fs::absolute(run_folder) / ".tool") {
    for (const fs::path& run : fs::directory_iterator(path_.parent_path().parent_path())) {
      std::error_code ignored;
      fs::remove_all(run / path_.filename(), ignored);
    }
    fs::create_directory(path_);
    std::error_code has_no_modes;
    fs::permissions(path_, fs::perms::owner_all, has_no_modes);
  }
  ~ScratchFolder() {
    std::error_code ignored;
    fs::remove_all(path_, ignored);
  }
  ScratchFolder(const ScratchFolder&) = delete;
  ScratchFolder& operator=(const ScratchFolder&) = delete;

  [[nodiscard]] const fs::path& Path() const { return path_; }

 private:
  fs::path path_;
};

std::string Appended(const char* variable, const fs::path& path) {
  const char* before = std::getenv(variable);
  return before && *before ? Format("{}:{}", before, path.string()) : path.string();
}

}  // namespace

ToolBackend::ToolBackend(std::vector<record::Device> devices, Form form, const fs::path& tool,
                         ToolUse use, fs::path sdk_library)
    : AmdBackend(std::move(devices), tool),
      form_(form),
      use_(std::move(use)),
      sdk_library_(std::move(sdk_library)) {}

RunOutcome ToolBackend::Run(const RunOptions& options, const record::Settings& settings) const {
  const record::Schedule& schedule = settings.schedule;
  if (settings.paused || schedule.first_ns > 0 || (schedule.duration_ns > 0 && !use_.attachment)) {
    throw UsageError(
        "--paused, --delay and --duration need Ridge's own collector; with ROCm's tool, use "
        "--launches or --range");
  }
  const ScratchFolder scratch(settings.run_folder);
  // An attached process writes its output after the tool has left, unless it is told not to.
  std::map<std::string, std::string> variables = {{"ROCPROF_TMPDIR", scratch.Path()},
                                                  {"ROCPROF_ATTACH_OUTPUT_GENERATION_SYNC", "1"}};
  const record::Plan& plan = settings.plan;
  ToolCounters counters;
  if (!plan.passes.empty()) {
    counters =
        DefineToolCounters(plan, use_.rotates ? plan.passes.size() : 1,
                           DeviceToProfile(settings.gpus), DefinitionsFolder(), scratch.Path());
    variables["ROCPROFILER_METRICS_PATH"] = scratch.Path();
  }
  const ToolJob job(settings, counters, use_.sampling, scratch.Path());
  std::vector<std::string> command = options.command;
  if (form_ == Form::kProgram) {
    command = Wrapped(command, job, scratch.Path());
  } else {
    variables.merge(job.Variables());
    AddLibraries(variables);
  }
  RunOutcome outcome{.status =
                         RunInForeground(command, variables, std::chrono::milliseconds(20), [] {})};
  outcome.processes = ConvertToolOutput(scratch.Path(), settings, counters);
  if (outcome.processes == 0 && (outcome.status != 0 || use_.attachment)) {
    outcome.problem = WhyNoOutput(options.command.front(), outcome.status);
  }
  return outcome;
}

// The tool is in its bin, or in its lib/rocprofiler-sdk.
fs::path ToolBackend::Installation() const {
  const fs::path folder = fs::canonical(Machine().vendor_library).parent_path().parent_path();
  return form_ == Form::kProgram ? folder : folder.parent_path();
}

fs::path ToolBackend::DefinitionsFolder() const {
  if (const char* users = std::getenv("ROCPROFILER_METRICS_PATH")) return users;
  const fs::path own = Installation() / "share/rocprofiler-sdk";
  return fs::exists(own) ? own : RocmFolder() / "share/rocprofiler-sdk";
}

// As rocprofv3 does it. The SDK's ROCTX library takes the place of an older one in the program.
void ToolBackend::AddLibraries(std::map<std::string, std::string>& variables) const {
  const fs::path tool = Machine().vendor_library;
  const fs::path folder = sdk_library_.empty() ? tool.parent_path().parent_path()
                                               : fs::absolute(sdk_library_).parent_path();
  const fs::path sdk =
      folder / (sdk_library_.empty() ? "librocprofiler-sdk.so" : sdk_library_.filename());
  for (const fs::path& library : {tool, sdk, folder / "librocprofiler-sdk-roctx.so"}) {
    if (fs::exists(library) && !Preload(library, variables)) {
      throw Error("{} cannot be preloaded, as its path has a space or a colon", library.string());
    }
  }
  variables["ROCPROFILER_LIBRARY_CTOR"] = "1";
  variables["ROCP_TOOL_LIBRARIES"] = Appended("ROCP_TOOL_LIBRARIES", tool);
  variables["LD_LIBRARY_PATH"] = Appended("LD_LIBRARY_PATH", folder);
}

std::vector<std::string> ToolBackend::Wrapped(const std::vector<std::string>& command,
                                              const ToolJob& job, const fs::path& folder) const {
  const fs::path input = folder / "input.json";
  WriteFile(input, job.InputFile());
  std::vector<std::string> wrapped = job.Arguments(input);
  wrapped.insert(wrapped.begin(), Machine().vendor_library);
  if (!use_.attachment) {
    wrapped.emplace_back("--");
    wrapped.insert(wrapped.end(), command.begin(), command.end());
    return wrapped;
  }
  wrapped.insert(wrapped.end(), {"--pid", std::to_string(use_.attachment->pid)});
  if (const std::optional<double> seconds = use_.attachment->seconds) {
    wrapped.insert(wrapped.end(),
                   {"--attach-duration-msec", std::to_string(std::llround(*seconds * 1000))});
  }
  return wrapped;
}

std::string ToolBackend::WhyNoOutput(const std::string& program, int status) const {
  const std::string ending = status == 0 ? "" : Format(" and ended with status {}", status);
  if (use_.attachment) {
    return Format(
        "rocprofv3 recorded nothing of process {}{}. Attaching needs ROCm 7.1 or later, leave to "
        "trace "
        "the process, and ROCP_TOOL_ATTACH=1 in its environment; it must launch a kernel meanwhile",
        use_.attachment->pid, ending);
  }
  return Format(
      "ROCm's tool recorded nothing of {}{}. It writes only when a process that launched a kernel "
      "ends normally",
      program, ending);
}

}  // namespace ridge::collect

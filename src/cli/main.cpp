#include <array>
#include <filesystem>
#include <new>

#include "base/error.hpp"
#include "base/terminal.hpp"
#include "base/terminal_text.hpp"
#include "base/text.hpp"
#include "cli/share/database_access.hpp"
#include "cli/shell/command_entry.hpp"
#include "cli/shell/completion.hpp"
#include "cli/shell/global_options.hpp"
#include "cli/shell/man_pages.hpp"
#include "cli/shell/rocprof_compute.hpp"

namespace ridge {
namespace {

constexpr int kFailed = 1;
constexpr int kBadUsage = 2;

constexpr auto kCommands = std::to_array<CommandEntry>({
    {"profile", "Run a program, and record its timeline and its kernels' counters",
     MakeProfileCommand},
    {"trace", "Run a program, and record a timeline of its CPU and GPU work", MakeTraceCommand},
    {"analyze", "Report on a workload, or compare several with the first", MakeAnalyzeCommand},
    {"check", "Say whether a change made kernels faster or slower, and why", MakeCheckCommand},
    {"explain", "Show a metric's meaning, formula and inputs", MakeExplainCommand},
    {"query", "Ask SQL of a workload's results, launches and events", MakeQueryCommand},
    {"serve", "Show a folder of workloads in the browser, and as a JSON API", MakeServeCommand},
    {"isa", "Find spills, stalls and idle matrix units in GPU code, by source line",
     MakeIsaCommand},
    {"bench", "Measure this GPU's roofline ceilings", MakeBenchCommand},
    {"merge", "Combine partial profiles of one program", MakeMergeCommand},
    {"export", "Write a timeline for Perfetto or Tracy, or dispatches as CSV", MakeExportCommand},
    {"database", "Keep workloads in the team's MongoDB", MakeDatabaseCommand},
    {"grafana", "Write Grafana dashboards that read ridge serve", MakeGrafanaCommand},
    {"doctor", "Show what can be collected on this machine, and how to get the rest",
     MakeDoctorCommand},
});

// Removes the command's name from `arguments`. General options may stand before it.
const CommandEntry* TakeCommand(std::vector<std::string>& arguments) {
  for (size_t i = 0; i < arguments.size(); ++i) {
    if (GlobalOptions::TakesValue(arguments[i])) {
      ++i;
    } else if (!arguments[i].starts_with('-')) {
      const auto* entry = std::ranges::find(kCommands, arguments[i], &CommandEntry::name);
      if (entry == kCommands.end()) {
        throw UsageError("there is no command '{}'; see ridge --help", arguments[i]);
      }
      arguments.erase(arguments.begin() + static_cast<std::ptrdiff_t>(i));
      return entry;
    }
  }
  return nullptr;
}

std::string Overview() {
  std::string text = "Ridge, a GPU performance profiler.\n\nCommands (each has its own --help):";
  for (const CommandEntry& entry : kCommands) {
    text += Format("\n  {:<10}{}", entry.name, entry.description);
  }
  return text;
}

// Requests of the shells' completion scripts and of the build. Returns whether this is one.
bool AnswerTools(std::span<const std::string> arguments) {
  if (arguments.size() < 2) return false;
  if (arguments[0] == "--complete") {
    for (const std::string& word : Completions(kCommands, arguments.subspan(1))) {
      PrintOutput(word + '\n');
    }
    return true;
  }
  if (arguments[0] != "--write-man-pages") return false;
  WriteManPages(kCommands, arguments[1]);
  return true;
}

int Run(const std::string& own_name, std::vector<std::string> arguments) {
  if (AnswerTools(arguments)) return 0;
  Invocation invocation;
  invocation.as_rocprof_compute = own_name == "rocprof-compute" || own_name == "omniperf";
  if (const auto dashes = std::ranges::find(arguments, "--"); dashes != arguments.end()) {
    invocation.program.assign(dashes + 1, arguments.end());
    arguments.erase(dashes, arguments.end());
  }

  const CommandEntry* entry = TakeCommand(arguments);
  const std::unique_ptr<Command> command = entry ? entry->make() : nullptr;
  Options options(entry ? Format("{} {}", own_name, entry->name) : own_name + " COMMAND",
                  entry ? std::string(entry->description) + "." : Overview());
  rocprof_compute::DeclareOldOptions(entry ? entry->name : "", options);
  if (command) command->Declare(options);
  GlobalOptions globals;
  globals.Declare(options);
  if (!options.Parse(arguments)) return 0;

  globals.Apply(invocation);
  if (globals.Answer(invocation)) return 0;
  if (command) return command->Run(invocation);
  PrintDiagnostic(options.Help());
  return kBadUsage;
}

int Fail(int status, std::string_view message) {
  std::vector<std::string> lines;
  for (const std::string_view line : Split(message, '\n')) lines.push_back(Printable(line));
  PrintDiagnostic(Format("ridge: {}\n", Join(lines, "\n")));
  return status;
}

}  // namespace
}  // namespace ridge

int main(int argc, char** argv) {
  const std::vector<std::string> arguments(argv + 1, argv + argc);
  ridge::HideDatabaseSecrets(argc, argv);
  try {
    return ridge::Run(std::filesystem::path(argv[0]).filename(), arguments);
  } catch (const ridge::UsageError& error) {
    return ridge::Fail(ridge::kBadUsage, ridge::WithoutDatabaseUris(error.what(), arguments));
  } catch (const std::bad_alloc&) {
    return ridge::Fail(ridge::kFailed, "out of memory; with analyze, -b reads fewer counters");
  } catch (const std::exception& error) {
    return ridge::Fail(ridge::kFailed, ridge::WithoutDatabaseUris(error.what(), arguments));
  }
}

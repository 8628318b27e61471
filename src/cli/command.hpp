#pragma once

#include <memory>
#include <string>
#include <vector>

#include "base/privacy.hpp"
#include "cli/shell/options.hpp"
#include "metrics/catalog.hpp"

namespace ridge {

class DatabaseAccess;

// What every command is given besides its own options.
struct Invocation {
  Catalog catalog;
  std::string config_dir;  // Where the user's part of it comes from, if it has one.
  // Started under the name `rocprof-compute`, whose defaults then apply.
  bool as_rocprof_compute = false;
  bool quiet = false;
  bool verbose = false;
  Privacy privacy = Privacy::kShared;
  std::vector<std::string> program;  // The arguments after "--", untouched.
  std::shared_ptr<DatabaseAccess> database;
};

class Command {
 public:
  virtual ~Command() = default;

  virtual void Declare(Options& options) = 0;
  // Returns the exit status. Throws Error, or UsageError for a mistake on the command line.
  virtual int Run(const Invocation& invocation) = 0;
};

// Each is defined in the file of its name, and listed in main.cpp.
std::unique_ptr<Command> MakeAnalyzeCommand();
std::unique_ptr<Command> MakeBenchCommand();
std::unique_ptr<Command> MakeDatabaseCommand();
std::unique_ptr<Command> MakeDoctorCommand();
std::unique_ptr<Command> MakeCheckCommand();
std::unique_ptr<Command> MakeExplainCommand();
std::unique_ptr<Command> MakeExportCommand();
std::unique_ptr<Command> MakeGrafanaCommand();
std::unique_ptr<Command> MakeIsaCommand();
std::unique_ptr<Command> MakeMergeCommand();
std::unique_ptr<Command> MakeProfileCommand();
std::unique_ptr<Command> MakeQueryCommand();
std::unique_ptr<Command> MakeServeCommand();
std::unique_ptr<Command> MakeTraceCommand();

}  // namespace ridge

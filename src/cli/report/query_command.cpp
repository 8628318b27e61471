#include <csignal>
#include <filesystem>
#include <tuple>

#include "base/error.hpp"
#include "base/terminal.hpp"
#include "base/terminal_text.hpp"
#include "base/text.hpp"
#include "cli/command.hpp"
#include "cli/report/query_output.hpp"
#include "cli/report/workload_options.hpp"
#include "cli/share/database_access.hpp"
#include "select/launch_filter.hpp"
#include "tables/sql/sources.hpp"

namespace ridge {
namespace {

constexpr std::string_view kUnquoted = "the SQL is one argument; put it in quotes";

int LikenessToSql(const std::string& argument) {
  const std::string text = ToLower(argument);
  const bool is_option = text.starts_with('-') && text.find('\n') == std::string::npos;
  std::error_code too_long;
  if (is_option || text.starts_with(kStoredPrefix) || std::filesystem::exists(argument, too_long))
    return 0;
  return text.find("select ") != std::string::npos || text.find("select\n") != std::string::npos
             ? 2
             : 1;
}

class QueryCommand : public Command {
 public:
  void Declare(Options& options) override {
    options.Positional("SQL", sql_, LikenessToSql,
                       "One statement that only reads; without it, the tables are listed");
    options.Choice("--output-format", format_, {"txt", "csv", "json"}, "For standard output");
    options.List("-b,--block", blocks_, "ID", "Only these metrics: 12  17.2  lds  l2.hit_rate");
    options.Integer("--max-stat-num", top_count_, 1, 1'000'000,
                    "How many top kernels have rows in the table metrics (default 10)");
    workloads_.Declare(options);
    options.Footer(
        R"(Example: ridge query -p DIR "SELECT short_name, total_ns FROM kernels LIMIT 5")");
  }

  int Run(const Invocation& invocation) override {
    for (const std::string& word : invocation.program) {
      if (sql_) throw UsageError("{}", kUnquoted);
      sql_ = word;
    }
    if (sql_ && workloads_.Paths().empty()) throw UsageError("name a workload with -p DIR");
    workloads_.Prepare(invocation);
    std::signal(SIGPIPE, SIG_IGN);
    const RowFormat format = format_ == "txt"   ? RowFormat::kText
                             : format_ == "csv" ? RowFormat::kCsv
                                                : RowFormat::kJson;
    sql::Recordings recordings(invocation.catalog, OptionsOf(invocation));
    const std::vector<sql::Source> sources = sql::SourcesOf(recordings);
    if (!sql_) {
      WriteTableList(sources, format, PrintOutput);
      return 0;
    }
    sql::Query query(sources, *sql_);
    WriteQueryResult(query, format, PrintOutput);
    for (const std::string& note : recordings.Notes()) {
      if (!invocation.quiet) PrintDiagnostic(Format("note: {}\n", Printable(note)));
    }
    return 0;
  }

 private:
  [[nodiscard]] sql::RecordingsOptions OptionsOf(const Invocation& invocation) const {
    const Catalog& catalog = invocation.catalog;
    sql::RecordingsOptions options;
    options.metrics = {blocks_, workloads_.GetNormalization()};
    options.top_count = top_count_.value_or(kDefaultTopCount);
    options.privacy = invocation.privacy;
    options.open = [this, &catalog](const std::vector<std::string>& tokens) {
      std::vector<ReportInput> inputs =
          workloads_.Open(catalog, tokens, WorkloadOptions::Need::kTables);
      CheckBlocks(catalog, inputs, blocks_);
      return inputs;
    };
    // A statement may never open a workload, but a mistake in naming one must still show.
    for (const std::string& path : workloads_.Paths()) {
      if (!std::filesystem::exists(path)) {
        if (EqualsIgnoringCase(path, "select")) throw UsageError("{}", kUnquoted);
        throw Error("{} does not exist", path);
      }
      options.inputs.emplace_back(path, workloads_.SelectionOf(options.inputs.size()));
      std::ignore = ParseSelection(options.inputs.back().second);
    }
    return options;
  }

  WorkloadOptions workloads_;
  std::optional<std::string> sql_;
  std::string format_ = "txt";
  std::vector<std::string> blocks_;
  std::optional<int> top_count_;
};

}  // namespace

std::unique_ptr<Command> MakeQueryCommand() { return std::make_unique<QueryCommand>(); }

}  // namespace ridge

// Tables, rocprof-compute's options, and free text.
#include "base/text.hpp"

#include <algorithm>
#include <functional>

#include <yaml-cpp/yaml.h>

#include "base/csv_writer.hpp"
#include "base/file.hpp"
#include "import/amd/sysinfo.hpp"
#include "import/csv/csv_file.hpp"
#include "store/workload/harmless.hpp"
#include "team/scrub/output_file.hpp"

namespace ridge::team {
namespace {

// What stays of a cell's text.
using CellRule = std::function<std::string(size_t column, const std::string& text)>;

// What is no row of the table goes: ncu's file also has its messages and the program's output.
bool CopyRows(const Copying& copying, CsvFile& table, size_t fewest_cells, const CellRule& stored) {
  const std::string separator(1, table.Header().Dialect().separator);
  OutputFile output(copying);
  std::vector<std::string> cells;
  for (const std::string& name : table.Header().Names()) cells.push_back(CsvCell(name));
  output.Write(Join(cells, separator) + '\n');
  bool differs = false;
  size_t line = 1;
  table.ForEachRow([&](const CsvRow& row) {
    differs |= row.LineNumber() != ++line || row.Size() < fewest_cells;
    if (row.Size() < fewest_cells) return;
    cells.clear();
    for (size_t column = 0; column < row.Size(); ++column) {
      const std::string text = row.Text(column);
      const std::string kept = stored(column, text);
      differs |= kept != text;
      cells.push_back(kept == text ? std::string(row.Raw(column)) : CsvCell(kept));
    }
    output.Write(Join(cells, separator) + (row.IsDoubtful(row.Size() - 1) ? "" : "\n"));
  });
  const bool is_malformed = table.Flaws().Has(Flaw::kMalformedRow);
  if (is_malformed) output.Write("\"malformed\n");
  if (table.EndsEarly()) output.Write("\"cut off");
  output.Finish();
  return differs || is_malformed || table.EndsEarly();
}

bool WriteIfOther(const Copying& copying, const std::string& before, const std::string& after) {
  if (before != after) WriteFile(copying.copy, after);
  return before != after;
}

// Of its options that take a text, those that choose among a few words or name kernels.
bool IsHarmlessOption(std::string_view name, const YAML::Node& value) {
  constexpr auto kTextOptions = std::to_array<std::string_view>(
      {"mode", "name", "filter_blocks", "ipblocks", "kernel", "dispatch", "kernel_iteration_range",
       "join_type", "format_rocprof_output", "iteration_multiplexing", "set_selected", "sort",
       "mem_level", "roofline_data_type", "subpath", "pc_sampling_method"});
  const auto is_plain = [&](const YAML::Node& node) {
    return node.IsNull() || (node.IsScalar() && IsHarmlessProperty(name, node.Scalar()));
  };
  return std::ranges::count(kTextOptions, name) > 0 ||
         (value.IsSequence() ? std::all_of(value.begin(), value.end(), is_plain) : is_plain(value));
}

// It is a list or one line, and may start with "--".
std::string ProgramOf(const YAML::Node& command) {
  const std::string line =
      command.IsScalar() ? command.Scalar() : Join(command.as<std::vector<std::string>>(), " ");
  return ProgramName(line.starts_with("-- ") ? line.substr(3) : line);
}

}  // namespace

bool CopySysinfo(const Copying& copying) {
  try {
    CsvFile table(copying.file, SysinfoFormat());
    const std::vector<std::string>& columns = table.Header().Names();
    return CopyRows(copying, table, 1, [&](size_t column, const std::string& text) {
      return column < columns.size() ? StoredProperty(SysinfoProperty(columns[column]), text) : "";
    });
  } catch (const NoTableError&) {
    OutputFile(copying).Finish();
    return true;
  }
}

// Any other column may be a counter's, so here it is the private ones that are named.
std::optional<bool> CopyTable(const Copying& copying, size_t preamble_bytes) {
  try {
    CsvFile table(copying.file, {.anchors = {"Kernel_Name", "Host_Name", "Command"},
                                 .free_form = true,
                                 .preamble_bytes = preamble_bytes});
    const size_t host = table.Header().Find({"hostname"});
    const size_t program = table.Header().Find({"processname", "command"});
    if (host == kNoColumn && program == kNoColumn) return false;
    const size_t kernel = table.Header().Find({"kernelname"});
    return CopyRows(copying, table, kernel == kNoColumn ? 1 : kernel + 1,
                    [&](size_t column, const std::string& text) {
                      if (column == program) return ProgramName(text);
                      return column == host ? "" : text;
                    });
  } catch (const NoTableError&) {
    return std::nullopt;
  }
}

bool CopyProfilingConfig(const Copying& copying) {
  const std::string text = ReadSmallFile(copying.file);
  try {
    YAML::Node options = YAML::Load(text);
    const std::string before = YAML::Dump(options);
    if (!options.IsMap()) return !options.IsNull() && WriteIfOther(copying, text, "");
    for (auto option : options) {
      const std::string name = option.first.Scalar();
      if (name == "remaining" && !option.second.IsNull()) {
        option.second = ProgramOf(option.second);
      } else if (!IsHarmlessOption(name, option.second)) {
        option.second = YAML::Null;
      }
    }
    return WriteIfOther(copying, before + '\n', YAML::Dump(options) + '\n');
  } catch (const YAML::Exception&) {
    throw Error(
        "{} is damaged, so what is private in it cannot be found; move it away and try again",
        copying.file.string());
  }
}

bool CopyFreeText(const Copying& copying, std::span<const std::string> commands) {
  if (commands.empty() && copying.hosts.empty()) return false;
  const std::string text = ReadSmallFile(copying.file, limits::kFileBytes);
  std::string stored = text;
  for (const std::string& command : commands) {
    const size_t space = command.find(' ');
    if (space == std::string::npos) continue;
    const std::string arguments = command.substr(space);
    // A program's own name stands before them, with or without its folder.
    const std::string whole = ProgramName(command) + arguments;
    for (size_t at = 0; (at = stored.find(whole, at)) != std::string::npos; ++at)
      stored.erase(at + whole.size() - arguments.size(), arguments.size());
  }
  return WriteIfOther(copying, text, WithoutHosts(stored, copying.hosts));
}

}  // namespace ridge::team

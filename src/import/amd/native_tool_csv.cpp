#include "import/amd/native_tool_csv.hpp"

#include <algorithm>
#include <optional>
#include <unordered_map>

#include "import/amd/launch_columns.hpp"
#include "import/amd/long_csv.hpp"
#include "import/recording.hpp"

namespace ridge {
namespace fs = std::filesystem;
namespace {

constexpr std::string_view kPrefix = "counters_";

fs::path Sibling(const fs::path& counter_file, std::string_view prefix) {
  return TablePath(counter_file.parent_path() /
                   Format("{}{}.csv", prefix, CsvStem(counter_file).substr(kPrefix.size())));
}

std::string PassName(const fs::path& counter_file) {
  const std::string name = counter_file.filename().string().substr(kPrefix.size());
  return name.substr(0, name.rfind('_'));
}

std::unordered_map<int64_t, KernelSymbol> ReadSymbols(const fs::path& path,
                                                      std::vector<Note>& notes) {
  CsvFile file(path);
  const CsvHeader& header = file.Header();
  std::unordered_map<int64_t, KernelSymbol> symbols;
  file.ForEachRow([&](const CsvRow& row) {
    symbols[row.Integer(header.Find({"kernelid"})).value_or(-1)] = {
        row.Text(header.Find({"kernelname"})), row.Number(header.Find({"archvgpr"})),
        row.Number(header.Find({"accumvgpr"})), row.Number(header.Find({"sgpr"}))};
  });
  symbols.erase(-1);
  file.ReportFlaws(notes);
  return symbols;
}

// Returns the builder's index for each dispatch id.
std::unordered_map<int64_t, DispatchIndex> ReadLaunches(const fs::path& counter_file,
                                                        int64_t process, RunBuilder& builder) {
  const auto symbols = ReadSymbols(Sibling(counter_file, "kernel_symbols_"), builder.Notes());
  CsvFile file(Sibling(counter_file, "dispatch_"), {.anchors = {"dispatch_id"}});
  const LaunchColumns columns = FindLaunchColumns(file);
  const size_t kernel_id = file.Header().Find({"kernelid"});
  std::unordered_map<int64_t, DispatchIndex> launches;
  file.ForEachRow([&](const CsvRow& row) {
    Launch launch;
    if (!columns.Read(row, launch)) return;
    const auto symbol = symbols.find(row.Integer(kernel_id).value_or(-1));
    if (symbol == symbols.end()) return row.Flag(Flaw::kDanglingRecord);
    launch.process_id = process;
    launch.SetSymbol(symbol->second);
    launches.emplace(launch.id, builder.Add(launch));
  });
  file.ReportFlaws(builder.Notes());
  return launches;
}

void ReadProcess(CsvFile& file, int64_t process, RunBuilder& builder) {
  const auto launches = ReadLaunches(file.Path(), process, builder);
  const size_t id = file.Header().Find({"dispatchid"});
  const size_t name = file.Header().Find({"countername"});
  const size_t value = file.Header().Find({"countervalue"});
  std::optional<std::pair<DispatchIndex, CounterIndex>> last;
  file.ForEachRow([&](const CsvRow& row) {
    const auto launch = launches.find(row.Integer(id).value_or(-1));
    if (launch == launches.end()) return row.Flag(Flaw::kDanglingRecord);
    if (row.Bare(name).empty()) return row.Flag(Flaw::kMalformedRow);
    const CounterIndex counter = builder.Counter(row.Bare(name));
    builder.AddInstance(launch->second, counter,
                        builder.IsWanted(counter) ? row.Number(value) : kUnknown);
    last = {launch->second, counter};
  });
  // The rest of the last sum may be in what was lost.
  if (last && file.EndsEarly()) builder.AddInstance(last->first, last->second, kUnknown);
}

}  // namespace

std::vector<Run> ReadNativeToolPasses(const std::vector<fs::path>& counter_files,
                                      const CounterFilter& wanted, RunBuilder::Runs runs_in_pass) {
  std::vector<Run> runs;
  for (auto file = counter_files.begin(); file != counter_files.end();) {
    const std::string pass = PassName(*file);
    RunBuilder builder = AmdRunBuilder(pass, wanted);
    for (int64_t process = 0; file != counter_files.end() && PassName(*file) == pass; ++file) {
      ReadIfUsable(*file, {.anchors = {"counter_name"}}, builder.Notes(),
                   [&](CsvFile& table) { ReadProcess(table, process, builder); });
      ++process;
    }
    std::ranges::move(std::move(builder).Finish(runs_in_pass), std::back_inserter(runs));
  }
  return runs;
}

std::vector<int32_t> ReadGpuNodes(const fs::path& counter_file) {
  std::vector<int32_t> nodes;
  std::vector<Note> unneeded;
  ReadIfUsable(Sibling(counter_file, "agents_"), {.anchors = {"node_id"}}, unneeded,
               [&](CsvFile& file) {
                 file.ForEachRow([&](const CsvRow& row) {
                   const std::optional<int64_t> node = row.Integer(file.Header().Find({"nodeid"}));
                   if (node && row.Bare(file.Header().Find({"name"})).starts_with("gfx"))
                     nodes.push_back(static_cast<int32_t>(*node));
                 });
               });
  std::ranges::sort(nodes);
  return nodes;
}

}  // namespace ridge

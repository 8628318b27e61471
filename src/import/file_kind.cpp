#include "import/file_kind.hpp"

#include <algorithm>
#include <array>

#include <re2/re2.h>

#include "base/error.hpp"
#include "base/terminal_text.hpp"
#include "base/text.hpp"
#include "import/csv/csv_header.hpp"
#include "import/input_file.hpp"
#include "import/ncu/ncu_report_file.hpp"
#include "import/read_only_database.hpp"
#include "import/totals/statistics_table.hpp"

namespace ridge {
namespace {

namespace fs = std::filesystem;

constexpr size_t kHeadBytes = size_t{64} << 10;

// A pattern for the first bytes of a file, as Latin-1, and what a file that has it is.
struct Sign {
  const char* pattern;
  std::string_view kind;
};

// In these lists the first that matches counts.
constexpr auto kSignatures = std::to_array<Sign>({
    {R"(^version https://git-lfs)", "a Git LFS pointer, not the file itself; run git lfs pull"},
    {R"(^/annex/objects/)", "a git-annex pointer, not the file itself; run git annex get"},
    {R"((?s)^\x7fELF.{14}\xbe\x00)", "a cubin, which has code and no times; give it to ridge isa"},
    {R"((?s)^\x7fELF.{14}\xe0\x00)",
     "an AMD code object, which has code and no times; give it to ridge isa"},
    {R"(^\x7fELF)",
     "a program or library (ELF); ridge profile -- PROGRAM records one, and ridge isa inspects its "
     "GPU code"},
    {R"(^(?:!<arch>\n|CCOB|__CLANG_OFFLOAD_BUNDLE__|\x50\xed\x55\xba))",
     "a bundle of compiled code; give it to ridge isa"},
    {R"((?s)^\x80[\x02-\x05].*(?:segments|device_traces))",
     "a PyTorch memory snapshot, which has no kernels; pytorch.org/memory_viz shows it"},
    {R"(^\x80[\x02-\x05])", "a Python pickle"},
    {R"((?s)^PK\x03\x04.*data\.pkl)", "a PyTorch checkpoint"},
    {R"((?s)^PK\x03\x04.*(?:\[Content_Types\]\.xml|xl/|opendocument))",
     "a spreadsheet or office document; save a profiler's table as CSV"},
    {R"(^PK(?:\x03\x04|\x05\x06))", "a zip archive; unpack it, and give what is in it"},
    {R"((?s)^.{257}ustar)", "a tar archive; unpack it, and give what is in it"},
    {R"(^(?:7z\xbc\xaf|Rar!\x1a))", "an archive; unpack it, and give what is in it"},
    {R"(^(?:\xfd7zXZ|BZh\d1AY|\x28\xb5\x2f\xfd|\x04\x22\x4d\x18|\x1f\x8b))",
     "compressed, and not just by gzip; decompress it first"},
    {R"(^(?:tlZ\x04|tZst|tr\xfdP))", "a capture by Tracy, which only Tracy opens"},
    {R"(^PERFILE2)", "a recording of the CPU by perf"},
    {R"(^(?:\x89PNG|\xff\xd8\xff|GIF8[79]a|(?s:RIFF....WEBP)))", "an image"},
    {R"(^%PDF-)", "a PDF document"},
    {R"(^\x93NUMPY)", "a NumPy array"},
    {R"(^\x89HDF)", "an HDF5 file"},
    {R"(^PAR1)", "a Parquet table"},
    {R"((?s)^.{12,40}brain\.Event:)",
     "TensorBoard's log of scalars; a profile is below plugins/profile, or a *.pt.trace.json"},
    {R"((?s)^[\x91\x92][\x82-\x84]\xa5frame)",
     "a profile by Proton in MessagePack; have it write the format hatchet"},
    {R"((?is)^\s*(?:<\?xml[^>]*>\s*)?(?:<!doctype svg|<svg))", "an image (SVG)"},
    {R"((?i)^\s*<(?:!doctype html|html|head|!--|div|script))",
     "a web page (HTML); if it is a download, fetch the raw file"},
    {R"(^\s*<\?xml)", "an XML document"},
    {R"(^\s*\{\s*"(?:cells|nbformat)\x22)", "a Jupyter notebook"},
});

constexpr auto kTexts = std::to_array<Sign>({
    {R"(^\s*(?:\{\s*["}]|\[\s*(?:[[{"\]]|-?\d[-+\d.,eE\s]*(?:[[{"]|\]?\s*$))))",
     "JSON with no traceEvents, and not by rocprofv3 or Proton"},
    {R"((?m)^\s*\.address_size )", "PTX; compile it to a cubin, and give that to ridge isa"},
    {R"((?m)^\s*(?:\.amdgcn_target|\.amdhsa_kernel|s_endpgm|s_waitcnt|s_load_|v_mov_b32))",
     "AMDGPU assembly, which has no times; give it to ridge isa"},
    {R"((?m)^\s*(?:/\*[0-9a-f]{4}\*/\s+[@A-Z]|[-\d]{2}:[-\d]:[-\d]:[-Y]:|code for sm_))",
     "SASS assembly, which has no times; give it to ridge isa"},
    {R"((?m)^HloModule )", "a dump of XLA's HLO; the profile is the *.xplane.pb"},
    {R"(==\d+== (?:NVPROF|Profiling (?:result|application))|Time\(%\)\W+Time\W+Calls)",
     "output of nvprof; record the program with ridge trace or nsys"},
    {R"(Time ?\(%\)[ |]+(?:Total )?Time)",
     "the text that nsys stats prints, which cuts kernels' names short; give the .sqlite or "
     ".nsys-rep that it is from, or run it with --format csv"},
    {R"(Self CPU %.*Self CPU)",
     "the table that torch.profiler prints; give the file of its export_chrome_trace"},
    {R"(ROCPROFV3 (?:\w+ )?SUMMARY)", "the summary that rocprofv3 prints; give its output folder"},
    {R"((?i)^\x22?Sample_Timestamp)",
     "rocprofv3's PC samples without their launches; give the run's folder"},
    {R"(0\. Top Stats)", "a report by rocprof-compute or Ridge; give the workload's folder"},
    {R"((?m)^#!/|^\s*#include [<"]|__global__ |^(?:from \S+ )?import \w)",
     "source code; ridge profile -- PROGRAM records a program"},
});

// For the tables of a database, each between blanks.
constexpr auto kDatabases = std::to_array<Sign>({
    {R"( CUPTI_ACTIVITY_KIND_\w+ .* StringTable )",
     "a database by nvprof or the Visual Profiler; record the program with ridge trace or "
     "nsys"},
    {R"( kernels .* workloads )", "a report that Ridge wrote; give the workload that it is about"},
});

// For a file's name, where its bytes say nothing.
constexpr auto kNames = std::to_array<Sign>({
    {R"(\.hlo_proto\.pb$)", "a module of XLA's HLO; the profile is the *.xplane.pb beside it"},
    {R"(\.(?:overview_page|input_pipeline|\w+_stats|memory_profile)\.pb$)",
     "a summary for TensorBoard; give the *.xplane.pb or *.trace.json.gz beside it"},
    {R"(\.qdstrm$)", "an unfinished report by Nsight Systems; convert it with QdstrmImporter"},
    {R"(\.(?:rgp|att|sqtt)$)", "a thread trace of an AMD GPU"},
    {R"(\.(?:prof|pprof|pb\.gz)$)", "a profile for pprof or Python's pstats, which has no kernels"},
    {R"(\.(?:pb|onnx)$)", "a Protocol Buffers file that is neither XLA's profile nor Perfetto's"},
});

std::optional<std::string> Match(std::span<const Sign> signs, std::string_view text) {
  const auto found = std::ranges::find_if(signs, [&](const Sign& sign) {
    return RE2::PartialMatch(text, RE2(sign.pattern, RE2::Latin1));
  });
  return found == signs.end() ? std::nullopt : std::optional(std::string(found->kind));
}

std::string Some(std::vector<std::string> names) {
  constexpr size_t kMostShown = 4, kWidth = 24;
  const bool has_more = names.size() > kMostShown;
  names.resize(std::min(names.size(), kMostShown));
  for (std::string& name : names) name = Printable(ElideEnd(name, kWidth));
  return Join(names, ", ") + (has_more ? " and more" : "");
}

std::string KindOfDatabase(const fs::path& path) {
  if (path.extension() == ".gz") return "a gzipped SQLite database; decompress it first";
  std::vector<std::string> tables;
  ReadOnlyDatabase(path).ForEachRow(
      "SELECT name FROM sqlite_master WHERE type = 'table' ORDER BY name LIMIT 1000",
      [&](const SqlRow& row) { tables.emplace_back(row.Text(0)); });
  if (tables.empty()) return "an SQLite database with no tables";
  return Match(kDatabases, Format(" {} ", Join(tables, "  ")))
      .value_or(Format("an SQLite database of no profiler that Ridge knows ({})", Some(tables)));
}

// Nothing if a line has two of the columns that the profilers' tables of launches have.
std::optional<std::string> KindOfText(std::string head) {
  static const std::string kColumn =
      R"((?:kernel.?name|(?:dispatch|gpu|queue).?id|(?:counter|metric).(?:name|value)|grd|wgr)"
      R"(|(?:grid|workgroup|block).size|(?:start|end).?timestamp|(?:begin|end)ns))";
  static const RE2 kOfLaunches(Format(R"((?i)\b{0}\x22?[,;\t|].*\b{0})", kColumn), RE2::Latin1);
  static const RE2 kOfAnalysis(
      R"(^(?:Kernel_Name,Count,Sum\(|Dispatch_ID,Kernel_Name,GPU_ID\r?\n))");
  if (RE2::PartialMatch(head, kOfAnalysis))
    return "a summary that rocprof-compute analyze wrote; give the workload's folder";
  if (RE2::PartialMatch(head, kOfLaunches)) return std::nullopt;
  // A table has several cells in its first line, and as many in the next.
  const size_t size = head.size();
  head.resize(size + CsvRow::kPadding);
  const std::vector<std::string_view> lines = Split({head.data(), size}, '\n');
  const std::optional<CsvHeader> header = CsvHeader::Parse(Trim(lines[0]), {}, {});
  if (!header || lines.size() < 2) return "plain text";
  Damage ignored;
  CsvRow row(header->Dialect(), ignored);
  if (!row.Split(lines[1]) || row.Size() != header->Names().size()) return "plain text";
  return Format("a table of something other than kernels' launches ({})", Some(header->Names()));
}

std::string Sentence(const fs::path& path, std::string_view kind) {
  return Format("{} seems to be {}", path.string(), kind);
}

std::optional<std::string> KindOf(const fs::path& path) {
  std::string head = ReadFirstBytes(path, kHeadBytes);
  if (head.starts_with("SQLite format 3")) return KindOfDatabase(path);
  // The reader of tables has the right words for these.
  if (Trim(head).empty() || head.starts_with("\xFF\xFE") || head.starts_with("\xFE\xFF"))
    return std::nullopt;
  if (head.starts_with("\xEF\xBB\xBF")) head.erase(0, 3);
  if (std::optional<std::string> kind = Match(kSignatures, head)) return kind;
  if (std::ranges::any_of(head.substr(0, 4096), [](unsigned char byte) { return byte < '\a'; }))
    return Match(kNames, path.filename().native())
        .value_or("binary data of no kind that Ridge knows");
  if (std::optional<std::string> kind = Match(kTexts, head)) return kind;
  return KindOfText(std::move(head));
}

}  // namespace

std::optional<std::string> WhatItPlainlyIs(const fs::path& path) {
  const std::optional<std::string> kind = Match(kSignatures, ReadFirstBytes(path, kHeadBytes));
  // An .ncu-repz starts as any file of zstd does.
  return kind && !ncu::IsReport(path) ? std::optional(Sentence(path, *kind)) : std::nullopt;
}

std::optional<std::string> WhatItSeemsToBe(const fs::path& path) {
  try {
    if (std::optional<std::string> table = WhichOtherStatistics(path)) return table;
    const std::optional<std::string> kind = KindOf(path);
    if (kind) return Sentence(path, *kind);
  } catch (const Error&) {
    return std::nullopt;  // Whoever could not read it has said why.
  }
  return std::nullopt;
}

}  // namespace ridge

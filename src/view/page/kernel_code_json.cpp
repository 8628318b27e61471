#include "analysis/code/workload_code.hpp"
#include "base/text.hpp"
#include "tables/results/code.hpp"
#include "view/files/json_report.hpp"
#include "view/page/documents.hpp"
#include "view/page/shapes.hpp"
#include "view/text/sections/pc_sampling_report.hpp"

namespace ridge::page {
namespace {

// Takes the kernel's instructions out of `room`, or leaves its code out if they do not fit.
CodeReport PartOf(const CodeReport& code, size_t kernel, size_t& room) {
  CodeReport part{.notes = code.notes};
  size_t instructions = 0;
  for (const FunctionReport& function : code.functions) {
    if (function.kernel != kernel) continue;
    part.functions.push_back(function);
    instructions += function.code->instructions.size();
  }
  if (instructions <= room) {
    room -= instructions;
    return part;
  }
  return {.notes = {{"code_left_out",
                     Format("This file has no room for the kernel's {}; the server shows them.",
                            Count(instructions, "instruction"))}}};
}

// Where there is no code, the samples themselves name their instructions.
std::vector<Table> SampleTables(Analysis analysis, size_t kernel, const CodeReport& code,
                                bool with_paths) {
  constexpr size_t kMostRows = 200;
  analysis.pc_profiles = PcProfiles(analysis, code);
  std::erase_if(*analysis.pc_profiles, [&](const auto& other) { return other.kernel != kernel; });
  if (analysis.pc_profiles->empty()) return {};
  for (Hotspot& line : analysis.pc_profiles->front().lines) {
    if (!with_paths) line.source.erase(0, line.source.rfind('/') + 1);
  }
  return PcSamplingTables(analysis, {.sample_rows = kMostRows});
}

}  // namespace

std::string KernelCodeJson(const Catalog& catalog, const Analysis& analysis, Privacy privacy,
                           SourceText& source, size_t most_instructions) {
  std::vector<size_t> kernels;
  for (size_t i = 0; i < analysis.kernels.size(); ++i) {
    if (analysis.kernels[i].is_detailed) kernels.push_back(i);
  }
  CodeReport code = InspectWorkload(catalog, analysis, kernels, Disassembling::kAlways);
  const bool is_private = privacy == Privacy::kWithPrivate;
  for (Note& note : code.notes) note.message = NoteText(note, *analysis.workload, privacy);

  JsonWriter json;
  json.Objects(kernels, [&](size_t kernel) {
    const CodeReport part = PartOf(code, kernel, most_instructions);
    const bool needs_tables = part.functions.empty() && !analysis.workload->pc_samples.empty();
    json.Member("kernel", analysis.kernels[kernel].kernel);
    const tables::CodeDocument isa{&part, true, is_private ? &source : nullptr, nullptr,
                                   is_private};
    WriteObject(tables::CodeShape(), json.Key("isa"), isa);
    json.Key("sample_tables")
        .Array(
            needs_tables ? SampleTables(analysis, kernel, code, is_private) : std::vector<Table>(),
            [&](const Table& table) { WriteObject(PlainTableShape(), json, table); });
  });
  return json.Take();
}

}  // namespace ridge::page

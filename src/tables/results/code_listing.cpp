#include <map>
#include <set>

#include "tables/results/code.hpp"

namespace ridge::tables {
namespace {

struct LineText {
  uint32_t line;
  std::string_view text;
};

struct SourceFile {
  std::string_view path;
  std::optional<std::vector<LineText>> lines;
};

struct Listed {
  const isa::Instruction* instruction;
  std::string_view label;
  size_t file = 0;
  uint32_t line = 0;
  const isa::Step* step = nullptr;
  uint32_t loop_depth = 0;
  const isa::InstructionSamples* samples = nullptr;
};

std::map<isa::FileId, std::set<uint32_t>> LinesByFile(const InspectedFunction& function) {
  std::map<isa::FileId, std::set<uint32_t>> files;
  for (const isa::SourceLine& line : function.lines) {
    if (line.place == isa::kNoPlace) continue;
    const isa::Place& place = function.report->Sources()[line.place];
    files[place.file].insert(place.line);
  }
  return files;
}

std::vector<LineText> TextAround(const std::set<uint32_t>& lines, const std::string& path,
                                 SourceText& source) {
  constexpr uint32_t kLinesAround = 3;
  std::vector<LineText> shown;
  for (const uint32_t line : lines) {
    for (uint32_t i = 0; i <= 2 * kLinesAround; ++i) {
      const uint32_t near = line + i - kLinesAround;
      const std::optional<std::string_view> text = source.Line(path, near);
      if (text && (shown.empty() || near > shown.back().line)) shown.push_back({near, *text});
    }
  }
  return shown;
}

std::vector<SourceFile> FilesOf(const InspectedFunction& function, const CodeDocument& document) {
  const isa::SourceMap& sources = function.report->Sources();
  std::vector<SourceFile> files;
  for (const auto& [file, lines] : LinesByFile(function)) {
    const std::string& path = sources.Path(file);
    files.push_back({document.with_paths ? std::string_view(path) : sources.FileName(file)});
    if (document.source) files.back().lines = TextAround(lines, path, *document.source);
  }
  return files;
}

std::vector<Listed> InstructionsOf(const InspectedFunction& inspected) {
  const FunctionReport& function = *inspected.report;
  const isa::Inspection& inspection = function.inspection;
  std::map<isa::FileId, size_t> files;
  for (const auto& [file, lines] : LinesByFile(inspected)) files.emplace(file, files.size());
  std::vector<Listed> listed;
  listed.reserve(inspection.steps.size());
  for (isa::InstructionIndex i = 0; i < inspection.steps.size(); ++i) {
    const isa::Place& place = function.Sources()[function.PlaceOf(i)];
    listed.push_back({&function.code->instructions[i], "", files[place.file], place.line,
                      &inspection.steps[i], inspection.DepthOf(inspection.steps[i].loop)});
  }
  for (const auto& [name, instruction] : function.code->labels) {
    if (instruction < listed.size()) listed[instruction].label = name;
  }
  for (const auto& [index, samples] : inspection.samples) listed[index].samples = &samples;
  return listed;
}

Shape<Listed> InstructionShape() {
  using isa::Instruction;
  using isa::Step;
  using Samples = isa::InstructionSamples;
  const auto offset = [](const Instruction& own) {
    return If(own.address != isa::kNone, own.address);
  };
  return {
      "Instruction",
      {{Through(&Listed::instruction),
        {{"text", &Instruction::text, "Without comments."},
         {"offset", offset, "Only disassembly has one."}}},
       {"label", IfAny(&Listed::label), "The one before it."},
       {When(&Listed::line),
        {{"file", &Listed::file, "Into the listing's files."}, {"line", &Listed::line, "From 1."}}},
       {Through(&Listed::step),
        {{"kind", [](const Step& step) { return Name(step.kind); }, "As in the mix."},
         {"live_vgpr", &Step::live_registers, "The registers that are live here."}}},
       {"loop_depth", &Listed::loop_depth, "0 outside loops."},
       {&Listed::samples,
        {{"samples", &Samples::taken, "Taken here."},
         {"blamed", &Samples::blamed, "The stalls that its loads cause elsewhere."},
         {"cost", &Samples::Cost, "The samples that it answers for."},
         {"states", &Samples::by_state, "Those taken here, by state."},
         {"waits_for", IfAny(&Samples::waits_for), "The loads that it stalls for."}}}}};
}

}  // namespace

Shape<InspectedFunction> ListingShape() {
  return {
      "Listing",
      {{"files",
        FilesOf,
        "The source files that it comes from.",
        {"SourceFile",
         {{"path", &SourceFile::path, "Or only its name, in a report for sharing."},
          {"lines",
           &SourceFile::lines,
           "Those that are used, and their neighbours.",
           {{"line", &LineText::line, "From 1."}, {"text", &LineText::text, "As in the file."}}}}}},
       {"instructions", InstructionsOf, "In order.", InstructionShape()}}};
}

}  // namespace ridge::tables

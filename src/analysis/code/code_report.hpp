#pragma once

#include <filesystem>
#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "isa/inspection.hpp"
#include "metrics/estimate.hpp"

// What `ridge isa` knows about a file or a workload. Every view of code draws this.
namespace ridge {

struct Catalog;

struct FunctionReport {
  std::shared_ptr<const isa::Module> module;
  const isa::Function* code = nullptr;  // In `module`.
  std::string name;                     // Demangled.
  std::string label;                    // Short, readable and unique in the report.
  isa::Inspection inspection;
  std::shared_ptr<const Device> chip;  // What the code is for.

  // These are set in a workload. A function that is not a kernel has those of its caller.
  std::optional<size_t> kernel;  // Into Analysis::kernels.
  double time_percent = kUnknown;
  std::optional<Estimate> time_estimate;
  std::vector<std::pair<uint32_t, isa::InstructionIndex>> sites;  // Where its SampleSites lie.

  [[nodiscard]] const isa::SourceMap& Sources() const { return module->sources; }
  [[nodiscard]] isa::PlaceId PlaceOf(isa::InstructionIndex index) const {
    return Sources().Cited(code->instructions[index].place);
  }
};

struct CodeReport {
  std::filesystem::path source;  // The file or workload.
  // In the order of the file, or of a workload's kernels.
  std::vector<FunctionReport> functions;
  std::vector<Note> notes;

  // Unless it has one with the same text.
  void AddNote(Note note);
};

struct CodeChoice {
  std::vector<std::string> kernels;  // Patterns.
  std::vector<std::string> excluded_kernels;
  std::string arch;  // Chooses among several, and names that of text which does not say.
};

// Throws Error if the file holds no GPU code, or none that is chosen.
CodeReport InspectFile(const Catalog& catalog, const std::filesystem::path& path,
                       const CodeChoice& choice);

// For the makers of reports: names, labels and inspects `report.functions`, and adds the notes.
void InspectFunctions(const Catalog& catalog, CodeReport& report);

}  // namespace ridge

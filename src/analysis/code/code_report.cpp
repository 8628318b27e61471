#include "analysis/code/code_report.hpp"

#include <algorithm>
#include <map>

#include "base/error.hpp"
#include "base/parallel.hpp"
#include "base/text.hpp"
#include "isa/input.hpp"
#include "metrics/catalog.hpp"
#include "select/kernel_labels.hpp"
#include "select/kernel_pattern.hpp"
#include "select/kernel_symbol.hpp"

namespace ridge {
namespace {

constexpr size_t kLabelWidth = 30;

// "sm_90a" and "sm_100f" are code for sm_90 and sm_100.
std::string_view ChipName(std::string_view arch) {
  return arch.starts_with("sm_") ? arch.substr(0, arch.find_last_of("0123456789") + 1) : arch;
}

Device ChipOf(const Catalog& catalog, std::string_view arch, Maker maker) {
  if (catalog.archs.contains(ChipName(arch))) return catalog.DeviceOfArch(ChipName(arch));
  Device chip{.maker = maker};
  catalog.Describe(chip);
  return chip;
}

// Patterns match demangled names, but what people copy from assembly is mangled.
std::vector<std::string> Demangled(std::vector<std::string> patterns) {
  for (std::string& pattern : patterns) {
    if (pattern.starts_with("_Z")) pattern = KernelNameFromSymbol(pattern);
  }
  return patterns;
}

// One kernel for several GPUs has the same label for each.
void AddLabels(std::vector<FunctionReport>& functions) {
  std::map<std::string_view, size_t> index_of;
  std::vector<std::string_view> names;
  for (const FunctionReport& function : functions) {
    if (index_of.try_emplace(function.name, names.size()).second) names.push_back(function.name);
  }
  const std::vector<std::string> labels = KernelLabels(names, kLabelWidth);
  std::map<std::pair<std::string_view, std::string_view>, size_t> copies;
  for (FunctionReport& function : functions) {
    const size_t copy = ++copies[{function.name, function.code->arch}];
    function.label = labels[index_of[function.name]] + (copy > 1 ? Format(" ({})", copy) : "");
  }
}

void AddNotes(const FunctionReport& function, CodeReport& report) {
  const isa::Inspection& inspection = function.inspection;
  for (const Note& note : function.module->notes) report.AddNote(note);
  if (inspection.are_spills_inferred) {
    report.AddNote(
        {"spills_inferred",
         Format("Spills are told from stack arrays by their addresses alone. {} marks them.",
                function.chip->Word("Newer code"))});
  }
  if (!function.code->is_kernel) return;
  if (inspection.resources.are_registers_counted) {
    report.AddNote({"registers_counted",
                    "Where the input does not state resources, registers are counted from the "
                    "instructions, so a kernel may take a few more."});
  }
  if (inspection.has_dynamic_lds) {
    report.AddNote(
        {"dynamic_lds",
         Format("{} that is sized at the launch is not in the file, and may lower occupancy.",
                function.chip->Word("Shared memory"))});
  }
  if (function.code->arch.empty()) {
    report.AddNote(
        {"unknown_arch", "The input does not name its GPU; for occupancy, give --arch."});
  } else if (!inspection.occupancy) {
    report.AddNote(
        {"unknown_arch",
         Format("The catalog has no chip {}, so its occupancy is unknown.", function.code->arch)});
  }
}

}  // namespace

void CodeReport::AddNote(Note note) {
  if (std::ranges::count(notes, note.message, &Note::message) == 0)
    notes.push_back(std::move(note));
}

void InspectFunctions(const Catalog& catalog, CodeReport& report) {
  std::map<std::pair<std::string_view, Maker>, std::shared_ptr<const Device>> chips;
  for (FunctionReport& function : report.functions) {
    const std::string& arch = function.code->arch;
    std::shared_ptr<const Device>& chip = chips[{arch, function.module->maker}];
    if (!chip) chip = std::make_shared<Device>(ChipOf(catalog, arch, function.module->maker));
    function.chip = chip;
  }
  ParallelFor(report.functions.size(), [&](size_t i) {
    FunctionReport& function = report.functions[i];
    function.name = KernelNameFromSymbol(function.code->symbol);
    function.inspection = isa::Inspect(*function.module, *function.code, *function.chip);
  });
  AddLabels(report.functions);
  for (const FunctionReport& function : report.functions) AddNotes(function, report);
}

CodeReport InspectFile(const Catalog& catalog, const std::filesystem::path& path,
                       const CodeChoice& choice) {
  const KernelFilter filter(Demangled(choice.kernels), Demangled(choice.excluded_kernels));
  const bool takes_any_name = choice.kernels.empty() && choice.excluded_kernels.empty();
  const std::string arch = ToLower(choice.arch);
  const isa::Wanted wanted{[&](std::string_view symbol) {
                             return takes_any_name || filter.Takes(KernelNameFromSymbol(symbol));
                           },
                           [&](std::string_view own) {
                             return arch.empty() || own.empty() || ChipName(own) == ChipName(arch);
                           }};

  CodeReport report{.source = path};
  for (isa::Module& read : isa::ReadInput(path, wanted)) {
    const auto module = std::make_shared<isa::Module>(std::move(read));
    for (isa::Function& function : module->functions) {
      if (!wanted.arch(function.arch) || !wanted.function(function.symbol)) continue;
      if (function.arch.empty()) function.arch = arch;
      report.functions.push_back({module, &function});
    }
  }
  if (report.functions.empty() && !(takes_any_name && arch.empty())) {
    throw Error("no kernel in {} matches; to list them all, run ridge isa with only --all",
                path.string());
  }
  InspectFunctions(catalog, report);
  return report;
}

}  // namespace ridge

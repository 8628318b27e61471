#include "analysis/code/workload_code.hpp"

#include <algorithm>
#include <cmath>
#include <map>
#include <numeric>

#include "analysis/analysis.hpp"
#include "base/error.hpp"
#include "base/parallel.hpp"
#include "isa/binary/disassemble.hpp"
#include "isa/samples.hpp"
#include "select/kernel_symbol.hpp"
#include "store/native/kept_code.hpp"

namespace ridge {
namespace {

// What is needed of one code object.
struct ObjectCode {
  const CodeObject* object = nullptr;
  std::map<std::string_view, size_t> kernels;  // By symbol.
  bool has_samples = false;
  std::shared_ptr<isa::Module> module;
  std::string failure;
};

std::vector<ObjectCode> ObjectsOf(const Analysis& analysis, std::span<const size_t> kernels,
                                  const std::map<size_t, SiteCounts>& samples) {
  std::map<std::string_view, size_t> by_name;
  for (const size_t kernel : kernels) by_name[analysis.kernels[kernel].name] = kernel;
  std::vector<ObjectCode> objects;
  for (const CodeObject& object : analysis.workload->code_objects) {
    ObjectCode code{&object};
    for (std::string_view symbol : object.symbols) {
      if (symbol.ends_with(".kd")) symbol.remove_suffix(3);
      const auto kernel = by_name.find(KernelNameFromSymbol(symbol));
      if (kernel == by_name.end()) continue;
      code.kernels[symbol] = kernel->second;
      code.has_samples = code.has_samples || samples.contains(kernel->second);
    }
    if (!code.kernels.empty()) objects.push_back(std::move(code));
  }
  return objects;
}

// Empty if `disassembling` does not call for it.
std::string Disassembly(const ObjectCode& code, Disassembling disassembling) {
  if (disassembling == Disassembling::kNever) return "";
  const std::string image = ReadCodeObject(*code.object);
  if (disassembling == Disassembling::kIfItTells && !code.has_samples &&
      !isa::HasSourceLines(image))
    return "";
  return isa::Disassemble(
      image, {.function = [&](std::string_view symbol) { return code.kernels.contains(symbol); },
              .with_all_callees = code.has_samples});
}

void ReadCode(ObjectCode& code, Disassembling disassembling) {
  const auto read = [&](std::string text) {
    if (!text.empty())
      code.module =
          std::make_shared<isa::Module>(isa::ReadModule(std::move(text), "the disassembly"));
  };
  const auto is_wanted = [&](const isa::Function& function) {
    return code.kernels.contains(function.symbol);
  };
  try {
    read(ReadSavedDisassembly(*code.object));
    if (code.module &&
        std::ranges::count_if(code.module->functions, is_wanted) >= std::ssize(code.kernels))
      return;
    read(Disassembly(code, disassembling));
  } catch (const Error& error) {
    code.failure = error.what();
  }
}

// The launch knows what the code cannot: the workgroup's size, and LDS that is sized at run time.
void AddLaunch(const Workload& workload, const KernelAnalysis& kernel, isa::Resources& resources) {
  const DispatchIndex longest = std::ranges::max(kernel.dispatches, {}, [&](DispatchIndex index) {
    return std::fmax(workload.dispatches[index].duration_ns, 0);
  });
  const LaunchShape& shape = workload.shapes[workload.dispatches[longest].shape];
  if (shape.workgroup_size >= 1) {
    resources.workgroup_size = static_cast<uint32_t>(shape.workgroup_size);
    resources.is_workgroup_exact = true;
  }
  if (shape.lds_bytes > resources.lds_bytes.value_or(0))
    resources.lds_bytes = static_cast<uint32_t>(shape.lds_bytes);
}

// On AMD a sample's offset is an address in the code object. On NVIDIA it is within a function,
// which may be a label in its caller's code.
std::optional<isa::InstructionIndex> Locate(const SampleSite& site, const isa::Function& function) {
  if (site.function.empty() || site.function == function.symbol)
    return function.AtAddress(site.offset);
  if (!site.function.starts_with('$')) return std::nullopt;
  const auto label = std::ranges::find(function.labels, site.function, &isa::Label::name);
  if (label == function.labels.end() || label->instruction >= function.instructions.size())
    return std::nullopt;
  return function.AtAddress(function.instructions[label->instruction].address + site.offset);
}

// Samples that do not name their code object must at least agree with it.
bool IsSampleOf(const SampleSite& site, const CodeObject& object,
                const isa::Instruction& instruction) {
  if (site.code_object != 0) return site.code_object == object.id;
  return instruction.text.starts_with(site.instruction.substr(0, site.instruction.find(' ')));
}

// Takes the sites that lie in the function out of `unplaced`.
void PlaceSites(const Workload& workload, const CodeObject& object, SiteCounts& unplaced,
                FunctionReport& function) {
  std::erase_if(unplaced, [&](const auto& entry) {
    const SampleSite& site = workload.sample_sites[entry.first];
    const std::optional<isa::InstructionIndex> index = Locate(site, *function.code);
    if (!index || !IsSampleOf(site, object, function.code->instructions[*index])) return false;
    function.sites.emplace_back(entry.first, *index);
    return true;
  });
}

// Adds the kernel's function, then the callees in which its samples fell.
void AddKernel(const Analysis& analysis, const ObjectCode& code, isa::Function& function,
               size_t kernel, SiteCounts& unplaced, CodeReport& report) {
  const Workload& workload = *analysis.workload;
  const auto add = [&](const isa::Function& own) {
    FunctionReport entry;
    entry.module = code.module;
    entry.code = &own;
    entry.kernel = kernel;
    entry.time_percent = analysis.kernels[kernel].percent;
    entry.time_estimate = analysis.kernels[kernel].percent_estimate;
    PlaceSites(workload, *code.object, unplaced, entry);
    if (&own == &function || !entry.sites.empty()) report.functions.push_back(std::move(entry));
  };
  AddLaunch(workload, analysis.kernels[kernel], function.resources);
  add(function);
  for (const isa::Function& callee : code.module->functions) {
    if (!callee.is_kernel && &callee != &function) add(callee);
  }
}

void AddSamples(const Workload& workload, const SiteCounts& counts, FunctionReport& function) {
  std::vector<isa::Sample> samples;
  samples.reserve(function.sites.size());
  for (const auto& [site, index] : function.sites) {
    samples.push_back({index, workload.sample_sites[site].state, counts.at(site)});
  }
  isa::AddSamples(samples, function.inspection);
}

}  // namespace

CodeReport InspectWorkload(const Catalog& catalog, const Analysis& analysis,
                           std::span<const size_t> kernels, Disassembling disassembling) {
  const std::map<size_t, SiteCounts> samples = SamplesByKernel(analysis);
  std::vector<ObjectCode> objects = ObjectsOf(analysis, kernels, samples);
  ParallelFor(objects.size(), [&](size_t i) { ReadCode(objects[i], disassembling); });

  CodeReport report{.source = analysis.workload->source};
  std::map<size_t, SiteCounts> unplaced = samples;
  for (const ObjectCode& code : objects) {
    if (!code.failure.empty())
      report.AddNote({"code_unread", Format("Some code was not read: {}.", code.failure)});
    if (!code.module) continue;
    for (isa::Function& function : code.module->functions) {
      const auto kernel = code.kernels.find(function.symbol);
      if (kernel != code.kernels.end())
        AddKernel(analysis, code, function, kernel->second, unplaced[kernel->second], report);
    }
  }
  std::ranges::stable_sort(report.functions, {}, &FunctionReport::kernel);
  InspectFunctions(catalog, report);
  for (FunctionReport& function : report.functions) {
    if (!function.sites.empty())
      AddSamples(*analysis.workload, samples.at(*function.kernel), function);
  }
  return report;
}

void SaveDisassembly(const std::shared_ptr<const Workload>& workload, size_t top_count) {
  if (workload->code_objects.empty()) return;
  const Analysis analysis = AnalyzeTiming(workload, {}, top_count);
  std::vector<size_t> top(std::min(top_count, analysis.kernels.size()));
  std::iota(top.begin(), top.end(), 0);
  const std::vector<ObjectCode> objects = ObjectsOf(analysis, top, SamplesByKernel(analysis));
  ParallelFor(objects.size(), [&](size_t i) {
    try {
      const std::string text = Disassembly(objects[i], Disassembling::kIfItTells);
      if (!text.empty()) WriteSavedDisassembly(*objects[i].object, text);
    } catch (const Error&) {
      return;  // `ridge isa` meets the same trouble, and says what it is.
    }
  });
}

}  // namespace ridge

#include "isa/nvidia/declarations.hpp"

#include <algorithm>
#include <array>
#include <cstring>

#include "isa/scan.hpp"

namespace ridge::isa::nvidia {
namespace {

constexpr uint32_t kSpillAnnotation = 1;
constexpr uint32_t kFirstVersionThatAnnotates = 130;  // CUDA 13.0.
// From sm_90 on, the shared memory of a linked kernel starts with some that the driver keeps.
constexpr uint32_t kReservedSharedBytes = 1024;

void MarkSpills(const std::vector<uint8_t>& annotations, Function& function) {
  std::array<uint32_t, 2> pair;
  for (size_t at = 0; at + sizeof pair <= annotations.size(); at += sizeof pair) {
    std::memcpy(pair.data(), &annotations[at], sizeof pair);
    const auto [kind, address] = pair;
    const std::optional<InstructionIndex> index = function.AtAddress(address);
    if (kind != kSpillAnnotation || !index) continue;
    function.instructions[*index].is_marked_spill = function.marks_spills = true;
  }
}

}  // namespace

uint32_t Generation(std::string_view arch) { return NumberAt(After(arch, "sm_")).value_or(0); }

void Declarations::StartSection(std::string_view name) {
  attribute_ = {};
  in_shared_section_ = TakePrefix(name, ".nv.shared.");
  if (in_shared_section_ || TakePrefix(name, ".nv.info.") || TakePrefix(name, ".text.")) {
    symbol_ = name;
  }
}

void Declarations::AddLine(std::string_view line) {
  if (line.starts_with("REG:")) return AddUsage(line);
  const std::string_view word = TakeWord(line);
  if (word == "//-----") {
    attribute_ = After(line, "EIATTR_");
  } else if (word == ".word") {
    AddWord(line);
  } else if (word == ".byte" && attribute_ == "ANNOTATIONS") {
    // The bytes before the first word are the attribute's header.
    std::vector<uint8_t>& bytes = Current().annotations;
    while (!bytes.empty() && !line.empty())
      bytes.push_back(NumberAt<uint8_t>(TakeWord(line)).value_or(0));
  } else if (word == ".zero" && in_shared_section_) {
    std::optional<uint32_t>& bytes = Current().resources.lds_bytes;
    bytes = bytes.value_or(0) + NumberAt(line).value_or(0);
  } else if (word == ".sectioninfo" && Contains(line, "SHI_REGISTERS=")) {
    Current().resources.vgpr = NumberAt(After(line, "SHI_REGISTERS="));
  } else if (word == "Function" && line.ends_with(':')) {
    symbol_ = line.substr(0, line.size() - 1);
  } else if (word == ".elftype") {
    is_relocatable_ = Contains(line, "ET_REL");
  }
}

void Declarations::AddWord(std::string_view value) {
  if (attribute_.empty()) return;
  if (TakePrefix(value, "index@(")) {
    if (attribute_.ends_with("_SIZE") || attribute_ == "REGCOUNT") symbol_ = Before(value, ")");
    return;
  }
  const uint32_t number = NumberAt(value).value_or(kNone);
  Declared& declared = Current();
  Resources& resources = declared.resources;
  if (attribute_ == "ANNOTATIONS") {
    for (int shift = 0; shift < 32; shift += 8) declared.annotations.push_back(number >> shift);
  } else if (number == kNone) {
    return;  // As the stack size is where there is recursion.
  } else if (attribute_ == "REGCOUNT") {
    resources.vgpr = number;
  } else if (attribute_ == "FRAME_SIZE" || attribute_ == "MIN_STACK_SIZE") {
    resources.scratch_bytes = std::max(resources.scratch_bytes.value_or(0), number);
    resources.lds_bytes = resources.lds_bytes.value_or(0);
  } else if (attribute_ == "MAX_THREADS" || attribute_ == "REQNTID") {
    resources.workgroup_size = resources.workgroup_size.value_or(1) * number;
    resources.is_workgroup_exact = true;
  } else if (attribute_ == "CUDA_API_VERSION") {
    declared.marks_spills = number >= kFirstVersionThatAnnotates;
  }
}

void Declarations::AddUsage(std::string_view line) {
  const auto field = [&](std::string_view name) { return NumberAt(After(line, name)); };
  Resources& resources = Current().resources;
  resources.vgpr = field("REG:");
  resources.lds_bytes = field("SHARED:");
  if (const auto stack = field("STACK:")) {
    resources.scratch_bytes = *stack + field("LOCAL:").value_or(0);
  }
}

void Declarations::Apply(Function& function) const {
  // For a lone cubin, cuobjdump prints the resources before it names the architecture.
  auto found = declared_.find({function.arch, function.symbol});
  if (found == declared_.end()) found = declared_.find({"", function.symbol});
  if (found == declared_.end()) return;
  const Declared& declared = found->second;
  function.resources = declared.resources;
  function.marks_spills = function.marks_spills || declared.marks_spills;
  MarkSpills(declared.annotations, function);
  std::optional<uint32_t>& shared = function.resources.lds_bytes;
  if (Generation(function.arch) >= 90 && !is_relocatable_ && shared >= kReservedSharedBytes) {
    *shared -= kReservedSharedBytes;
  }
}

}  // namespace ridge::isa::nvidia

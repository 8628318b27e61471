#pragma once

#include <string>
#include <string_view>
#include <unordered_map>
#include <vector>

#include "isa/operation.hpp"

// What each vendor's folder provides:
// - IsInstruction judges a line that has no blanks at its start.
// - ReadText adds the functions in a text, which `module` must own. It returns false if the text
//   is cut off.
// - Decode gives an operation for each instruction. `is_spill` is left to ClassifyScratch.
namespace ridge::isa {

// For a compiler's assembly, or llvm-objdump's output.
namespace amd {
inline constexpr uint8_t kMemoryQueue = 0;  // vmcnt.
inline constexpr uint8_t kLdsQueue = 1;     // lgkmcnt.

// "gfx942" from "amdgcn-amd-amdhsa--gfx942:xnack-"; empty if `text` names none.
std::string ArchIn(std::string_view text);
bool IsInstruction(std::string_view line);
bool ReadText(std::string_view text, Module& module);
std::vector<Operation> Decode(const Function& function);
}  // namespace amd

// For nvdisasm's or cuobjdump's output.
namespace nvidia {
bool IsInstruction(std::string_view line);
bool ReadText(std::string_view text, Module& module);
std::vector<Operation> Decode(const Function& function);
}  // namespace nvidia

// Where a function's branches lead. Both lookups give kNone for a place outside it.
class Targets {
 public:
  explicit Targets(const Function& function) : function_(function) {
    for (const auto& [name, instruction] : function.labels) {
      if (instruction < function.instructions.size()) labels_[name] = instruction;
    }
  }

  [[nodiscard]] InstructionIndex Named(std::string_view label) const {
    const auto found = labels_.find(label);
    return found == labels_.end() ? kNone : found->second;
  }
  [[nodiscard]] InstructionIndex At(uint64_t address) const {
    return function_.AtAddress(address).value_or(kNone);
  }

 private:
  const Function& function_;
  std::unordered_map<std::string_view, InstructionIndex> labels_;
};

}  // namespace ridge::isa

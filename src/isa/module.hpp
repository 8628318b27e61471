#pragma once

#include <cstdint>
#include <memory>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "isa/source_map.hpp"
#include "store/workload/workload.hpp"

// GPU code as text, split into functions. Every kind of input ends in this form.
namespace ridge::isa {

using InstructionIndex = uint32_t;  // Into Function::instructions.
inline constexpr uint32_t kNone = UINT32_MAX;

struct Instruction {
  std::string_view text;     // Without comments.
  uint32_t address = kNone;  // Only disassembly has one.
  PlaceId place = kNoPlace;
  uint32_t text_line = 0;  // In Module::text, from 1.
  // On NVIDIA, if the text shows encodings: the scoreboards that it sets and that it waits for.
  uint16_t scoreboards = 0;
  bool has_scoreboards = false;
  bool is_marked_spill = false;  // The compiler says that it is a spill or a reload.
};

struct Label {
  std::string_view name;
  InstructionIndex instruction = 0;  // The next one, which may be past the end.
};

// What a function takes of the GPU. A figure that the input does not give is unset.
struct Resources {
  std::optional<uint32_t> vgpr;  // Without accumulation registers. On NVIDIA, all registers.
  std::optional<uint32_t> agpr;
  std::optional<uint32_t> sgpr;
  std::optional<uint32_t> total_vgpr;      // Of both kinds, where they share a register file.
  std::optional<uint32_t> allocated_vgpr;  // A cap on waves makes it exceed the total.
  std::optional<uint32_t> lds_bytes;
  std::optional<uint32_t> scratch_bytes;
  std::optional<uint32_t> vgpr_spills;  // As the compiler counts them.
  std::optional<uint32_t> sgpr_spills;
  std::optional<uint32_t> wave_size;
  std::optional<uint32_t> workgroup_size;  // The largest allowed, unless `is_workgroup_exact`.
  bool is_workgroup_exact = false;
  bool are_registers_counted = false;  // From the instructions, so they are lower bounds.
};

struct Function {
  std::string symbol;
  std::string arch;  // Empty if the input does not say.
  bool is_kernel = true;
  bool marks_spills = false;  // Scratch accesses without the mark are not spills.
  Resources resources;
  std::vector<Instruction> instructions;  // Never empty.
  std::vector<Label> labels;              // In order.

  [[nodiscard]] std::optional<InstructionIndex> AtAddress(uint64_t address) const;
};

struct Module {
  Maker maker = Maker::kAmd;
  std::string path;                         // Of the text, if the user has it as a file.
  std::unique_ptr<const std::string> text;  // What the views point into.
  SourceMap sources;
  std::vector<Function> functions;
  std::vector<Note> notes;
};

// Reads AMDGPU assembly, or the output of llvm-objdump, nvdisasm or cuobjdump. Throws Error, which
// calls the text `name`, if it is none of these.
Module ReadModule(std::string text, std::string_view name);

}  // namespace ridge::isa

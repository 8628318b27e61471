#include <algorithm>
#include <unordered_set>

#include "isa/amd/debug_lines.hpp"
#include "isa/amd/declarations.hpp"
#include "isa/scan.hpp"
#include "isa/vendors.hpp"

namespace ridge::isa::amd {
namespace {

constexpr std::string_view kStaleNote = "stale_comments";

bool IsPadding(const Instruction& instruction) {
  return instruction.text == "s_nop 0" || instruction.text == "s_code_end";
}

bool IsEnd(const Instruction& instruction) { return instruction.text.starts_with("s_endpgm"); }
bool IsReturn(const Instruction& instruction) {
  return StartsWithAny(instruction.text, {"s_setpc", "s_set_pc"});
}
bool IsLast(const Instruction& instruction) {
  return IsEnd(instruction) || IsReturn(instruction) ||
         StartsWithAny(instruction.text, {"s_branch", "s_trap"});
}

bool IsLocalLabel(std::string_view name) {
  return StartsWithAny(name, {".", "BB", "label"}) ||
         (name.starts_with('L') && NumberAt(name.substr(1)));
}

// Reads one translation unit or code object.
class UnitReader {
 public:
  UnitReader(Module& module, uint32_t& line_number)
      : module_(module), line_number_(line_number), first_function_(module.functions.size()) {}

  // Takes the unit from the start of `text`. Returns whether it is whole.
  bool Read(std::string_view& text) {
    for (const uint32_t first_line = line_number_; !text.empty();) {
      std::string_view rest = text;
      const std::string_view raw = TakeUntil(rest, '\n');
      const std::string_view line = Strip(raw);
      if (line_number_ > first_line && StartsUnit(line)) break;
      text = rest;
      ++line_number_;
      if (line.empty()) continue;
      if (in_metadata_) {
        ReadMetadata(raw, line);
      } else {
        ReadLine(line);
      }
    }
    return Finish();
  }

 private:
  // With several targets, `hipcc -S` writes a unit for each, and one for the host.
  [[nodiscard]] bool StartsUnit(std::string_view line) const {
    return line.starts_with("# __CLANG_OFFLOAD_BUNDLE____START__") ||
           (has_target_ && line.starts_with(".amdgcn_target"));
  }

  void ReadLine(std::string_view line) {
    if (IsInstruction(line)) return ReadInstruction(line);
    if (line.front() == ';') return ReadComment(Strip(line.substr(1)));
    std::string_view rest = line;
    const std::string_view word = TakeWord(rest);
    if (word == ".loc") {
      place_ = lines_.OfLoc(rest);
    } else if (word == "amdhsa.kernels:") {
      in_metadata_ = true;
    } else if (word == "Flags:") {
      arch_ = ArchIn(rest);  // From llvm-readelf.
    } else if (line.ends_with(">:")) {
      is_disassembly_ = true;
      declarations_.ExpectRoundedRegisters();
      const std::string_view name = After(line, "<");
      ReadLabel(name.substr(0, name.size() - 2));
    } else if (word.ends_with(':')) {
      ReadLabel(word.substr(0, word.size() - 1));
      if (IsInstruction(rest)) ReadInstruction(rest);
    } else if (word.front() == '.') {
      ReadDirective(word, rest);
    }
  }

  void ReadDirective(std::string_view name, std::string_view arguments) {
    if (name == ".section" || name == ".text") {
      in_dwarf_ = arguments.starts_with(".debug_info") || arguments.starts_with(".debug_r");
    } else if (in_dwarf_) {
      lines_.AddDwarf(arguments);
    } else if (name.starts_with(".amdhsa_")) {
      declarations_.AddDirective(name, arguments);
    } else if (name == ".type" && Contains(arguments, "@function")) {
      declared_functions_.insert(Strip(Before(arguments, ",")));
    } else if (name == ".size") {
      is_open_ = false;
      symbol_ = {};
    } else if (name == ".file") {
      lines_.AddFile(arguments);
    } else if (name == ".amdgcn_target") {
      arch_ = ArchIn(arguments);
      has_target_ = true;
    } else if (IsAnyOf(name, {".macro", ".rept", ".irp", ".if"}) && module_.notes.empty()) {
      module_.notes.push_back({"macros",
                               "Assembler macros and conditions are not expanded, so counts are "
                               "off; inspect the assembled code object."});
    } else if (name == ".end_amdgpu_metadata" || name == ".ident") {
      has_ending_ = true;
    }
  }

  void ReadMetadata(std::string_view raw, std::string_view line) {
    if (line.starts_with("amdhsa.target:")) arch_ = ArchIn(line);
    if (line == "..." || line == ".end_amdgpu_metadata") {
      in_metadata_ = false;
      has_ending_ = true;
    }
    declarations_.AddMetadata(raw);
  }

  void ReadComment(std::string_view comment) {
    if (is_disassembly_) {
      // llvm-objdump names the function, then the line.
      if (!comment.ends_with("):")) place_ = lines_.OfFrames(comment);
    } else if (comment.starts_with("%bb.")) {
      has_comments_ = true;
    } else if (FunctionCount() > 0) {
      expects_ending_ = expects_ending_ || (has_target_ && comment.starts_with("codeLenInByte"));
      declarations_.AddComment(last_symbol_, comment);
    }
  }

  void ReadLabel(std::string_view name) {
    if (StartsFunction(name)) {
      is_open_ = false;
      symbol_ = name;
      place_ = kNoPlace;
      labels_.clear();
      return;
    }
    const auto next =
        static_cast<InstructionIndex>(is_open_ ? module_.functions.back().instructions.size() : 0);
    lines_.AddLabel(name, FunctionCount() - (is_open_ ? 1 : 0), next);
    if (name.starts_with(".Ltmp") || name.starts_with(".Lfunc_")) return;
    (is_open_ ? module_.functions.back().labels : labels_).push_back({name, next});
  }

  // Disassembly and excerpts do not declare their functions.
  [[nodiscard]] bool StartsFunction(std::string_view name) const {
    if (name.starts_with(".L") && !name.starts_with(".L_Z")) return false;
    if (declared_functions_.contains(name)) return true;
    if (IsLocalLabel(name) || declared_functions_.contains(symbol_)) return false;
    if (!is_open_) return true;
    const Instruction& last = module_.functions.back().instructions.back();
    return IsLast(last) || IsPadding(last);
  }

  void ReadInstruction(std::string_view line) {
    // The linker fills gaps between sections with zeros, which read as an instruction.
    if (is_disassembly_ && line.ends_with(": 00000000")) return;
    if (!is_open_) Open();
    const std::string_view code = Before(Before(line, ";"), "//");
    const std::string_view comment = line.substr(code.size());
    Instruction instruction{.text = Strip(code), .place = place_, .text_line = line_number_};
    if (is_disassembly_ && comment.starts_with("//")) {
      instruction.address = NumberAt(Strip(comment.substr(2)), 16).value_or(kNone);
    }
    instruction.is_marked_spill = marked_in_clause_ > 0;
    if (marked_in_clause_ > 0) --marked_in_clause_;
    if (Contains(comment, "Folded Spill") || Contains(comment, "Folded Reload")) {
      instruction.is_marked_spill = module_.functions.back().marks_spills = true;
      // On RDNA the comment stands once for a whole clause.
      if (const auto more = NumberAt<uint8_t>(After(code, "s_clause ")))
        marked_in_clause_ = *more + 1;
    }
    module_.functions.back().instructions.push_back(instruction);
  }

  void Open() {
    if (FunctionCount() > 0) module_.functions.back().instructions.shrink_to_fit();
    module_.functions.push_back({.symbol = symbol_.empty() ? "(unnamed)" : std::string(symbol_),
                                 .labels = std::exchange(labels_, {})});
    last_symbol_ = symbol_;
    is_open_ = true;
  }

  bool Finish() {
    const std::span<Function> functions = std::span(module_.functions).subspan(first_function_);
    lines_.AddCallers(functions);
    for (Function& function : functions) Complete(function);
    const bool is_whole = IsWhole(functions);
    if (is_whole) NoteStaleDeclarations(functions);
    return is_whole;
  }

  void NoteStaleDeclarations(std::span<const Function> functions) {
    const auto is_stale = [&](const Function& one) { return declarations_.IsStale(one.symbol); };
    if (std::ranges::any_of(functions, is_stale) &&
        std::ranges::count(module_.notes, kStaleNote, &record::Note::code) == 0) {
      module_.notes.push_back(
          {std::string(kStaleNote),
           "A kernel descriptor contradicts the comments or the metadata, as "
           "after editing by hand. The GPU goes by the descriptor, and so does Ridge."});
    }
  }

  [[nodiscard]] bool IsWhole(std::span<const Function> functions) const {
    if (in_metadata_) return false;
    if (has_ending_ && !is_disassembly_) return true;
    // A compiler's output goes on after its code, and other text ends with a whole function.
    if (functions.empty()) return !has_target_;
    return !expects_ending_ && IsLast(functions.back().instructions.back());
  }

  void Complete(Function& function) const {
    std::vector<Instruction>& code = function.instructions;
    const auto last = std::find_if_not(code.rbegin(), code.rend(), IsPadding);
    if (last != code.rend() && IsLast(*last)) code.erase(last.base(), code.end());
    function.arch = arch_;
    function.is_kernel = declarations_.Apply(function) || std::ranges::any_of(code, IsEnd) ||
                         std::ranges::none_of(code, IsReturn);
    if (has_comments_ && function.resources.vgpr_spills.value_or(0) == 0) {
      function.marks_spills = true;
    }
  }

  [[nodiscard]] size_t FunctionCount() const { return module_.functions.size() - first_function_; }

  Module& module_;
  uint32_t& line_number_;
  size_t first_function_;
  DebugLines lines_{module_.sources};
  Declarations declarations_;
  std::unordered_set<std::string_view> declared_functions_;
  std::string arch_;

  // A function is added at its first instruction; until then its symbol and labels wait here.
  std::string_view symbol_;
  std::vector<Label> labels_;
  bool is_open_ = false;
  std::string_view last_symbol_;
  PlaceId place_ = kNoPlace;
  int marked_in_clause_ = 0;

  bool is_disassembly_ = false;
  bool has_target_ = false;
  bool has_comments_ = false;
  bool expects_ending_ = false;
  bool has_ending_ = false;
  bool in_metadata_ = false;
  bool in_dwarf_ = false;
};

}  // namespace

std::string ArchIn(std::string_view text) {
  const std::string_view rest = After(text, "gfx");
  return rest.empty() ? "" : std::string("gfx").append(rest, 0, rest.find_first_of(":+\"', "));
}

bool IsInstruction(std::string_view line) {
  const bool has_family =
      line.starts_with("v_") || line.starts_with("s_") ||
      (!line.starts_with('.') &&
       StartsWithAny(line, {"ds_", "global_", "buffer_", "scratch_", "flat_", "tbuffer_", "image_",
                            "lds_", "tensor_", "cluster_", "exp mrt", "exp pos", "exp param"}));
  if (!has_family) return false;
  // Labels, assignments and source code can start in the same way.
  const auto end = std::ranges::find_if_not(line, IsNameCharacter);
  if (end == line.end() || *end == ';') return true;
  return IsBlank(*end) && !Strip({end, line.end()}).starts_with('=');
}

bool ReadText(std::string_view text, Module& module) {
  bool is_whole = true;
  uint32_t line_number = 0;
  while (!text.empty()) is_whole = UnitReader(module, line_number).Read(text) && is_whole;
  return is_whole;
}

}  // namespace ridge::isa::amd

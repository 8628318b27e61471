#include <algorithm>

#include "base/format.hpp"
#include "isa/nvidia/declarations.hpp"
#include "isa/scan.hpp"
#include "isa/vendors.hpp"

namespace ridge::isa::nvidia {
namespace {

// From Volta on an instruction has 128 bits, and these 12 of the upper 64 concern scoreboards.
constexpr uint32_t kVolta = 70;
constexpr int kScoreboardShift = 46;
constexpr uint64_t kScoreboardMask = 0xfff;

// Removes "/*01a0*/" from the start of `line`.
std::optional<uint32_t> TakeAddress(std::string_view& line) {
  std::string_view rest = line;
  if (!TakePrefix(rest, "/*")) return std::nullopt;
  const std::optional<uint32_t> address = TakeNumber(rest, 16);
  if (!address || !TakePrefix(rest, "*/")) return std::nullopt;
  line = Strip(rest);
  return address;
}

// Removes "02:-:1:Y:4" from the start of a line of Triton's, and returns it as the instruction's
// bits: the scoreboards to wait for, and those of its reads and its result.
std::optional<uint16_t> TakeScoreboards(std::string_view& line) {
  constexpr size_t kLength = 10;
  if (line.size() <= kLength || line[2] != ':' || line[4] != ':' || line[6] != ':' ||
      line[8] != ':' || !IsBlank(line[kLength])) {
    return std::nullopt;
  }
  const auto number = [&](size_t at, uint32_t none) {
    return NumberAt(line.substr(at)).value_or(none);
  };
  const uint32_t bits = number(0, 0) << 6 | (number(3, 7) & 7) << 3 | (number(5, 7) & 7);
  line = Strip(line.substr(kLength));
  return static_cast<uint16_t>(bits & kScoreboardMask);
}

// Before Volta, braces join instructions that issue together.
bool IsCode(std::string_view text) {
  return !text.empty() && (text[0] == '@' || text[0] == '{' || (text[0] >= 'A' && text[0] <= 'Z'));
}

bool Has(const Function& function, std::string_view opcode) {
  return std::any_of(function.instructions.rbegin(), function.instructions.rend(),
                     [&](const Instruction& one) { return Contains(one.text, opcode); });
}

bool EndsProperly(const Function& function) {
  return StartsWithAny(function.instructions.back().text, {"NOP", "BRA", "EXIT", "RET"});
}

class Reader {
 public:
  explicit Reader(Module& module) : module_(module) {}

  bool Read(std::string_view text) {
    while (!text.empty()) {
      ++line_number_;
      std::string_view line = Strip(TakeUntil(text, '\n'));
      const std::optional<uint32_t> address = TakeAddress(line);
      if (address && IsCode(line)) {
        ReadInstruction(*address, line);
      } else if (const auto scoreboards = TakeScoreboards(line); scoreboards && IsCode(line)) {
        ReadTritonsInstruction(*scoreboards, line);
      } else if (TakePrefix(line, "/* 0x")) {
        ReadUpperEncoding(line);
      } else if (TakePrefix(line, "//## File ")) {
        ReadPlace(line);
      } else {
        // With life ranges, nvdisasm ends every line in a comment.
        has_life_ranges_ = has_life_ranges_ || line.starts_with("// +--");
        ReadOther(Strip(Before(line, " // ")));
      }
    }
    for (Function& function : module_.functions) {
      declarations_.Apply(function);
      // With life ranges, nvdisasm leaves out the sections of shared memory.
      if (has_life_ranges_) function.resources.lds_bytes.reset();
      function.is_kernel = Has(function, "EXIT") || !Has(function, "RET");
    }
    return !module_.functions.empty() && EndsProperly(module_.functions.back());
  }

 private:
  void ReadOther(std::string_view line) {
    std::string_view rest = line;
    const std::string_view word = TakeWord(rest);
    if (word == ".section") {
      std::string_view name = Before(rest, ",");
      declarations_.StartSection(name);
      Start(TakePrefix(name, ".text.") ? name : "");
    } else if (word == "Function" && TakePrefix(rest, ": ")) {
      Start(rest);
    } else if (TakePrefix(line, "Function:")) {
      Start(Strip(line));
    } else if (word == ".target" || word == "arch" || line.starts_with("code for ")) {
      SetArch(After(rest, "sm_"));
    } else if (word == ".headerflags" && Generation(arch_) != NumberAt(After(rest, "EF_CUDA_SM"))) {
      SetArch(Before(Before(After(rest, "EF_CUDA_SM"), " "), "\""));
    } else if (rest.empty() && word.ends_with(':')) {
      ReadLabel(word.substr(0, word.size() - 1));
    } else {
      declarations_.AddLine(line);
    }
  }

  void SetArch(std::string_view generation) {
    if (!NumberAt(generation)) return;
    arch_ = Format("sm_{}", generation);
    declarations_.SetArch(arch_);
  }

  void Start(std::string_view symbol) {
    symbol_ = symbol;
    is_open_ = false;
    labels_.clear();
    place_ = kNoPlace;
  }

  void ReadLabel(std::string_view name) {
    if (std::string_view symbol = name; TakePrefix(symbol, ".text.")) return Start(symbol);
    if (!is_open_) return labels_.push_back({name, 0});
    Function& function = module_.functions.back();
    function.labels.push_back({name, static_cast<InstructionIndex>(function.instructions.size())});
  }

  // An inlined line is followed by the line of its call, and so on outwards.
  void ReadPlace(std::string_view line) {
    // With -gp, the line of PTX follows that of the source.
    if (line.starts_with("\".nv_debug_ptx_txt")) return;
    frames_.resize(awaits_caller_ ? frames_.size() - 1 : 0);
    awaits_caller_ = Contains(line, "inlined at");
    while (Contains(line, "\"")) {
      const FileId file = module_.sources.AddFile(TakeQuoted(line));
      frames_.push_back({file, NumberAt(After(line, "line ")).value_or(0)});
    }
    awaits_caller_ = awaits_caller_ && !frames_.empty();
  }

  void ReadInstruction(uint32_t address, std::string_view line) {
    if (!is_open_ || address <= module_.functions.back().instructions.back().address) {
      module_.functions.push_back(
          {.symbol = is_open_ || symbol_.empty() ? "(unnamed)" : std::string(symbol_),
           .arch = arch_,
           .labels = std::exchange(labels_, {})});
      is_open_ = true;
    }
    if (!frames_.empty()) place_ = kNoPlace;
    for (; !frames_.empty(); frames_.pop_back()) {
      place_ = module_.sources.Add({frames_.back().file, frames_.back().line, place_});
    }
    awaits_caller_ = false;

    Function& function = module_.functions.back();
    TakePrefix(line, "{");
    const std::string_view code = Before(Before(Before(line, ";"), "/*"), "(*");
    const bool is_spill = Contains(line.substr(code.size()), "SpillRefill");
    function.marks_spills = function.marks_spills || is_spill;
    function.instructions.push_back({.text = Strip(code),
                                     .address = address,
                                     .place = place_,
                                     .text_line = line_number_,
                                     .is_marked_spill = is_spill});
  }

  void ReadTritonsInstruction(uint16_t scoreboards, std::string_view line) {
    constexpr uint32_t kInstructionBytes = 16;
    ReadInstruction(
        is_open_ ? module_.functions.back().instructions.back().address + kInstructionBytes : 0,
        line);
    Instruction& instruction = module_.functions.back().instructions.back();
    instruction.scoreboards = scoreboards;
    instruction.has_scoreboards = true;
  }

  void ReadUpperEncoding(std::string_view digits) {
    const std::optional<uint64_t> bits = NumberAt<uint64_t>(digits, 16);
    if (!is_open_ || !bits || Generation(arch_) < kVolta) return;
    Instruction& instruction = module_.functions.back().instructions.back();
    instruction.scoreboards = *bits >> kScoreboardShift & kScoreboardMask;
    instruction.has_scoreboards = true;
  }

  Module& module_;
  Declarations declarations_;
  uint32_t line_number_ = 0;
  std::string arch_;
  bool has_life_ranges_ = false;

  // A function is added at its first instruction; until then its symbol and labels wait here.
  std::string_view symbol_;
  std::vector<Label> labels_;
  bool is_open_ = false;

  PlaceId place_ = kNoPlace;
  std::vector<Place> frames_;  // Of the next instruction, innermost first.
  bool awaits_caller_ = false;
};

}  // namespace

bool IsInstruction(std::string_view line) {
  return (TakeAddress(line) || TakeScoreboards(line)) && IsCode(line) && Contains(line, ";");
}

bool ReadText(std::string_view text, Module& module) { return Reader(module).Read(text); }

}  // namespace ridge::isa::nvidia

#include <algorithm>

#include "base/format.hpp"
#include "base/terminal_text.hpp"
#include "base/text.hpp"
#include "isa/rules.hpp"
#include "view/text/code/code_text.hpp"
#include "view/text/code/code_wording.hpp"

namespace ridge {
namespace {

using isa::InstructionIndex;

constexpr size_t kInstructionWidth = 56;
constexpr size_t kMostLoadsNamed = 4;

// "#12, #14".
std::string IndicesText(std::span<const InstructionIndex> indices) {
  std::vector<std::string> parts;
  if (indices.size() > kMostLoadsNamed)
    parts.push_back(Format("{} others", indices.size() - kMostLoadsNamed));
  for (const InstructionIndex index : indices.last(std::min(indices.size(), kMostLoadsNamed))) {
    parts.push_back(Format("#{}", index));
  }
  return Join(parts, ", ");
}

class Listing {
 public:
  Listing(const FunctionReport& function, SourceText& source, const TextStyle& style,
          std::string& text)
      : function_(function),
        inspection_(function.inspection),
        source_(source),
        style_(style),
        text_(text) {
    CollectMarks();
  }

  void Write() {
    text_ += Format("{}\n{}\n{:>6} {:>4}{}\n", Bold(TitleText(function_), style_),
                    ResourcesText(function_), "#", "Live",
                    inspection_.sample_count > 0 ? " Sampled    Cost" : "");
    auto label = function_.code->labels.begin();
    for (InstructionIndex i = 0; i < inspection_.steps.size(); ++i) {
      for (; label != function_.code->labels.end() && label->instruction <= i; ++label) {
        text_ += Format("{}:\n", Printable(label->name));
      }
      if (i == 0 || function_.PlaceOf(i) != function_.PlaceOf(i - 1)) WriteSource(i);
      WriteInstruction(i);
    }
  }

 private:
  // A finding's message stands at its first instruction, and its name at the others.
  void CollectMarks() {
    for (const isa::Finding& finding : inspection_.findings) {
      for (const InstructionIndex load : finding.loads)
        marks_[load].push_back(Format("<- load of a {}", finding.rule->name));
      for (const InstructionIndex index : finding.instructions) {
        const bool is_first = index == finding.instructions.front();
        marks_[index].push_back(Bold(Format("<- {}{}{}", finding.rule->name, is_first ? ": " : "",
                                            is_first ? Printable(finding.message) : ""),
                                     style_));
      }
    }
    for (const isa::Wait& wait : inspection_.waits) {
      if (!isa::IsListed(wait)) continue;
      marks_[wait.instruction].push_back(
          Format("(waits for {} after {})", IndicesText(wait.loads), WorkBetween(wait)));
    }
    for (const isa::Loop& loop : inspection_.loops) {
      marks_[loop.header].push_back(
          Format("(starts a loop of {})", Count(loop.instructions, "instruction")));
    }
    for (const auto& [index, samples] : inspection_.samples) {
      const bool is_hot = samples.taken * 100 >= inspection_.sample_count;
      if (is_hot && !samples.by_state.empty())
        marks_[index].push_back(Format("[{}]", StatesText(samples.by_state)));
    }
  }

  void WriteSource(InstructionIndex index) {
    const isa::PlaceId place = function_.PlaceOf(index);
    if (place == isa::kNoPlace) {
      if (index > 0) text_ += "(no line)\n";
      return;
    }
    const isa::Place& own = function_.Sources()[place];
    text_ += Bold(LocationText(function_, place, index) + ":", style_);
    if (const auto line = source_.Line(function_.Sources().Path(own.file), own.line))
      text_ += " " + Printable(Trim(*line));
    if (own.caller != isa::kNoPlace)
      text_ += Format("  (inlined at {})", CallersText(function_, place));
    text_ += '\n';
  }

  void WriteInstruction(InstructionIndex index) {
    const isa::Step& step = inspection_.steps[index];
    text_ += Format("{:>6} {:>4}", index, step.live_registers);
    if (inspection_.sample_count > 0) {
      const auto found = inspection_.samples.find(index);
      const isa::InstructionSamples samples =
          found == inspection_.samples.end() ? isa::InstructionSamples() : found->second;
      for (const uint64_t count : {samples.taken, samples.Cost()}) {
        text_ += PadLeft(count == 0 ? "" : PercentText(count, inspection_.sample_count), 8);
      }
    }
    const isa::Instruction& instruction = function_.code->instructions[index];
    if (instruction.address != isa::kNone) text_ += Format(" {:#8x}", instruction.address);
    std::string code(instruction.text);
    std::ranges::replace(code, '\t', ' ');
    code = Format("  {} {}", std::string(inspection_.DepthOf(step.loop), '|'), Printable(code));
    const auto marks = marks_.find(index);
    text_ += marks == marks_.end()
                 ? code
                 : PadRight(code, kInstructionWidth) + " " + Join(marks->second, " ");
    text_ += '\n';
  }

  const FunctionReport& function_;
  const isa::Inspection& inspection_;
  SourceText& source_;
  const TextStyle& style_;
  std::string& text_;
  std::map<InstructionIndex, std::vector<std::string>> marks_;
};

}  // namespace

std::string CodeListingText(const CodeReport& report, SourceText& source, const TextStyle& style) {
  std::string text;
  for (const FunctionReport& function : report.functions) {
    if (!text.empty()) text += '\n';
    Listing(function, source, style, text).Write();
  }
  return text;
}

}  // namespace ridge

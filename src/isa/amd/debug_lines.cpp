#include "isa/amd/debug_lines.hpp"

#include <algorithm>
#include <filesystem>

#include "isa/scan.hpp"

namespace ridge::isa::amd {
namespace fs = std::filesystem;
namespace {

constexpr std::string_view kCallMark = "@[";
constexpr std::string_view kRangeListLabel = ".Ldebug_ranges";

// Removes ":N" from the end of `text`.
std::optional<uint32_t> TakeLastNumber(std::string_view& text) {
  const size_t colon = text.find_last_not_of("0123456789");
  if (colon == std::string_view::npos || text[colon] != ':') return std::nullopt;
  const std::optional<uint32_t> number = NumberAt(text.substr(colon + 1));
  if (number) text = text.substr(0, colon);
  return number;
}

// The assembler's strings have octal escapes for all but ASCII.
std::string Unescaped(std::string_view text) {
  std::string plain;
  while (!text.empty()) {
    plain += TakeUntil(text, '\\');
    const std::optional<uint8_t> code = NumberAt<uint8_t>(text.substr(0, 3), 8);
    if (text.empty()) break;
    plain += code ? static_cast<char>(*code) : text.front();
    text.remove_prefix(std::min<size_t>(text.size(), code ? 3 : 1));
  }
  return plain;
}

// ".Ltmp7-.Ltmp3" as its first and its second label.
std::pair<std::string_view, std::string_view> Difference(std::string_view value) {
  const std::string_view first = TakeUntil(value, '-');
  return {first, value};
}

}  // namespace

void DebugLines::AddFile(std::string_view arguments) {
  const std::optional<uint32_t> number = TakeNumber(arguments);
  if (!number) return;
  std::string_view folder;
  std::string_view name = TakeQuoted(arguments);
  if (Strip(arguments).starts_with('"')) folder = std::exchange(name, TakeQuoted(arguments));
  if (number == 0) folder_ = Unescaped(folder);
  const fs::path base = number == 0 ? "" : folder_;
  by_name_[name] = by_number_[*number] =
      sources_->AddFile((base / Unescaped(folder) / Unescaped(name)).string());
}

FileId DebugLines::FileNumbered(uint32_t number) const {
  const auto found = by_number_.find(number);
  return found == by_number_.end() ? 0 : found->second;
}

FileId DebugLines::FileNamed(std::string_view name) {
  const auto [known, is_new] = by_name_.try_emplace(name);
  if (is_new) known->second = sources_->AddFile((fs::path(folder_) / name).string());
  return known->second;
}

PlaceId DebugLines::OfLoc(std::string_view arguments) {
  const FileId file = FileNumbered(NumberAt(TakeWord(arguments)).value_or(kNone));
  const uint32_t line = NumberAt(TakeWord(arguments)).value_or(0);
  const std::string_view callers = After(arguments, kCallMark);
  has_commented_calls_ = has_commented_calls_ || !callers.empty();
  return sources_->Add({file, line, callers.empty() ? kNoPlace : OfFrames(callers)});
}

PlaceId DebugLines::OfFrames(std::string_view frames) {
  const auto [known, is_new] = by_frames_.try_emplace(frames, kNoPlace);
  PlaceId& place = known->second;
  while (is_new && !frames.empty()) {
    const size_t mark = frames.rfind(kCallMark);
    const bool is_innermost = mark == std::string_view::npos;
    std::string_view frame = is_innermost ? frames : frames.substr(mark + kCallMark.size());
    frames = frames.substr(0, is_innermost ? 0 : mark);
    frame = Strip(Before(frame, " ]"));
    const std::optional<uint32_t> last = TakeLastNumber(frame);
    const std::optional<uint32_t> before_column = TakeLastNumber(frame);
    if (last) place = sources_->Add({FileNamed(frame), before_column.value_or(*last), place});
  }
  return place;
}

void DebugLines::AddLabel(std::string_view name, size_t function, InstructionIndex instruction) {
  if (has_commented_calls_) return;
  range_list_ = name.starts_with(kRangeListLabel) ? &range_lists_[name] : nullptr;
  if (name.starts_with(".Ltmp") || name.starts_with(".Lfunc_")) {
    labels_.push_back({name, {function, instruction}});
  }
}

void DebugLines::AddDwarf(std::string_view arguments) {
  if (has_commented_calls_) return;
  const std::string_view value = TakeWord(arguments);
  if (range_list_) {
    if (!value.starts_with(".L")) return;
    const auto [label, base] = Difference(value);
    if (arguments.ends_with("length")) range_list_->push_back(base);
    // A label alone is a bound only in DWARF 4, where one with a comment sets the base.
    if (!base.empty() || !arguments.starts_with(';')) range_list_->push_back(label);
  } else if (Contains(arguments, "DW_TAG_")) {
    in_call_ = arguments.ends_with("DW_TAG_inlined_subroutine");
    if (in_call_) calls_.emplace_back();
  } else if (in_call_) {
    AddAttribute(value, arguments);
  }
}

void DebugLines::AddAttribute(std::string_view value, std::string_view comment) {
  InlinedCall& call = calls_.back();
  if (comment.ends_with("DW_AT_call_file")) {
    call.file = NumberAt(value).value_or(kNone);
  } else if (comment.ends_with("DW_AT_call_line")) {
    call.line = NumberAt(value).value_or(0);
  } else if (comment.ends_with("DW_AT_high_pc")) {
    const auto [end, begin] = Difference(value);
    call.bounds = {begin, end};
  } else if (comment.ends_with("DW_AT_ranges")) {
    // DWARF 5 gives the list's number, and DWARF 4 its label.
    call.range_list = NumberAt(value) ? std::string(kRangeListLabel).append(value) : value;
  }
}

void DebugLines::AddCallers(std::span<Function> functions) {
  if (has_commented_calls_ || calls_.empty()) return;
  const std::unordered_map<std::string_view, Position> positions(labels_.begin(), labels_.end());
  std::vector<std::vector<PlaceId>> callers;
  for (const Function& function : functions) callers.emplace_back(function.instructions.size());

  for (const InlinedCall& call : calls_) {
    const auto list = range_lists_.find(call.range_list);
    const auto& bounds = list == range_lists_.end() ? call.bounds : list->second;
    for (size_t i = 0; i + 1 < bounds.size(); i += 2) {
      const auto begin = positions.find(bounds[i]);
      const auto end = positions.find(bounds[i + 1]);
      if (begin == positions.end() || end == positions.end()) continue;
      const auto [function, first] = begin->second;
      if (function >= callers.size() || function != end->second.function) continue;
      const size_t stop = std::min<size_t>(end->second.instruction, callers[function].size());
      if (first >= stop) continue;
      PlaceId* const range = callers[function].data();
      std::fill(range + first, range + stop,
                sources_->Add({FileNumbered(call.file), call.line, range[first]}));
    }
  }

  for (size_t function = 0; function < functions.size(); ++function) {
    const PlaceId* caller = callers[function].data();
    for (Instruction& instruction : functions[function].instructions) {
      const Place own = (*sources_)[instruction.place];
      instruction.place = sources_->Add({own.file, own.line, *caller++});
    }
  }
}

}  // namespace ridge::isa::amd

#pragma once

#include <span>
#include <string>
#include <string_view>
#include <unordered_map>
#include <vector>

#include "isa/module.hpp"

namespace ridge::isa::amd {

// The debug data in the assembly of one translation unit.
//
// Recent compilers write the calls that a line was inlined through in a comment, as
// "inner.h:3:7 @[ outer.hip:20:5 ]". Older ones have them only in the DWARF at the end of the file,
// which is read here by the comments that name its fields.
class DebugLines {
 public:
  explicit DebugLines(SourceMap& sources) : sources_(&sources) {}

  void AddFile(std::string_view arguments);   // Of ".file".
  PlaceId OfLoc(std::string_view arguments);  // Of ".loc".
  PlaceId OfFrames(std::string_view frames);  // Written as in the comment above.

  // `instruction` is the next one in the unit's function number `function`.
  void AddLabel(std::string_view name, size_t function, InstructionIndex instruction);
  // What follows a directive such as ".long" in one of DWARF's sections.
  void AddDwarf(std::string_view arguments);
  // Gives callers to the places of the unit's functions, if comments have not.
  void AddCallers(std::span<Function> functions);

 private:
  struct Position {
    size_t function = 0;
    InstructionIndex instruction = 0;
  };
  struct InlinedCall {
    uint32_t file = 0;
    uint32_t line = 0;
    std::string range_list;                // The label of its bounds, if they are not here.
    std::vector<std::string_view> bounds;  // Labels, in pairs.
  };

  [[nodiscard]] FileId FileNumbered(uint32_t number) const;
  FileId FileNamed(std::string_view name);
  void AddAttribute(std::string_view value, std::string_view comment);

  SourceMap* sources_;
  std::string folder_;  // Where the compiler ran.
  std::unordered_map<uint32_t, FileId> by_number_;
  std::unordered_map<std::string_view, FileId> by_name_;
  std::unordered_map<std::string_view, PlaceId> by_frames_;
  bool has_commented_calls_ = false;

  std::vector<std::pair<std::string_view, Position>> labels_;
  std::vector<InlinedCall> calls_;  // Each after those that it lies in.
  bool in_call_ = false;
  std::unordered_map<std::string_view, std::vector<std::string_view>> range_lists_;
  std::vector<std::string_view>* range_list_ = nullptr;  // The one that is open.
};

}  // namespace ridge::isa::amd

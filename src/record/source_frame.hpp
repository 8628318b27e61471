#pragma once

#include <cstdint>
#include <string>

#include "record/trace.hpp"

namespace ridge::record {

// A guest's next stack, where its frame has a path. Only the launcher knows what of that to store.
struct SourceFrame {
  uint32_t parent = 0;
  FrameKind kind = FrameKind::kPython;
  std::string function;  // Empty in a native frame.
  std::string path;      // Of the source file, or a native frame's binary.
  uint64_t place = 0;    // The line, or the address as the binary has it.
};
void Fields(Is<SourceFrame> auto& frame, auto field) {
  field(1, frame.parent);
  field(2, frame.kind);
  field(3, frame.function);
  field(4, frame.path);
  field(5, frame.place);
}

}  // namespace ridge::record

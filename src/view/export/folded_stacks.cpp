#include "view/export/folded_stacks.hpp"

#include <algorithm>
#include <map>
#include <string>
#include <tuple>

#include "base/error.hpp"
#include "base/file.hpp"
#include "base/format.hpp"
#include "base/terminal_text.hpp"
#include "select/kernel_name.hpp"

namespace ridge {
namespace {

using timeline::Event;
using timeline::EventKind;

// A semicolon ends a frame, and a line a stack.
std::string Frame(std::string_view label) {
  std::string text = Printable(label);
  std::ranges::replace(text, ';', ',');
  return text;
}

// Shapes would part what a flame graph should join.
std::string Folded(const timeline::Tables& tables, uint32_t stack) {
  std::string text;
  for (; stack != 0; stack = tables.Stacks()[stack].parent) {
    timeline::StackFrame frame = tables.Stacks()[stack];
    if (frame.kind == timeline::FrameKind::kOperator) frame.detail = 0;
    text.insert(0, Frame(tables.FrameLabel(frame)) + ';');
  }
  return text;
}

}  // namespace

size_t WriteFoldedStacks(const timeline::Timeline& source, EventChoice choice,
                         const std::filesystem::path& path) {
  if (choice.kinds.empty()) choice.kinds = {EventKind::kKernel, EventKind::kCopy, EventKind::kFill};
  std::map<std::tuple<uint32_t, uint32_t, EventKind>, int64_t> sums;
  EventFilter(source, std::move(choice)).Read([&](const Event& event) {
    const bool is_sample = event.kind == EventKind::kSample;
    if (is_sample || (IsSlice(event.kind) && event.kind < EventKind::kRange)) {
      sums[{event.site != 0 ? event.site : event.stack, is_sample ? 0 : event.name, event.kind}] +=
          is_sample ? static_cast<int64_t>(event.value) : event.duration_ns;
    }
  });
  const timeline::Tables& tables = source.GetTables();
  std::map<std::string, int64_t> lines;
  for (const auto& [key, time_ns] : sums) {
    const auto [stack, name, kind] = key;
    const std::string& leaf = tables.Names()[name];
    std::string line =
        Folded(tables, stack) + Frame(kind == EventKind::kKernel ? ShortKernelName(leaf) : leaf);
    if (line.ends_with(';')) line.pop_back();
    if (time_ns > 0) lines[line] += time_ns;
  }
  if (lines.empty()) throw Error("only GPU work, calls, locks and samples have stacks to fold");
  std::string text;
  for (const auto& [line, time_ns] : lines) text += Format("{} {}\n", line, time_ns);
  WriteFile(path, text);
  return lines.size();
}

}  // namespace ridge

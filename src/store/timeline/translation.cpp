#include "store/timeline/translation.hpp"

#include <unordered_map>

#include "base/error.hpp"

namespace ridge::timeline {
namespace {

uint32_t Translated(const std::vector<uint32_t>& numbers, uint32_t number) {
  if (number >= numbers.size()) throw Error("a record refers to one that is missing");
  return numbers[number];
}

uint32_t AddPlaces(uint32_t stack, const record::LocatedName& located, Tables& tables) {
  for (const auto& [function, file, line, is_own] : located.places) {
    stack = tables.AddStack({.parent = stack,
                             .name = tables.AddName(function),
                             .file = tables.AddName(file),
                             .line = line,
                             .kind = FrameKind::kNative,
                             .is_own = is_own});
  }
  return stack;
}

}  // namespace

void Translation::Add(const record::TraceDefinitions& definitions) {
  for (const std::string& name : definitions.names) names_.push_back(tables_.AddName(name));
  for (const Shape& shape : definitions.shapes) shapes_.push_back(tables_.AddShape(shape));
  std::unordered_map<uint32_t, const record::LocatedName*> located;
  for (const record::LocatedName& one : definitions.located_names) located[one.name] = &one;
  for (StackFrame frame : definitions.stacks) {
    const auto found = located.find(frame.name);
    frame.parent = Translated(stacks_, frame.parent);
    for (uint32_t* text : {&frame.name, &frame.file, &frame.detail})
      *text = Translated(names_, *text);
    if (frame.kind > FrameKind::kOperator) frame.kind = FrameKind::kNative;
    stacks_.push_back(found == located.end() ? tables_.AddStack(frame)
                                             : AddPlaces(frame.parent, *found->second, tables_));
  }
  for (const Process& process : definitions.processes) {
    processes_.push_back(tables_.AddProcess(process));
  }
  for (Track track : definitions.tracks) {
    track.process = Translated(processes_, track.process);
    if (track.kind > TrackKind::kHostCounter) track.kind = TrackKind::kProcess;
    tracks_.push_back(tables_.AddTrack(track));
  }
  for (const record::Device& device : definitions.devices) tables_.AddDevice(device);
  for (const record::Note& note : definitions.notes) tables_.AddNote(note);
}

}  // namespace ridge::timeline

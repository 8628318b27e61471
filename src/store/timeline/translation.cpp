#include "store/timeline/translation.hpp"

#include "base/error.hpp"

namespace ridge::timeline {
namespace {

uint32_t Translated(const std::vector<uint32_t>& numbers, uint32_t number) {
  if (number >= numbers.size()) throw Error("a record refers to one that is missing");
  return numbers[number];
}

}  // namespace

void Translation::Add(const record::TraceDefinitions& definitions) {
  for (const std::string& name : definitions.names) names_.push_back(tables_.AddName(name));
  for (const Shape& shape : definitions.shapes) shapes_.push_back(tables_.AddShape(shape));
  for (const StackFrame& frame : definitions.stacks) {
    stacks_.push_back(
        tables_.AddStack({Translated(stacks_, frame.parent), Translated(names_, frame.name)}));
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

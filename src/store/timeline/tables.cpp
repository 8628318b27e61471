#include "store/timeline/tables.hpp"

#include <algorithm>

#include "base/format.hpp"
#include "store/workload/notes.hpp"

namespace ridge::timeline {
namespace {

template <typename Numbers, typename Value>
uint32_t Intern(Numbers& numbers, typename Numbers::key_type key, std::vector<Value>& values,
                const Value& value) {
  const auto [entry, is_new] = numbers.try_emplace(std::move(key), values.size());
  if (is_new) values.push_back(value);
  return entry->second;
}

}  // namespace

Tables::Tables() : stacks_(1) {
  AddName("");
  AddShape({});
}

uint32_t Tables::AddName(std::string_view text) {
  if (const auto known = name_numbers_.find(text); known != name_numbers_.end()) {
    return known->second;
  }
  const auto number = static_cast<uint32_t>(names_.size());
  name_numbers_.emplace(names_.emplace_back(text), number);
  return number;
}

std::optional<uint32_t> Tables::FindName(std::string_view text) const {
  const auto known = name_numbers_.find(text);
  return known == name_numbers_.end() ? std::nullopt : std::optional(known->second);
}

uint32_t Tables::AddStack(StackFrame frame) {
  return Intern(stack_numbers_, frame, stacks_, frame);
}

uint32_t Tables::AddShape(const Shape& shape) {
  return Intern(shape_numbers_, shape, shapes_, shape);
}

uint32_t Tables::AddProcess(const Process& process) {
  const uint32_t number =
      Intern(process_numbers_, {process.rank, process.pid}, processes_, process);
  if (!process.name.empty()) processes_[number].name = process.name;
  return number;
}

uint32_t Tables::AddTrack(const Track& track) {
  const bool is_counter = track.kind >= TrackKind::kGpuCounter;
  const uint32_t number =
      Intern(track_numbers_,
             {track.process, track.kind, track.gpu, track.id, is_counter ? track.name : ""},
             tracks_, track);
  if (!track.name.empty()) tracks_[number].name = track.name;
  return number;
}

void Tables::AddDevice(const record::Device& device) {
  if (std::ranges::count(devices_, device.id, &record::Device::id) == 0) devices_.push_back(device);
}

void Tables::AddNote(const record::Note& note) { ridge::AddNote(notes_, note); }

std::string Tables::FrameLabel(const StackFrame& frame) const {
  const std::string& name = names_[frame.name];
  const std::string& detail = names_[frame.detail];
  if (frame.file != 0 && frame.line != 0)
    return Format("{} ({}:{})", name, names_[frame.file], frame.line);
  if (detail.empty()) return name;
  return frame.kind == FrameKind::kModule ? Format("{} ({})", name, detail) : name + " " + detail;
}

std::vector<std::string> Tables::NamesOfStack(uint32_t stack,
                                              const std::vector<StackFrame>& frames) const {
  std::vector<std::string> names;
  for (; stack != 0; stack = frames[stack].parent) names.push_back(FrameLabel(frames[stack]));
  std::ranges::reverse(names);
  return names;
}

std::string Tables::TrackLabel(uint32_t track) const {
  const Track& own = tracks_[track];
  const auto name_or = [&](const std::string& plain) {
    return own.name.empty() ? plain : own.name;
  };
  switch (own.kind) {
    case TrackKind::kProcess:
      return name_or("Process");
    case TrackKind::kThread:
      return Format("{} {}", name_or("Thread"), own.id);
    case TrackKind::kScheduling:
      return Format("{} {} off CPU", name_or("Thread"), own.id);
    case TrackKind::kQueue:
      return Format("GPU {} {}", own.gpu, name_or(Format("queue {}", own.id)));
    case TrackKind::kGpuCounter:
      return Format("GPU {} {}", own.gpu, own.name);
    default:
      return own.name;
  }
}

}  // namespace ridge::timeline

#pragma once

#include <cstdint>
#include <deque>
#include <map>
#include <optional>
#include <string>
#include <string_view>
#include <tuple>
#include <unordered_map>
#include <utility>
#include <vector>

#include "record/trace.hpp"

namespace ridge::timeline {

using record::ComesBefore;
using record::Event;
using record::EventKind;
using record::FrameKind;
using record::IsApiCall;
using record::IsGpuWork;
using record::IsSlice;
using record::kDisturbed;
using record::kEstimated;
using record::kFrame;
using record::kGraphNode;
using record::kOperatorCall;
using record::kPageable;
using record::kPreempted;
using record::kUnfinished;
using record::Shape;
using record::StackFrame;
using record::Track;
using record::TrackKind;
using Process = record::TracedProcess;

inline bool IsVulkans(const record::Device& device) { return device.vendor == "vulkan"; }

inline bool IsNamedRange(const Event& event) {
  return event.kind == EventKind::kRange && !(event.flags & kFrame);
}

inline bool IsOfGpu(const Track& track) {
  return track.kind == TrackKind::kQueue || track.kind == TrackKind::kGpuCounter;
}

// Dispatch::stream for the work on a queue.
inline int32_t StreamOf(const Track& queue) {
  return std::in_range<int32_t>(queue.id) ? static_cast<int32_t>(queue.id) : -1;
}

// What a timeline's events refer to by number. Adding something again gives the same number.
class Tables {
 public:
  Tables();
  Tables(const Tables&) = delete;
  Tables& operator=(const Tables&) = delete;

  uint32_t AddName(std::string_view text);
  uint32_t AddStack(StackFrame frame);
  uint32_t AddShape(const Shape& shape);
  // Processes differ by rank and pid, and tracks other than counters by all but their name. A name
  // that is not empty replaces the earlier one.
  uint32_t AddProcess(const Process& process);
  uint32_t AddTrack(const Track& track);
  // Of several with one id, the first is kept.
  void AddDevice(const record::Device& device);
  // Repeats are dropped, and so are the many of one kind that thousands of ranks may bring.
  void AddNote(const record::Note& note);

  // Entry 0 of the first three is empty.
  [[nodiscard]] const std::deque<std::string>& Names() const { return names_; }
  [[nodiscard]] const std::vector<StackFrame>& Stacks() const { return stacks_; }
  [[nodiscard]] const std::vector<Shape>& Shapes() const { return shapes_; }
  [[nodiscard]] const std::vector<Process>& Processes() const { return processes_; }
  [[nodiscard]] const std::vector<Track>& Tracks() const { return tracks_; }
  [[nodiscard]] const std::vector<record::Device>& Devices() const { return devices_; }
  [[nodiscard]] const std::vector<record::Note>& Notes() const { return notes_; }

  [[nodiscard]] std::optional<uint32_t> FindName(std::string_view text) const;
  // For people: "step (train.py:12)", "aten::mm [[4, 8], [8, 2]]", "Net.fc1 (Linear)".
  [[nodiscard]] std::string FrameLabel(const StackFrame& frame) const;
  // The labels, outermost first.
  [[nodiscard]] std::vector<std::string> NamesOfStack(uint32_t stack) const {
    return NamesOfStack(stack, stacks_);
  }
  [[nodiscard]] std::vector<std::string> NamesOfStack(uint32_t stack,
                                                      const std::vector<StackFrame>& frames) const;
  // For people: "GPU 0 queue 7", "worker 4711", "GPU 0 memory in use".
  [[nodiscard]] std::string TrackLabel(uint32_t track) const;

 private:
  std::deque<std::string> names_;  // A deque, as the keys below point into it.
  std::vector<StackFrame> stacks_;
  std::vector<Shape> shapes_;
  std::vector<Process> processes_;
  std::vector<Track> tracks_;
  std::vector<record::Device> devices_;
  std::vector<record::Note> notes_;

  std::unordered_map<std::string_view, uint32_t> name_numbers_;
  std::unordered_map<StackFrame, uint32_t, StackFrame::Hash> stack_numbers_;
  std::map<Shape, uint32_t> shape_numbers_;
  std::map<std::pair<int32_t, int32_t>, uint32_t> process_numbers_;
  std::map<std::tuple<uint32_t, TrackKind, int32_t, uint64_t, std::string>, uint32_t>
      track_numbers_;
};

}  // namespace ridge::timeline

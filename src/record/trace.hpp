#pragma once

#include <cstdint>
#include <string>
#include <type_traits>
#include <vector>

#include "record/records.hpp"

// What a trace is made of, from the guest to the viewer. See docs/workload-format.md.
namespace ridge::record {

// The numbers are stored.
enum class EventKind : uint8_t {
  // Slices of a queue. `stack` has the ranges that the launch lay in.
  kKernel,  // `detail` is its shape.
  kCopy,    // `value` is in bytes.
  kFill,    // Likewise.
  // Slices of a thread.
  kCall,           // Of a GPU's API.
  kWait,           // Such a call that waits for the GPU.
  kLockWait,       // For a mutex that another thread held. `stack` has the callers.
  kConditionWait,  // Likewise, for a condition variable.
  // Slices of other tracks.
  kRange,   // Named by the program, on any track; also whatever another tool calls a slice.
  kOffCpu,  // On a scheduling track.
  kPause,   // On a process's track: nothing of it was recorded meanwhile, or see kDisturbed.
  // Instants.
  kMark,
  kAllocate,  // On the counter track of its memory. `value` is in bytes.
  kFree,      // Likewise.
  kSample,    // Of a thread: `stack` has its calls, and `value` the nanoseconds that it stands for.
  kCounter,   // The track has `value` from now on; if it has a duration, as the mean of that.
};
inline constexpr EventKind kLastEventKind = EventKind::kCounter;

constexpr bool IsGpuWork(EventKind kind) { return kind <= EventKind::kFill; }
constexpr bool IsApiCall(EventKind kind) {
  return kind == EventKind::kCall || kind == EventKind::kWait;
}
constexpr bool IsSlice(EventKind kind) { return kind < EventKind::kMark; }

// Bits of Event::flags.
inline constexpr uint8_t kPageable = 1;    // A copy from or to host memory that is not pinned.
inline constexpr uint8_t kGraphNode = 2;   // Work that a graph launched.
inline constexpr uint8_t kUnfinished = 4;  // A slice that the start or end of recording cut off.
inline constexpr uint8_t kPreempted = 8;   // The thread was off its CPU but could have run.
inline constexpr uint8_t kEstimated = 16;  // A kernel whose length is that of launches like it.
// Work that ran under the counters, and so has no true time. On a pause: a stretch in which
// counting held the program up. Its events are recorded, but give no times or gaps.
inline constexpr uint8_t kDisturbed = 32;
// Of what another tool recorded as ranges. A frame of a call stack is a context, and no range of
// the program's. A framework's operator is a range too, but never a step.
inline constexpr uint8_t kFrame = 64;
inline constexpr uint8_t kOperatorCall = 128;

// Unique in a run, and never 0. `guest` numbers the run's collectors, as their files do, and
// `sequence` the launches of one, in the order of the program's calls.
constexpr uint64_t LaunchId(uint32_t guest, uint64_t sequence) {
  return uint64_t{guest} << 40 | (sequence + 1);
}
constexpr uint32_t GuestOf(uint64_t launch) { return static_cast<uint32_t>(launch >> 40); }
constexpr uint64_t SequenceOf(uint64_t launch) { return launch - LaunchId(GuestOf(launch), 0); }

// Names, stacks and shapes are numbered from 1, and 0 is none. Tracks are numbered from 0.
struct Event {
  int64_t begin_ns = 0;
  int64_t duration_ns = 0;
  // Ties an API call to the GPU work that it launched. Unique in a process; 0 for none.
  uint64_t flow = 0;
  double value = 0;
  uint32_t track = 0;
  uint32_t name = 0;
  uint32_t detail = 0;  // A kernel's shape; otherwise the number of a further text.
  uint32_t stack = 0;
  EventKind kind = EventKind::kKernel;
  uint8_t flags = 0;
  uint32_t thread = 0;  // Of GPU work: 1 plus the track of the thread that launched it.
  uint64_t launch = 0;  // Of a kernel: its LaunchId, to which readings and PC samples refer.
  // The call site of GPU work, an allocation or a call: the stack of the code that asked for it. It
  // is apart from `stack`, as ranges such as "step 17" would make each of its frames a new one.
  uint32_t site = 0;

  [[nodiscard]] int64_t End() const { return begin_ns + duration_ns; }
  bool operator==(const Event&) const = default;
};
static_assert(sizeof(Event) == 72 && std::is_trivially_copyable_v<Event>);

// Time order, in which a slice comes before those that it encloses.
constexpr bool ComesBefore(const Event& a, const Event& b) {
  return a.begin_ns != b.begin_ns ? a.begin_ns < b.begin_ns : a.duration_ns > b.duration_ns;
}

struct TracedProcess {
  int32_t pid = 0;
  int32_t rank = 0;
  std::string name;
};
void Fields(Is<TracedProcess> auto& process, auto field) {
  field(1, process.pid);
  field(2, process.rank);
  field(3, process.name);
}

enum class TrackKind : uint8_t {
  kProcess,     // For ranges that belong to no thread, and pauses.
  kThread,      // `id` is the thread's.
  kScheduling,  // When that thread was off its CPU.
  kQueue,       // `id` is the number of the stream or queue on `gpu`.
  kGpuCounter,
  kHostCounter,
};

// Each API numbers its GPUs from 0, and their metrics differ even where the GPU is the same. So a
// trace has Vulkan's from this number on. Readers count them from 0 if no other API was used.
inline constexpr int32_t kFirstVulkanId = 100;

// Slices of a track mostly nest, but may overlap.
struct Track {
  TrackKind kind = TrackKind::kProcess;
  uint32_t process = 0;  // Numbered from 0.
  int32_t gpu = 0;
  uint64_t id = 0;
  std::string name;  // It tells counters apart. Other tracks need none.
  std::string unit;  // Of a counter: "bytes", "MHz", "W".
};
void Fields(Is<Track> auto& track, auto field) {
  field(1, track.kind);
  field(2, track.process);
  field(3, track.gpu);
  field(4, track.id);
  field(5, track.name);
  field(6, track.unit);
}

// The numbers are stored.
enum class FrameKind : uint8_t {
  kPlain,  // A range, or a native function in the stack of a sample or a lock's wait.
  kNative,
  kPython,
  kModule,    // Of a model.
  kOperator,  // Of a framework.
};

// A stack of ranges or calls: its innermost frame, and the stack around that.
struct StackFrame {
  uint32_t parent = 0;
  uint32_t name = 0;
  uint32_t file = 0;  // A name too.
  uint32_t line = 0;
  uint32_t detail = 0;  // A name too: the shapes of an operator's inputs, or a module's class.
  FrameKind kind = FrameKind::kPlain;
  bool is_own = false;  // The user's code, and not that of an installed package.

  bool operator==(const StackFrame&) const = default;

  struct Hash {
    size_t operator()(const StackFrame& frame) const {
      const uint64_t rest = (uint64_t{frame.file} << 32 | frame.line) + frame.detail * 0x10001ULL;
      return (uint64_t{frame.parent} << 32 | frame.name) ^ rest * 0x9e3779b97f4a7c15;
    }
  };
};
void Fields(Is<StackFrame> auto& frame, auto field) {
  field(1, frame.parent);
  field(2, frame.name);
  field(3, frame.file);
  field(4, frame.line);
  field(5, frame.detail);
  field(6, frame.kind);
  field(7, frame.is_own);
}

struct SourcePlace {
  std::string function;
  std::string file;  // Empty without debug information.
  uint32_t line = 0;
  bool is_own = false;
};
void Fields(Is<SourcePlace> auto& place, auto field) {
  field(1, place.function);
  field(2, place.file);
  field(3, place.line);
  field(4, place.is_own);
}

// What the native frames with this name turned out to be: a function, and those inlined into it.
struct LocatedName {
  uint32_t name = 0;
  std::vector<SourcePlace> places;  // Outermost first.
};
void Fields(Is<LocatedName> auto& located, auto field) {
  field(1, located.name);
  field(2, located.places);
}

// What became known later: the function at an address, or a process's program and rank.
struct Renaming {
  uint32_t number = 0;
  std::string name;
  int32_t rank = 0;
};
void Fields(Is<Renaming> auto& renaming, auto field) {
  field(1, renaming.number);
  field(2, renaming.name);
  field(3, renaming.rank);
}

// What events refer to. It comes in pieces, and each list's numbers run on from the piece before.
struct TraceDefinitions {
  std::vector<std::string> names;
  std::vector<TracedProcess> processes;
  std::vector<Track> tracks;
  std::vector<StackFrame> stacks;
  std::vector<Shape> shapes;
  std::vector<Device> devices;
  std::vector<Note> notes;
  std::vector<Renaming> renamed_names;
  std::vector<Renaming> renamed_processes;
  std::vector<LocatedName> located_names;
  uint64_t dropped = 0;         // Events lost so far.
  int64_t kept_from_ns = 0;     // A ring buffer has given up what ended before this.
  bool omits_gpu_work = false;  // Filters left some out.
  bool finished = false;
};
void Fields(Is<TraceDefinitions> auto& definitions, auto field) {
  field(1, definitions.names);
  field(2, definitions.processes);
  field(3, definitions.tracks);
  field(4, definitions.stacks);
  field(5, definitions.shapes);
  field(6, definitions.devices);
  field(7, definitions.notes);
  field(8, definitions.renamed_names);
  field(9, definitions.renamed_processes);
  field(10, definitions.dropped);
  field(11, definitions.kept_from_ns);
  field(12, definitions.omits_gpu_work);
  field(13, definitions.finished);
  field(14, definitions.located_names);
}

}  // namespace ridge::record

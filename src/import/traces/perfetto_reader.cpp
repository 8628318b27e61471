#include <algorithm>
#include <deque>

#include "base/format.hpp"
#include "import/input_file.hpp"
#include "import/traces/perfetto_fields.hpp"
#include "import/traces/perfetto_state.hpp"
#include "import/traces/viewer_files.hpp"
#include "import/traces/viewer_trace.hpp"
#include "import/xla/xplane_file.hpp"
#include "store/build/limits.hpp"

namespace ridge {
namespace {

using namespace perfetto;
using protozero::pbf_reader;

struct Packet {
  explicit Packet(std::string_view message) {
    using namespace trace_packet;
    ForEachField(message, [&](pbf_reader& field) {
      return Take(field, kTimestamp, timestamp) || Take(field, kTrackEvent, event) ||
             Take(field, kTrustedPacketSequenceId, sequence) ||
             Take(field, kSequenceFlags, flags) || Take(field, kTimestampClockId, clock_id) ||
             Take(field, kInternedData, interned) || Take(field, kTrackDescriptor, descriptor) ||
             Take(field, kClockSnapshot, snapshot) || Take(field, kTracePacketDefaults, defaults) ||
             Take(field, kIncrementalStateCleared, is_cleared);
    });
  }

  std::optional<uint64_t> timestamp, clock_id;
  uint64_t sequence = 0, flags = 0, is_cleared = 0;
  std::string_view event, interned, descriptor, snapshot, defaults;
};

struct KnownTrack {
  ViewerTrace::Track* track = nullptr;
  std::optional<uint64_t> parent, pid;
  uint64_t multiplier = 1;
  uint64_t is_incremental = 0;
  double total = 0;
};

class PerfettoEvents {
 public:
  explicit PerfettoEvents(ViewerTrace& trace) : trace_(trace) {}

  void Add(std::string_view message) {
    const Packet packet(message);
    Sequence& sequence = sequences_[packet.sequence];
    if (packet.is_cleared || packet.flags & trace_packet::kSeqIncrementalStateCleared) {
      sequence.ClearIncrementalState();
    }
    if (!packet.defaults.empty()) sequence.SetDefaults(packet.defaults);
    if (!packet.interned.empty()) sequence.AddInterned(packet.interned);
    if (!packet.snapshot.empty()) return sequence.AddSnapshot(packet.snapshot, offsets_);
    if (!packet.descriptor.empty()) Describe(packet.descriptor);
    std::optional<int64_t> time_ns;
    if (packet.timestamp) time_ns = sequence.TimeOf(*packet.timestamp, packet.clock_id, offsets_);
    if (packet.event.empty()) return;
    if (!time_ns) return trace_.CountDamaged();
    AddEvent(packet.event, *time_ns, sequence);
  }

  // A track belongs to the process of its nearest ancestor that has one.
  void Finish() {
    for (auto& [uuid, known] : tracks_) {
      const KnownTrack* owner = &known;
      for (size_t depth = 0; !owner->pid && owner->parent && depth < limits::kNesting; ++depth) {
        const auto parent = tracks_.find(*owner->parent);
        if (parent != tracks_.end()) owner = &parent->second;
      }
      known.track->pid = static_cast<int32_t>(owner->pid.value_or(0));
    }
  }

 private:
  KnownTrack& TrackOf(uint64_t uuid) {
    KnownTrack& known = tracks_[uuid];
    if (!known.track) known.track = &trace_.AddTrack();
    return known;
  }

  // A track may be described again, with only some of its fields.
  void Describe(std::string_view message) {
    using namespace track_descriptor;
    uint64_t uuid = 0;
    std::optional<uint64_t> parent;
    std::string_view name, process, thread, counter, process_name;
    ForEachField(message, [&](pbf_reader& field) {
      return Take(field, kUuid, uuid) || Take(field, kParentUuid, parent) ||
             Take(field, kName, name) || Take(field, kStaticName, name) ||
             Take(field, kProcess, process) || Take(field, kThread, thread) ||
             Take(field, kCounter, counter);
    });
    KnownTrack& known = TrackOf(uuid);
    if (parent) known.parent = parent;
    ForEachField(process, [&](pbf_reader& field) {
      return Take(field, process_descriptor::kPid, known.pid) ||
             Take(field, process_descriptor::kProcessName, process_name);
    });
    ForEachField(thread, [&](pbf_reader& field) {
      return Take(field, thread_descriptor::kPid, known.pid) ||
             Take(field, thread_descriptor::kTid, known.track->tid) ||
             Take(field, thread_descriptor::kThreadName, name);
    });
    DescribeCounter(counter, known);
    if (!name.empty()) known.track->name = name;
    if (!process_name.empty()) {
      trace_.NameProcess(static_cast<int32_t>(known.pid.value_or(0)), process_name);
    }
  }

  static void DescribeCounter(std::string_view message, KnownTrack& known) {
    using namespace counter_descriptor;
    uint64_t unit = 0;
    std::string_view unit_name;
    ForEachField(message, [&](pbf_reader& field) {
      return Take(field, kUnit, unit) || Take(field, kUnitName, unit_name) ||
             Take(field, kUnitMultiplier, known.multiplier) ||
             Take(field, kIsIncremental, known.is_incremental);
    });
    if (unit == kUnitSizeBytes) unit_name = "bytes";
    if (unit == kUnitTimeNs) unit_name = "ns";
    if (!unit_name.empty()) known.track->unit = unit_name;
  }

  void AddEvent(std::string_view message, int64_t time_ns, const Sequence& sequence) {
    using namespace track_event;
    uint64_t type = 0;
    uint64_t uuid = sequence.DefaultTrack();
    std::optional<uint64_t> category, name, integer;
    double value = 0;
    event_.arguments.clear();
    numbers_.clear();
    event_ = {.time_ns = time_ns, .arguments = std::move(event_.arguments)};
    ForEachField(message, [&](pbf_reader& field) {
      if (std::string_view annotation; Take(field, kDebugAnnotations, annotation)) {
        AddArgument(annotation, sequence);
        return true;
      }
      return Take(field, kType, type) || Take(field, kTrackUuid, uuid) ||
             Take(field, kCategoryIids, category) || Take(field, kNameIid, name) ||
             Take(field, kFlowIds, event_.flow) || Take(field, kTerminatingFlowIds, event_.flow) ||
             Take(field, kCategories, event_.category) || Take(field, kName, event_.name) ||
             Take(field, kCounterValue, integer) || Take(field, kDoubleCounterValue, value);
    });
    if (category) event_.category = sequence.Interned(interned_data::kEventCategories, *category);
    if (name) event_.name = sequence.Interned(interned_data::kEventNames, *name);
    KnownTrack& known = TrackOf(uuid);
    switch (type) {
      case kTypeSliceBegin:
        return trace_.Begin(*known.track, event_);
      case kTypeSliceEnd:
        return trace_.End(*known.track, time_ns);
      case kTypeInstant:
        return trace_.AddInstant(*known.track, event_);
      case kTypeCounter:
        if (integer) value = static_cast<double>(static_cast<int64_t>(*integer));
        known.total = value * static_cast<double>(std::max<uint64_t>(known.multiplier, 1)) +
                      (known.is_incremental ? known.total : 0);
        return trace_.AddReading(*known.track, time_ns, known.total);
      default:
        return trace_.CountUnsupported();
    }
  }

  void AddArgument(std::string_view message, const Sequence& sequence) {
    using namespace debug_annotation;
    std::string_view name, text;
    std::optional<uint64_t> name_iid, text_iid, count, integer;
    std::optional<double> number;
    ForEachField(message, [&](pbf_reader& field) {
      return Take(field, kNameIid, name_iid) || Take(field, kIntValue, integer) ||
             Take(field, kUintValue, count) || Take(field, kStringValueIid, text_iid) ||
             Take(field, kDoubleValue, number) || Take(field, kBoolValue, count) ||
             Take(field, kName, name) || Take(field, kStringValue, text);
    });
    if (name_iid) name = sequence.Interned(interned_data::kDebugAnnotationNames, *name_iid);
    if (text_iid) text = sequence.Interned(interned_data::kDebugAnnotationStringValues, *text_iid);
    if (count) text = numbers_.emplace_back(std::to_string(*count));
    if (integer) text = numbers_.emplace_back(std::to_string(static_cast<int64_t>(*integer)));
    if (number) text = numbers_.emplace_back(Format("{}", *number));
    event_.arguments.emplace_back(name, text);
  }

  ViewerTrace& trace_;
  std::unordered_map<uint64_t, Sequence> sequences_;
  std::unordered_map<uint64_t, KnownTrack> tracks_;
  ClockOffsets offsets_ = {{perfetto::clock::kBoottime, 0}};
  FiledEvent event_;
  std::deque<std::string> numbers_;  // Its arguments' values.
};

}  // namespace

// The format has no signature. A text may start with the same byte, but has no control characters.
bool IsPerfettoTrace(const std::filesystem::path& path) {
  const std::string head = ReadFirstBytes(path, 4096);
  return head.starts_with('\n') && !xplane::NameOfFirstMessage(head) &&
         std::ranges::any_of(head, [](unsigned char byte) { return byte < '\t'; });
}

void ReadPerfettoTrace(const std::filesystem::path& path, TraceBuilder& builder,
                       std::optional<int32_t> rank) {
  ViewerTrace trace(builder, path.filename());
  PerfettoEvents events(trace);
  const bool is_whole = ReadPackets(path, std::bind_front(&PerfettoEvents::Add, &events));
  events.Finish();
  trace.Finish(rank.value_or(0), is_whole);
}

}  // namespace ridge

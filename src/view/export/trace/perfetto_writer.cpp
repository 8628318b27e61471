#include <limits>
#include <unordered_map>
#include <vector>

#include <protozero/pbf_writer.hpp>

#include "import/traces/perfetto_fields.hpp"
#include "view/export/trace/trace_writer.hpp"

namespace ridge {
namespace {

using namespace perfetto;
using protozero::pbf_writer;

constexpr uint32_t kSequence = 1;

// Tracks, of which every packet names one, get the short numbers.
uint64_t UuidOfTrack(uint32_t number) { return uint64_t{number} + 1; }
uint64_t UuidOfProcess(uint32_t pid) { return uint64_t{1} << 32 | pid; }

class PerfettoWriter : public TraceWriter {
 public:
  explicit PerfettoWriter(std::string& out) : trace_(out) {
    WritePacket([](pbf_writer& packet) {
      packet.add_uint32(trace_packet::kSequenceFlags, trace_packet::kSeqIncrementalStateCleared);
    });
  }

  void AddProcess(uint32_t pid, const std::string& name) override {
    WriteDescriptor(UuidOfProcess(pid), [&](pbf_writer& descriptor) {
      pbf_writer fields(descriptor, track_descriptor::kProcess);
      fields.add_uint32(process_descriptor::kPid, pid);
      fields.add_string(process_descriptor::kProcessName, name);
    });
  }

  void AddTrack(const ViewerTrack& track) override {
    open_ends_.emplace_back();
    WriteDescriptor(UuidOfTrack(track.number), [&](pbf_writer& descriptor) {
      if (track.kind == ViewerTrack::kThread) return DescribeThread(track, descriptor);
      descriptor.add_uint64(track_descriptor::kParentUuid, UuidOfProcess(track.pid));
      descriptor.add_string(track_descriptor::kName, track.name);
      if (track.kind == ViewerTrack::kCounter) DescribeCounter(track, descriptor);
    });
  }

  void Encode(const Arguments& arguments, std::string& encoded) override {
    pbf_writer event(encoded);
    for (const auto& [name, value] : arguments) {
      pbf_writer annotation(event, track_event::kDebugAnnotations);
      annotation.add_uint64(debug_annotation::kNameIid,
                            Intern(interned_data::kDebugAnnotationNames, argument_names_, name));
      if (const auto* integer = std::get_if<int64_t>(&value)) {
        annotation.add_int64(debug_annotation::kIntValue, *integer);
      } else if (const auto* number = std::get_if<double>(&value)) {
        annotation.add_double(debug_annotation::kDoubleValue, *number);
      } else {
        annotation.add_uint64(debug_annotation::kStringValueIid,
                              Intern(interned_data::kDebugAnnotationStringValues, argument_texts_,
                                     std::get<std::string>(value)));
      }
    }
  }

  void AddEvent(const ViewerTrack& track, const ViewerEvent& event) override {
    EndSlices(track.number, event.begin_ns);
    if (event.is_slice) open_ends_[track.number].push_back(event.begin_ns + event.duration_ns);
    fields_.assign(event.arguments);
    pbf_writer fields(fields_);
    fields.add_uint64(track_event::kCategoryIids,
                      Intern(interned_data::kEventCategories, categories_, event.category));
    fields.add_uint64(track_event::kNameIid,
                      Intern(interned_data::kEventNames, names_, event.name));
    if (event.flow != 0) fields.add_fixed64(track_event::kFlowIds, event.flow);
    WriteEvent(track.number, event.begin_ns,
               event.is_slice ? track_event::kTypeSliceBegin : track_event::kTypeInstant);
  }

  void AddReading(const ViewerTrack& counter, int64_t time_ns, double value) override {
    pbf_writer(fields_).add_double(track_event::kDoubleCounterValue, value);
    WriteEvent(counter.number, time_ns, track_event::kTypeCounter);
  }

  void Finish() override {
    for (uint32_t track = 0; track < open_ends_.size(); ++track) {
      EndSlices(track, std::numeric_limits<int64_t>::max());
    }
  }

 private:
  // Texts are known by their hash alone, as those of call stacks add up to gigabytes.
  using TextNumbers = std::unordered_map<size_t, uint64_t>;

  static void DescribeThread(const ViewerTrack& track, pbf_writer& descriptor) {
    pbf_writer fields(descriptor, track_descriptor::kThread);
    fields.add_uint32(thread_descriptor::kPid, track.pid);
    fields.add_uint32(thread_descriptor::kTid, track.tid);
    fields.add_string(thread_descriptor::kThreadName, track.name);
  }

  static void DescribeCounter(const ViewerTrack& track, pbf_writer& descriptor) {
    pbf_writer fields(descriptor, track_descriptor::kCounter);
    if (track.unit == "bytes") {
      fields.add_uint32(counter_descriptor::kUnit, counter_descriptor::kUnitSizeBytes);
    } else {
      // Even if it is empty: protozero leaves out a message that has no field.
      fields.add_string(counter_descriptor::kUnitName, track.unit);
    }
  }

  uint64_t Intern(uint32_t table, TextNumbers& known, std::string_view text) {
    const auto [entry, is_new] =
        known.try_emplace(std::hash<std::string_view>()(text), known.size() + 1);
    if (is_new) Define(table, entry->second, text);
    return entry->second;
  }

  uint64_t Intern(uint32_t table, std::vector<bool>& known, const NumberedText& text) {
    if (text.number >= known.size()) known.resize(text.number + size_t{1});
    if (!known[text.number]) Define(table, text.number + uint64_t{1}, text.text);
    known[text.number] = true;
    return text.number + uint64_t{1};
  }

  void Define(uint32_t table, uint64_t iid, std::string_view text) {
    pbf_writer tables(newly_interned_);
    pbf_writer entry(tables, table);
    entry.add_uint64(event_name::kIid, iid);
    entry.add_string(event_name::kName, text.data(), text.size());
  }

  void EndSlices(uint32_t track, int64_t until_ns) {
    std::vector<int64_t>& ends = open_ends_[track];
    for (; !ends.empty() && ends.back() <= until_ns; ends.pop_back()) {
      WriteEvent(track, ends.back(), track_event::kTypeSliceEnd);
    }
  }

  // With what `fields_` holds.
  void WriteEvent(uint32_t track, int64_t time_ns, track_event::Type type) {
    pbf_writer fields(fields_);
    fields.add_uint32(track_event::kType, type);
    fields.add_uint64(track_event::kTrackUuid, UuidOfTrack(track));
    WritePacket([&](pbf_writer& packet) {
      packet.add_int64(trace_packet::kTimestamp, time_ns);
      if (type == track_event::kTypeSliceBegin || type == track_event::kTypeInstant) {
        packet.add_uint32(trace_packet::kSequenceFlags, trace_packet::kSeqNeedsIncrementalState);
        if (!newly_interned_.empty())
          packet.add_message(trace_packet::kInternedData, newly_interned_);
        newly_interned_.clear();
      }
      packet.add_message(trace_packet::kTrackEvent, fields_);
    });
    fields_.clear();
  }

  void WriteDescriptor(uint64_t uuid, auto describe) {
    WritePacket([&](pbf_writer& packet) {
      pbf_writer descriptor(packet, trace_packet::kTrackDescriptor);
      descriptor.add_uint64(track_descriptor::kUuid, uuid);
      describe(descriptor);
    });
  }

  void WritePacket(auto fill) {
    packet_.clear();
    pbf_writer packet(packet_);
    packet.add_uint32(trace_packet::kTrustedPacketSequenceId, kSequence);
    fill(packet);
    trace_.add_message(trace::kPacket, packet_);
  }

  pbf_writer trace_;
  std::string packet_;
  std::string fields_;          // Of the next TrackEvent.
  std::string newly_interned_;  // Of the next InternedData.
  std::vector<bool> categories_;
  std::vector<bool> names_;
  TextNumbers argument_names_;
  TextNumbers argument_texts_;
  std::vector<std::vector<int64_t>> open_ends_;  // Of each track's slices, outermost first.
};

}  // namespace

std::unique_ptr<TraceWriter> MakePerfettoWriter(std::string& out) {
  return std::make_unique<PerfettoWriter>(out);
}

}  // namespace ridge

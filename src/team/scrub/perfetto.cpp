// Of a Perfetto trace, the tracks and their events stay. Its other packets describe the system, its
// processes and their command lines.
#include <algorithm>
#include <unordered_map>

#include "import/traces/perfetto_fields.hpp"
#include "import/traces/perfetto_state.hpp"
#include "store/workload/harmless.hpp"
#include "team/scrub/message.hpp"
#include "team/scrub/output_file.hpp"

namespace ridge::team {
namespace {

using namespace perfetto;
using protozero::pbf_reader;

Rewritten KeptIfAmong(uint32_t number, std::initializer_list<uint32_t> kept,
                      std::string_view bytes) {
  return std::ranges::count(kept, number) > 0 ? Rewritten(bytes) : std::nullopt;
}

// Texts are interned apart from the names of their arguments, so those that stay are spelt out.
Rewritten Argument(std::string_view message, const Sequence& sequence) {
  using namespace debug_annotation;
  std::string_view name, text;
  std::optional<uint64_t> name_iid, text_iid;
  ForEachField(message, [&](pbf_reader& field) {
    return Take(field, kNameIid, name_iid) || Take(field, kStringValueIid, text_iid) ||
           Take(field, kName, name) || Take(field, kStringValue, text);
  });
  if (name_iid) name = sequence.Interned(interned_data::kDebugAnnotationNames, *name_iid);
  if (text_iid) text = sequence.Interned(interned_data::kDebugAnnotationStringValues, *text_iid);
  if (!IsHarmlessEventArgument(name, text)) return std::nullopt;
  if (!text_iid) {
    return RewriteMessage(message, [](uint32_t number, std::string_view bytes) {
      return KeptIfAmong(number, {kName, kStringValue}, bytes);
    });
  }
  std::string spelt;
  protozero::pbf_writer writer(spelt);
  writer.add_string(kName, name.data(), name.size());
  writer.add_string(kStringValue, text.data(), text.size());
  return spelt;
}

std::string Event(std::string_view message, const Sequence& sequence) {
  using namespace track_event;
  return RewriteMessage(message, [&](uint32_t number, std::string_view bytes) {
    if (number == kDebugAnnotations) return Argument(bytes, sequence);
    return KeptIfAmong(number, {kCategoryIids, kCategories, kName, kFlowIds, kTerminatingFlowIds},
                       bytes);
  });
}

std::string Interned(std::string_view message) {
  using namespace interned_data;
  return RewriteMessage(message, [](uint32_t number, std::string_view bytes) {
    return KeptIfAmong(number, {kEventCategories, kEventNames, kDebugAnnotationNames}, bytes);
  });
}

std::string Track(std::string_view message, std::span<const std::string> hosts) {
  using namespace track_descriptor;
  std::optional<std::string_view> counter;
  ForEachField(message, [&](pbf_reader& field) { return Take(field, kCounter, counter); });
  const auto with_name = [&](std::string_view owner, uint32_t name, auto harmless) {
    return RewriteMessage(owner, [&](uint32_t number, std::string_view bytes) {
      return number == name ? Rewritten(harmless(bytes, hosts)) : std::nullopt;
    });
  };
  return RewriteMessage(message, [&](uint32_t number, std::string_view bytes) -> Rewritten {
    if (number == kProcess)
      return with_name(bytes, process_descriptor::kProcessName, HarmlessForeignProcessName);
    if (number == kThread)
      return with_name(bytes, thread_descriptor::kThreadName, HarmlessThreadName);
    if (number != kName && number != kStaticName) return KeptIfAmong(number, {kCounter}, bytes);
    return counter ? WithoutHosts(std::string(bytes), hosts) : HarmlessThreadName(bytes, hosts);
  });
}

// A number that is interned again replaces the earlier text, so no sequence needs clearing.
std::string Packet(std::string_view message, std::span<const std::string> hosts,
                   std::unordered_map<uint64_t, Sequence>& sequences) {
  using namespace trace_packet;
  uint64_t id = 0;
  std::string_view interned;
  ForEachField(message, [&](pbf_reader& field) {
    return Take(field, kTrustedPacketSequenceId, id) || Take(field, kInternedData, interned);
  });
  Sequence& sequence = sequences[id];
  sequence.AddInterned(interned);
  return RewriteMessage(message, [&](uint32_t number, std::string_view bytes) -> Rewritten {
    if (number == kTrackEvent) return Event(bytes, sequence);
    if (number == kInternedData) return Interned(bytes);
    if (number == kTrackDescriptor) return Track(bytes, hosts);
    return KeptIfAmong(number, {kClockSnapshot, kTracePacketDefaults}, bytes);
  });
}

}  // namespace

bool CopyPerfettoTrace(const Copying& copying) {
  OutputFile output(copying);
  std::unordered_map<uint64_t, Sequence> sequences;
  bool differs = false;
  const bool is_whole = ReadPackets(copying.file, [&](std::string_view packet) {
    const std::string stored = Packet(packet, copying.hosts, sequences);
    differs |= stored != packet;
    std::string framed;
    protozero::pbf_writer(framed).add_bytes(trace::kPacket, stored);
    output.Write(framed);
  });
  if (!is_whole) output.Write("\n\x01");  // A packet that lacks its one byte.
  output.Finish();
  return differs || !is_whole;
}

}  // namespace ridge::team

#include "import/traces/perfetto_state.hpp"

#include <algorithm>
#include <vector>

#include "import/traces/perfetto_fields.hpp"
#include "store/build/limits.hpp"

namespace ridge::perfetto {

using protozero::pbf_reader;

void Sequence::ClearIncrementalState() {
  interned_.clear();
  default_clock_.reset();
  default_track_ = 0;
}

void Sequence::AddInterned(std::string_view message) {
  using namespace interned_data;
  ForEachField(message, [&](pbf_reader& field) {
    const uint32_t table = field.tag();
    std::string_view entry;
    if ((table > kDebugAnnotationNames && table != kDebugAnnotationStringValues) ||
        !Take(field, table, entry)) {
      return false;
    }
    uint64_t iid = 0;
    std::string_view text;
    ForEachField(entry, [&](pbf_reader& part) {
      return Take(part, event_name::kIid, iid) || Take(part, event_name::kName, text);
    });
    interned_[table][iid] = text;
    return true;
  });
}

void Sequence::SetDefaults(std::string_view defaults) {
  std::string_view of_events;
  ForEachField(defaults, [&](pbf_reader& field) {
    return Take(field, trace_packet_defaults::kTimestampClockId, default_clock_) ||
           Take(field, trace_packet_defaults::kTrackEventDefaults, of_events);
  });
  ForEachField(of_events, [&](pbf_reader& field) {
    return Take(field, track_event_defaults::kTrackUuid, default_track_);
  });
}

void Sequence::AddSnapshot(std::string_view snapshot, ClockOffsets& offsets) {
  std::vector<std::pair<uint64_t, Clock>> clocks;
  ForEachField(snapshot, [&](pbf_reader& field) {
    std::string_view message;
    if (!Take(field, clock_snapshot::kClocks, message)) return false;
    std::pair<uint64_t, Clock>& read = clocks.emplace_back();
    ForEachField(message, [&](pbf_reader& part) {
      return Take(part, clock::kClockId, read.first) ||
             Take(part, clock::kTimestamp, read.second.now) ||
             Take(part, clock::kUnitMultiplierNs, read.second.unit_ns) ||
             Take(part, clock::kIsIncremental, read.second.is_incremental);
    });
    return true;
  });
  if (clocks.empty()) return;
  auto anchor =
      std::ranges::find_if(clocks, [&](auto& one) { return offsets.contains(one.first); });
  if (anchor == clocks.end())
    anchor = std::ranges::min_element(clocks, {}, [](auto& one) { return one.first; });
  const auto known = offsets.find(anchor->first);
  const uint64_t now_ns =
      anchor->second.now * anchor->second.unit_ns + (known == offsets.end() ? 0 : known->second);
  for (auto& [id, read] : clocks) {
    read.offset_ns = now_ns - read.now * read.unit_ns;
    if (id <= clock::kBuiltinClockMaxId) {
      offsets.try_emplace(id, read.offset_ns);
    } else {
      own_clocks_[id] = read;
    }
  }
}

std::string_view Sequence::Interned(uint32_t table, uint64_t iid) const {
  const auto texts = interned_.find(table);
  if (texts == interned_.end()) return {};
  const auto text = texts->second.find(iid);
  return text == texts->second.end() ? std::string_view() : text->second;
}

std::optional<int64_t> Sequence::TimeOf(uint64_t timestamp, std::optional<uint64_t> clock_id,
                                        const ClockOffsets& offsets) {
  const uint64_t id = clock_id.value_or(default_clock_.value_or(clock::kBoottime));
  uint64_t time_ns = timestamp;
  if (const auto own = own_clocks_.find(id); own != own_clocks_.end()) {
    Clock& its = own->second;
    its.now = timestamp + (its.is_incremental ? its.now : 0);
    time_ns = its.now * its.unit_ns + its.offset_ns;
  } else if (const auto offset = offsets.find(id); offset != offsets.end()) {
    time_ns += offset->second;
  } else if (id > clock::kBuiltinClockMaxId) {
    return std::nullopt;
  }
  return time_ns < limits::kLatestNs ? std::optional(static_cast<int64_t>(time_ns)) : std::nullopt;
}

}  // namespace ridge::perfetto

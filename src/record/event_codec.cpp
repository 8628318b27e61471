#include "record/event_codec.hpp"

#include <algorithm>
#include <bit>
#include <cmath>
#include <utility>

#include <protozero/pbf_reader.hpp>
#include <protozero/pbf_writer.hpp>

#include "base/error.hpp"

namespace ridge::record {
namespace {

// The field numbers of the payload.
enum class Column : uint32_t {
  kBegin = 1,
  kDuration,
  kKind,
  kFlags,
  kTrack,
  kName,
  kDetail,
  kStack,
  kFlow,
  kValue,
  kThread,
  kLaunch,
  kSite,
};

// So that a begin and a duration can be added.
constexpr uint64_t kTimeLimit = uint64_t{1} << 62;

// Round numbers end in zero bytes, which a varint leaves out when they come first.
uint64_t Reversed(uint64_t bits) { return __builtin_bswap64(bits); }

int64_t Time(uint64_t stored) {
  if (stored >= kTimeLimit) throw Error("an event's time is out of range");
  return static_cast<int64_t>(stored);
}

class ColumnWriter {
 public:
  ColumnWriter(std::span<const Event> events, std::string& payload)
      : events_(events), out_(payload), values_(events.size()) {}

  template <typename Get>
  void Write(Column column, Get get) {
    for (size_t i = 0; i < events_.size(); ++i) values_[i] = static_cast<uint64_t>(get(events_[i]));
    const bool is_zero = std::ranges::all_of(values_, [](uint64_t value) { return value == 0; });
    if (is_zero && column != Column::kBegin) return;
    out_.add_packed_uint64(static_cast<uint32_t>(column), values_.begin(), values_.end());
  }

  // Ids mostly rise by little, so each is stored as a step from the last that was not 0.
  void WriteIds(Column column, uint64_t Event::*field) {
    Write(column, [field, last = uint64_t{0}](const Event& event) mutable -> uint64_t {
      if (event.*field == 0) return 0;
      const uint64_t step = event.*field - std::exchange(last, event.*field);
      return protozero::encode_zigzag64(static_cast<int64_t>(step)) + 1;
    });
  }

 private:
  std::span<const Event> events_;
  protozero::pbf_writer out_;
  std::vector<uint64_t> values_;
};

template <typename Set>
void ReadValues(protozero::data_view bytes, std::vector<Event>& events, Set set) {
  const char* next = bytes.data();
  const char* end = next + bytes.size();
  for (Event& event : events) set(event, protozero::decode_varint(&next, end));
}

template <typename Field>
void ReadPlain(protozero::data_view bytes, std::vector<Event>& events, Field Event::*field) {
  ReadValues(bytes, events,
             [=](Event& event, uint64_t value) { event.*field = static_cast<Field>(value); });
}

void ReadIds(protozero::data_view bytes, std::vector<Event>& events, uint64_t Event::*field) {
  ReadValues(bytes, events, [field, last = uint64_t{0}](Event& event, uint64_t step) mutable {
    if (step != 0) event.*field = last += protozero::decode_zigzag64(step - 1);
  });
}

void ReadBegins(protozero::data_view bytes, std::vector<Event>& events) {
  const size_t count = std::count_if(bytes.data(), bytes.data() + bytes.size(),
                                     [](char byte) { return (byte & 0x80) == 0; });
  if (count > kMostEventsPerChunk) throw Error("a chunk has too many events");
  events.resize(count);
  ReadValues(bytes, events, [previous = uint64_t{0}](Event& event, uint64_t step) mutable {
    event.begin_ns = Time(previous += Time(step));
  });
}

void ReadColumn(Column column, protozero::data_view bytes, std::vector<Event>& events) {
  switch (column) {
    case Column::kBegin:
      return ReadBegins(bytes, events);
    case Column::kDuration:
      return ReadValues(bytes, events,
                        [](Event& event, uint64_t value) { event.duration_ns = Time(value); });
    case Column::kKind:
      return ReadPlain(bytes, events, &Event::kind);
    case Column::kFlags:
      return ReadPlain(bytes, events, &Event::flags);
    case Column::kTrack:
      return ReadPlain(bytes, events, &Event::track);
    case Column::kName:
      return ReadPlain(bytes, events, &Event::name);
    case Column::kDetail:
      return ReadPlain(bytes, events, &Event::detail);
    case Column::kStack:
      return ReadPlain(bytes, events, &Event::stack);
    case Column::kFlow:
      return ReadIds(bytes, events, &Event::flow);
    case Column::kThread:
      return ReadPlain(bytes, events, &Event::thread);
    case Column::kLaunch:
      return ReadIds(bytes, events, &Event::launch);
    case Column::kSite:
      return ReadPlain(bytes, events, &Event::site);
    case Column::kValue:
      return ReadValues(bytes, events, [](Event& event, uint64_t value) {
        event.value = std::bit_cast<double>(Reversed(value));
      });
  }
}

}  // namespace

std::string EncodeEvents(std::span<const Event> events) {
  std::string payload;
  ColumnWriter out(events, payload);
  out.Write(Column::kBegin, [previous = int64_t{0}](const Event& event) mutable {
    return event.begin_ns - std::exchange(previous, event.begin_ns);
  });
  out.Write(Column::kDuration, [](const Event& event) { return event.duration_ns; });
  out.Write(Column::kKind, [](const Event& event) { return event.kind; });
  out.Write(Column::kFlags, [](const Event& event) { return event.flags; });
  out.Write(Column::kTrack, [](const Event& event) { return event.track; });
  out.Write(Column::kName, [](const Event& event) { return event.name; });
  out.Write(Column::kDetail, [](const Event& event) { return event.detail; });
  out.Write(Column::kStack, [](const Event& event) { return event.stack; });
  out.WriteIds(Column::kFlow, &Event::flow);
  out.Write(Column::kValue,
            [](const Event& event) { return Reversed(std::bit_cast<uint64_t>(event.value)); });
  out.Write(Column::kThread, [](const Event& event) { return event.thread; });
  out.WriteIds(Column::kLaunch, &Event::launch);
  out.Write(Column::kSite, [](const Event& event) { return event.site; });
  return payload;
}

std::vector<Event> DecodeEvents(std::string_view payload, std::vector<Event> events) {
  events.clear();
  try {
    for (protozero::pbf_reader in(payload.data(), payload.size()); in.next();) {
      if (in.wire_type() == protozero::pbf_wire_type::length_delimited) {
        const auto column = static_cast<Column>(in.tag());
        ReadColumn(column, in.get_view(), events);
      } else {
        in.skip();
      }
    }
  } catch (const protozero::exception& error) {
    throw Error("a chunk of events is malformed ({})", error.what());
  }
  std::erase_if(events, [](const Event& event) {
    return event.kind > kLastEventKind || !std::isfinite(event.value);
  });
  return events;
}

}  // namespace ridge::record

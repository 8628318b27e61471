#include "view/export/index/indexed_timeline.hpp"

#include <array>
#include <cmath>

#include "view/export/trace/description.hpp"
#include "view/export/trace/lanes.hpp"

namespace ridge::index {
namespace {

using timeline::Event;
using timeline::EventKind;

constexpr int kKindBits = 4;
static_assert(static_cast<int>(record::kLastEventKind) < 1 << kKindBits);
constexpr int kDoubtBits = 2;
constexpr std::array<std::string_view, 4> kDoubts{"", "estimated", "unfinished", "disturbed"};

struct GrowingTrack {
  IndexedTrack track;
  bool is_counter = false;
  Lanes lanes;
  std::vector<Row<Slice>> beside;
  int64_t sampled_until_ns = INT64_MAX;  // The end of the last reading, if that has a length.

  void AddReading(const Event& event, int64_t begin_ns, ScratchFile& file) {
    if (begin_ns > sampled_until_ns) AddGap(file);
    track.readings.Add({begin_ns, begin_ns, 1, event.value, event.value, event.value}, file);
    sampled_until_ns = event.duration_ns > 0 ? begin_ns + event.duration_ns : INT64_MAX;
  }

  void AddGap(ScratchFile& file) {
    track.readings.Add({sampled_until_ns, sampled_until_ns, 1, NAN, NAN, NAN}, file);
  }

  // Null if there are too many.
  Row<Slice>* RowFor(const Event& event) {
    const auto [lane, depth] = lanes.Add(event);
    std::vector<Row<Slice>>& rows = lane == 0 ? track.rows : beside;
    const size_t row = lane == 0 ? depth : lane - 1;
    if (row >= IndexedTimeline::kMostRows) return nullptr;
    if (row >= rows.size()) rows.resize(row + 1);
    return &rows[row];
  }

  IndexedTrack Finish(ScratchFile& file) && {
    std::ranges::move(beside, std::back_inserter(track.rows));
    for (Row<Slice>& row : track.rows) row.Seal(file);
    if (sampled_until_ns != INT64_MAX) AddGap(file);
    track.readings.Seal(file);
    return std::move(track);
  }
};

uint32_t IdOf(const timeline::Tables& tables, const timeline::Track& track, TrackIds& ids) {
  const timeline::Process& process = tables.Processes()[track.process];
  const std::string name = track.kind >= timeline::TrackKind::kGpuCounter ? track.name : "";
  return ids
      .try_emplace({process.rank, process.pid, track.kind, track.gpu, track.id, name}, ids.size())
      .first->second;
}

}  // namespace

std::string_view Name(Doubt doubt) { return kDoubts[static_cast<size_t>(doubt)]; }

IndexedTimeline::IndexedTimeline(std::shared_ptr<const timeline::Timeline> indexed, TrackIds& ids)
    : source(std::move(indexed)) {
  const timeline::Tables& tables = source->GetTables();
  const int64_t origin_ns = source->GetFacts().span.begin_ns;
  const std::vector<uint32_t> positions = TrackPositions(tables);
  std::vector<GrowingTrack> growing(positions.size());
  for (uint32_t number = 0; number < positions.size(); ++number) {
    GrowingTrack& own = growing[positions[number]];
    own.track.number = number;
    own.is_counter = tables.Tracks()[number].kind >= timeline::TrackKind::kGpuCounter;
  }

  const auto add = [&](const Event& event) {
    GrowingTrack& own = growing[positions[event.track]];
    const int64_t begin_ns = event.begin_ns - origin_ns;
    if (own.is_counter) {
      if (event.kind != EventKind::kCounter || !std::isfinite(event.value)) return;
      own.AddReading(event, begin_ns, file);
    } else if (Row<Slice>* row = own.RowFor(event)) {
      row->Add({.begin_ns = begin_ns,
                .end_ns = begin_ns + event.duration_ns,
                .label = LabelOf(tables, event),
                .flow = LaunchFlowOf(event)},
               file);
    } else {
      ++beyond_rows;
    }
    ++own.track.events;
  };
  source->ReadInOrder({}, [&](std::span<const Event> batch) { std::ranges::for_each(batch, add); });

  for (GrowingTrack& own : growing) {
    if (own.track.events == 0) continue;
    own.track.id = IdOf(tables, tables.Tracks()[own.track.number], ids);
    events += own.track.events;
    tracks.push_back(std::move(own).Finish(file));
  }
}

// A sample is named after the function that it found.
uint64_t IndexedTimeline::LabelOf(const timeline::Tables& tables, const Event& event) {
  const uint64_t name = event.name != 0 ? event.name : tables.Stacks()[event.stack].name;
  const Doubt doubt = event.flags & timeline::kUnfinished  ? Doubt::kUnfinished
                      : event.flags & timeline::kEstimated ? Doubt::kEstimated
                      : event.flags & timeline::kDisturbed ? Doubt::kDisturbed
                                                           : Doubt::kNone;
  return (name << kDoubtBits | uint64_t(doubt)) << kKindBits | uint64_t(event.kind);
}

const std::string& IndexedTimeline::NameOf(uint64_t label) const {
  return source->GetTables().Names()[label >> (kKindBits + kDoubtBits)];
}

Doubt IndexedTimeline::DoubtOf(uint64_t label) {
  return static_cast<Doubt>((label >> kKindBits) % (1 << kDoubtBits));
}

EventKind IndexedTimeline::KindOf(uint64_t label) {
  return static_cast<EventKind>(label % (1 << kKindBits));
}

}  // namespace ridge::index

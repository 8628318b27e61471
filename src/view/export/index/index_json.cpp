#include "view/export/index/index_json.hpp"

#include <algorithm>
#include <cmath>
#include <unordered_map>

#include "base/format.hpp"
#include "base/text.hpp"
#include "store/timeline/kind_names.hpp"
#include "tables/declaration/shape.hpp"
#include "view/export/trace/description.hpp"
#include "view/files/json_report.hpp"

namespace ridge::index {

static tables::Type TypeOf(Doubt) { return tables::WordsUpTo(Doubt::kDisturbed, "Doubt"); }

namespace {

using tables::Shape;
using timeline::Event;
using timeline::TrackKind;

constexpr size_t kMostLinks = 256;

std::string_view KindNameOf(uint64_t label) {
  return timeline::NameOf(IndexedTimeline::KindOf(label));
}

std::string_view ShownName(const IndexedTimeline& index, uint64_t label) {
  const std::string& name = index.NameOf(label);
  return name.empty() ? KindNameOf(label) : name;
}

struct Overview {
  const IndexedTimeline& index;
  TrackList tracks;
  std::vector<std::string> process_labels = ProcessLabels(index.source->GetTables());
};

std::vector<std::string> NotesOf(const Overview& shown) {
  const IndexedTimeline& index = shown.index;
  std::vector<std::string> notes;
  if (const uint64_t dropped = index.source->GetFacts().dropped) {
    notes.push_back(Format("{} could not be recorded.", Count(dropped, "event")));
  }
  if (index.beyond_rows > 0) {
    notes.push_back(Format("Not shown: {} more than {} rows down.",
                           Count(index.beyond_rows, "event"), IndexedTimeline::kMostRows));
  }
  if (shown.tracks.size() < index.tracks.size()) {
    notes.push_back(Format("There is room for {} of {}; ridge serve shows all.",
                           shown.tracks.size(), Count(index.tracks.size(), "track")));
  }
  return notes;
}

Shape<IndexedTrack> TrackShape() {
  using Own = const IndexedTrack&;
  const auto group = [](Own own, const Overview& shown) {
    const uint32_t process = shown.index.TrackOf(own).process;
    return Format("{} {}", shown.process_labels[process],
                  shown.index.source->GetTables().Processes()[process].pid);
  };
  const auto name = [](Own own, const Overview& shown) {
    return shown.index.source->GetTables().TrackLabel(own.number);
  };
  const auto kind = [](Own own, const Overview& shown) {
    if (shown.index.TrackOf(own).kind >= TrackKind::kGpuCounter) return "counter";
    return shown.index.TrackOf(own).kind == TrackKind::kQueue ? "gpu" : "thread";
  };
  return {"Track",
          {{"id", &IndexedTrack::id},
           {"group", group},
           {"name", name},
           {"kind", kind, "gpu, thread or counter."},
           {"rows", [](Own own) { return std::max<size_t>(own.rows.size(), 1); }},
           {"events", &IndexedTrack::events},
           {"unit", [](Own own, const Overview& shown) { return shown.index.TrackOf(own).unit; }}}};
}

Shape<Overview> OverviewShape() {
  using Own = const Overview&;
  return {"Tracks",
          {{"duration_ns", [](Own own) { return own.index.DurationNs(); }},
           {"events", [](Own own) { return own.index.events; }},
           {"live", [](Own own) { return own.index.source->GetFacts().is_unfinished; }},
           {"revision", [](Own own) { return own.index.revision; }},
           {"notes", NotesOf},
           {"tracks", &Overview::tracks, "", TrackShape()}}};
}

struct PlacedSlice {
  const IndexedTrack* track;
  size_t row;
  Slice slice;
};

// The index keeps what drawing needs; the rest is in the timeline.
auto ArgumentsOf(const PlacedSlice& own, const IndexedTimeline& index) {
  const Slice& slice = own.slice;
  const timeline::Tables& tables = index.source->GetTables();
  const int64_t begin_ns = slice.begin_ns + index.source->GetFacts().span.begin_ns;
  Arguments arguments;
  index.source->ReadInOrder({begin_ns, begin_ns}, [&](std::span<const Event> events) {
    for (const Event& event : events) {
      if (!arguments.empty() || event.track != own.track->number || event.begin_ns != begin_ns ||
          event.duration_ns != slice.busy_ns || LaunchFlowOf(event) != slice.flow ||
          IndexedTimeline::LabelOf(tables, event) != slice.label) {
        continue;
      }
      AddOwnArguments(event, arguments);
      AddCommonArguments(tables, event, arguments);
    }
  });
  std::vector<std::pair<std::string_view, decltype(Argument::value)>> by_name;
  for (auto& [name, value] : arguments) by_name.emplace_back(name, std::move(value));
  return by_name;
}

// From GPU work to its launch, and from a launch to its work.
std::vector<PlacedSlice> LinksOf(const PlacedSlice& from, const IndexedTimeline& index) {
  const IndexedTrack& own = *from.track;
  const auto is_queue = [&](const IndexedTrack& track) {
    return index.TrackOf(track).kind == TrackKind::kQueue;
  };
  std::vector<PlacedSlice> links;
  for (const IndexedTrack& track : index.tracks) {
    if (from.slice.flow == 0 || index.TrackOf(track).process != index.TrackOf(own).process ||
        is_queue(track) == is_queue(own)) {
      continue;
    }
    for (size_t row = 0; row < track.rows.size(); ++row) {
      for (const Slice& other : track.rows[row].WithFlow(index.file, from.slice.flow)) {
        if (links.size() < kMostLinks) links.push_back({&track, row, other});
      }
    }
  }
  return links;
}

Shape<Slice> SliceShape() {
  const auto name = [](const Slice& own, const IndexedTimeline& index) {
    return ShownName(index, own.label);
  };
  const auto doubt = [](const Slice& own) {
    const Doubt why = IndexedTimeline::DoubtOf(own.label);
    return tables::If(why != Doubt::kNone, why);
  };
  return {"NamedSlice",
          {{"name", name},
           {"kind", [](const Slice& own) { return KindNameOf(own.label); }},
           {"start_ns", &Slice::begin_ns},
           {"duration_ns", &Slice::busy_ns},
           {"doubt", doubt, "Why its length is no measurement."}}};
}

// JSON has a list for each of their members.
template <typename Entry>
struct Columns {
  std::vector<Entry> entries;
};

template <typename Entry, typename Number = int64_t>
auto Column(auto member) {
  return [member](const Columns<Entry>& all) {
    std::vector<Number> column;
    column.reserve(all.entries.size());
    for (const Entry& one : all.entries) column.push_back(Number{std::invoke(member, one)});
    return column;
  };
}

struct TrackWindow {
  uint32_t id;
  std::vector<Columns<Slice>> rows;  // A slice's label is its place among the window's.
  std::optional<Columns<Reading>> counter;
};

struct Window : timeline::Window {
  double resolution_ns;  // Up to 2^63.
  std::vector<TrackWindow> tracks;
  std::vector<std::string_view> names, kinds;
  std::vector<Doubt> doubts;
  bool is_exact = true;
};

std::optional<Window> ReadWindow(const IndexedTimeline& index, TrackList tracks,
                                 const timeline::Window& span, int zoom, size_t room) {
  Window window{span, std::ldexp(1.0, std::max(zoom, 0))};
  const auto tally = [&](const auto& entries) {
    room -= std::min(room, entries.size());
    for (const auto& entry : entries) window.is_exact &= entry.count == 1;
  };
  std::unordered_map<uint64_t, size_t> places;
  const auto place_of = [&](uint64_t label) {
    const auto [entry, is_new] = places.try_emplace(label, places.size());
    if (is_new) {
      window.names.push_back(ShownName(index, label));
      window.kinds.push_back(KindNameOf(label));
      window.doubts.push_back(IndexedTimeline::DoubtOf(label));
    }
    return entry->second;
  };
  for (const IndexedTrack* track : tracks) {
    TrackWindow& own = window.tracks.emplace_back(TrackWindow{track->id});
    if (track->rows.empty()) {
      own.counter = Columns<Reading>{track->readings.Read(index.file, span, zoom, room)};
      tally(own.counter->entries);
    }
    for (const Row<Slice>& row : track->rows) {
      std::vector<Slice> slices = row.Read(index.file, span, zoom, room);
      if (!slices.empty() && slices[0].end_ns < span.begin_ns) slices.erase(slices.begin());
      tally(slices);
      for (Slice& slice : slices) slice.label = place_of(slice.label);
      own.rows.push_back({std::move(slices)});
    }
    if (room == 0) return std::nullopt;
  }
  if (std::ranges::count(window.doubts, Doubt::kNone) == std::ssize(places)) window.doubts.clear();
  return window;
}

Shape<Window> WindowShape() {
  const Shape<Columns<Slice>> slices{
      "Slices",
      {{"start", Column<Slice>(&Slice::begin_ns), "In order. The slices do not overlap."},
       {"duration", Column<Slice>([](const Slice& own) { return own.end_ns - own.begin_ns; })},
       {"name", Column<Slice, uint64_t>(&Slice::label), "A place in the names, kinds and doubts."},
       {"count", Column<Slice>(&Slice::count), "The events that it stands for."},
       {"busy", Column<Slice>(&Slice::busy_ns)}}};
  const Shape<Columns<Reading>> samples{"Samples",
                                        {{"time", Column<Reading>(&Reading::begin_ns)},
                                         {"min", Column<Reading, double>(&Reading::lowest)},
                                         {"max", Column<Reading, double>(&Reading::highest)},
                                         {"last", Column<Reading, double>(&Reading::last)}}};
  const Shape<TrackWindow> track{{"id", &TrackWindow::id},
                                 {"rows", tables::IfAny(&TrackWindow::rows), "", slices},
                                 {"counter", &TrackWindow::counter, "", samples}};
  return {"TimelineWindow",
          {{"start_ns", &Window::begin_ns},
           {"end_ns", &Window::end_ns},
           {"resolution_ns", tables::Always(&Window::resolution_ns)},
           {"tracks", &Window::tracks, "", track},
           {"names", &Window::names},
           {"kinds", &Window::kinds},
           {"doubts", tables::IfAny(&Window::doubts), "Absent if every length was measured."}}};
}

struct Snapshot {
  Overview overview;
  Window window;
};

}  // namespace

tables::Record SnapshotShape() {
  return Shape<Snapshot>{"Snapshot",
                         {{"overview", &Snapshot::overview, "", OverviewShape()},
                          {"window", &Snapshot::window, "", WindowShape()},
                          {&Snapshot::window, {{"exact", &Window::is_exact}}}}};
}

tables::Record EventShape() {
  const Shape<PlacedSlice> link{"Link",
                                {{"track", [](const PlacedSlice& own) { return own.track->id; }},
                                 {"row", &PlacedSlice::row},
                                 {&PlacedSlice::slice, SliceShape()}}};
  return Shape<PlacedSlice>{"EventDetails",
                            {{&PlacedSlice::slice, SliceShape()},
                             {"arguments", ArgumentsOf},
                             {"links", LinksOf, "", link}}};
}

std::string TracksJson(const IndexedTimeline& index, TrackList tracks) {
  return JsonOf(OverviewShape(), Overview{index, tracks});
}

std::optional<std::string> WindowJson(const IndexedTimeline& index, TrackList tracks,
                                      const timeline::Window& window, int zoom,
                                      size_t most_entries) {
  const std::optional<Window> read = ReadWindow(index, tracks, window, zoom, most_entries);
  return read ? std::optional(JsonOf(WindowShape(), *read)) : std::nullopt;
}

std::optional<std::string> SnapshotJson(const IndexedTimeline& index, TrackList tracks, int zoom,
                                        size_t most_entries) {
  auto read = ReadWindow(index, tracks, {0, index.DurationNs()}, zoom, most_entries);
  if (!read) return std::nullopt;
  return JsonOf(SnapshotShape(), Snapshot{{index, tracks}, std::move(*read)});
}

std::string EventJson(const IndexedTimeline& index, const IndexedTrack& track, size_t row,
                      int64_t time_ns) {
  if (row >= track.rows.size()) return "null";
  const std::vector<Slice> slices =
      track.rows[row].Read(index.file, {time_ns, time_ns}, Row<Slice>::kExact);
  if (slices.empty() || slices.back().end_ns < time_ns) return "null";
  return JsonOf(EventShape(), PlacedSlice{&track, row, slices.back()}, index);
}

}  // namespace ridge::index

#include "view/export/index/index_json.hpp"

#include <unordered_map>

#include "base/format.hpp"
#include "base/text.hpp"
#include "store/timeline/kind_names.hpp"
#include "view/export/trace/description.hpp"

namespace ridge::index {
namespace {

using timeline::Event;
using timeline::TrackKind;

constexpr size_t kMostLinks = 256;

std::string_view KindOf(const timeline::Track& track) {
  if (track.kind >= TrackKind::kGpuCounter) return "counter";
  return track.kind == TrackKind::kQueue ? "gpu" : "thread";
}

std::string_view KindNameOf(uint64_t label) {
  return timeline::NameOf(IndexedTimeline::KindOf(label));
}

std::string_view ShownName(const IndexedTimeline& index, uint64_t label) {
  const std::string& name = index.NameOf(label);
  return name.empty() ? KindNameOf(label) : name;
}

std::vector<std::string> NotesOf(const IndexedTimeline& index, size_t tracks_shown) {
  std::vector<std::string> notes;
  if (const uint64_t dropped = index.source->GetFacts().dropped) {
    notes.push_back(Format("{} could not be recorded.", Count(dropped, "event")));
  }
  if (index.beyond_rows > 0) {
    notes.push_back(Format("Not shown: {} more than {} rows down.",
                           Count(index.beyond_rows, "event"), IndexedTimeline::kMostRows));
  }
  if (tracks_shown < index.tracks.size()) {
    notes.push_back(Format("There is room for {} of {}; ridge serve shows all.", tracks_shown,
                           Count(index.tracks.size(), "track")));
  }
  return notes;
}

class WindowWriter {
 public:
  WindowWriter(const IndexedTimeline& index, const timeline::Window& window, int zoom,
               size_t most_entries, JsonWriter& json)
      : index_(index), window_(window), zoom_(zoom), most_entries_(most_entries), json_(json) {}

  void WriteTrack(const IndexedTrack& track) {
    json_.Member("id", track.id);
    if (track.rows.empty()) return json_.Key("counter").Object([&] { WriteReadings(track); });
    json_.Key("rows").Objects(track.rows, [&](const Row<Slice>& row) { WriteSlices(row); });
  }

  void WriteLabels() {
    json_.Key("names").Array(labels_, [&](uint64_t one) { json_.Value(ShownName(index_, one)); });
    json_.Key("kinds").Array(labels_, [&](uint64_t one) { json_.Value(KindNameOf(one)); });
    const auto is_measured = [](uint64_t one) { return IndexedTimeline::DoubtOf(one).empty(); };
    if (std::ranges::all_of(labels_, is_measured)) return;
    json_.Key("doubts").Array(labels_,
                              [&](uint64_t one) { json_.Value(IndexedTimeline::DoubtOf(one)); });
  }

  [[nodiscard]] size_t Room() const {
    return most_entries_ - std::min(contents_.entries, most_entries_);
  }
  [[nodiscard]] const WindowContents& Contents() const { return contents_; }

 private:
  void WriteSlices(const Row<Slice>& row) {
    std::vector<Slice> slices = row.Read(index_.file, window_, zoom_, Room());
    if (!slices.empty() && slices[0].end_ns < window_.begin_ns) slices.erase(slices.begin());
    Tally(slices);
    Column("start", slices, &Slice::begin_ns);
    Column("duration", slices, [](const Slice& slice) { return slice.end_ns - slice.begin_ns; });
    Column("name", slices, [&](const Slice& slice) { return NumberOf(slice.label); });
    Column("count", slices, &Slice::count);
    Column("busy", slices, &Slice::busy_ns);
  }

  void WriteReadings(const IndexedTrack& track) {
    const std::vector<Reading> readings = track.readings.Read(index_.file, window_, zoom_, Room());
    Tally(readings);
    Column("time", readings, &Reading::begin_ns);
    Column("min", readings, &Reading::lowest);
    Column("max", readings, &Reading::highest);
    Column("last", readings, &Reading::last);
  }

  void Column(std::string_view key, const auto& entries, auto field) {
    if (Room() == 0) return;
    json_.Key(key).Array(entries, [&](const auto& one) { json_.Value(std::invoke(field, one)); });
  }

  void Tally(const auto& entries) {
    contents_.entries += entries.size();
    for (const auto& entry : entries) contents_.is_exact &= entry.count == 1;
  }

  size_t NumberOf(uint64_t label) {
    const auto [entry, is_new] = numbers_.try_emplace(label, labels_.size());
    if (is_new) labels_.push_back(label);
    return entry->second;
  }

  const IndexedTimeline& index_;
  timeline::Window window_;
  int zoom_;
  size_t most_entries_;
  JsonWriter& json_;
  WindowContents contents_;
  std::vector<uint64_t> labels_;
  std::unordered_map<uint64_t, size_t> numbers_;
};

void WriteSlice(const IndexedTimeline& index, const Slice& slice, JsonWriter& json) {
  json.Member("name", ShownName(index, slice.label));
  json.Member("kind", KindNameOf(slice.label));
  json.Member("start_ns", slice.begin_ns);
  json.Member("duration_ns", slice.busy_ns);
  const std::string_view doubt = IndexedTimeline::DoubtOf(slice.label);
  if (!doubt.empty()) json.Member("doubt", doubt);
}

// The index keeps what drawing needs; the rest is in the timeline.
Arguments ArgumentsOf(const IndexedTimeline& index, const IndexedTrack& track, const Slice& slice) {
  const timeline::Tables& tables = index.source->GetTables();
  const int64_t begin_ns = slice.begin_ns + index.source->GetFacts().span.begin_ns;
  Arguments arguments;
  index.source->Read({begin_ns, begin_ns}, [&](std::span<const Event> events) {
    for (const Event& event : events) {
      if (!arguments.empty() || event.track != track.number || event.begin_ns != begin_ns ||
          event.duration_ns != slice.busy_ns || LaunchFlowOf(event) != slice.flow ||
          IndexedTimeline::LabelOf(tables, event) != slice.label) {
        continue;
      }
      AddOwnArguments(event, arguments);
      AddCommonArguments(tables, event, arguments);
    }
  });
  return arguments;
}

struct Link {
  uint32_t track;
  size_t row;
  Slice slice;
};

// From GPU work to its launch, and from a launch to its work.
std::vector<Link> LinksOf(const IndexedTimeline& index, const IndexedTrack& own,
                          const Slice& slice) {
  const std::vector<timeline::Track>& tracks = index.source->GetTables().Tracks();
  const auto is_queue = [&](const IndexedTrack& track) {
    return tracks[track.number].kind == TrackKind::kQueue;
  };
  std::vector<Link> links;
  for (const IndexedTrack& track : index.tracks) {
    if (slice.flow == 0 || tracks[track.number].process != tracks[own.number].process ||
        is_queue(track) == is_queue(own)) {
      continue;
    }
    for (size_t row = 0; row < track.rows.size(); ++row) {
      for (const Slice& other : track.rows[row].WithFlow(index.file, slice.flow)) {
        if (links.size() < kMostLinks) links.push_back({track.id, row, other});
      }
    }
  }
  return links;
}

}  // namespace

void WriteTracks(const IndexedTimeline& index, TrackList tracks, uint64_t revision,
                 JsonWriter& json) {
  const timeline::Tables& tables = index.source->GetTables();
  const timeline::Facts& facts = index.source->GetFacts();
  const std::vector<std::string> processes = ProcessLabels(tables);
  json.Object([&] {
    json.Member("duration_ns", facts.span.end_ns - facts.span.begin_ns);
    json.Member("events", index.events);
    json.Member("live", facts.is_unfinished);
    json.Member("revision", revision);
    json.Key("notes").Array(NotesOf(index, tracks.size()), [&](auto& note) { json.Value(note); });
    json.Key("tracks").Objects(tracks, [&](const IndexedTrack* indexed) {
      const timeline::Track& track = tables.Tracks()[indexed->number];
      json.Member("id", indexed->id);
      json.Member("group",
                  Format("{} {}", processes[track.process], tables.Processes()[track.process].pid));
      json.Member("name", tables.TrackLabel(indexed->number));
      json.Member("kind", KindOf(track));
      json.Member("rows", std::max<size_t>(indexed->rows.size(), 1));
      json.Member("events", indexed->events);
      json.Member("unit", track.unit);
    });
  });
}

WindowContents WriteWindow(const IndexedTimeline& index, TrackList tracks,
                           const timeline::Window& window, int zoom, size_t most_entries,
                           JsonWriter& json) {
  WindowWriter writer(index, window, zoom, most_entries, json);
  json.Object([&] {
    json.Member("start_ns", window.begin_ns);
    json.Member("end_ns", window.end_ns);
    json.Member("resolution_ns", uint64_t{1} << std::max(zoom, 0));
    json.Key("tracks").Array(tracks, [&](const IndexedTrack* track) {
      if (writer.Room() > 0) json.Object([&] { writer.WriteTrack(*track); });
    });
    writer.WriteLabels();
  });
  return writer.Contents();
}

bool WriteEvent(const IndexedTimeline& index, const IndexedTrack& track, size_t row,
                int64_t time_ns, JsonWriter& json) {
  if (row >= track.rows.size()) return false;
  const std::vector<Slice> slices =
      track.rows[row].Read(index.file, {time_ns, time_ns}, Row<Slice>::kExact);
  if (slices.empty() || slices.back().end_ns < time_ns) return false;
  const Slice& slice = slices.back();
  json.Object([&] {
    WriteSlice(index, slice, json);
    json.Key("arguments").Object([&] {
      for (const Argument& argument : ArgumentsOf(index, track, slice)) {
        std::visit([&](const auto& value) { json.Member(argument.name, value); }, argument.value);
      }
    });
    json.Key("links").Objects(LinksOf(index, track, slice), [&](const Link& link) {
      json.Member("track", link.track);
      json.Member("row", link.row);
      WriteSlice(index, link.slice, json);
    });
  });
  return true;
}

}  // namespace ridge::index

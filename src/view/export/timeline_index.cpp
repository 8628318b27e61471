#include "view/export/timeline_index.hpp"

#include <chrono>
#include <mutex>
#include <optional>

#include "base/error.hpp"
#include "view/export/index/index_json.hpp"

namespace ridge {
namespace {

using Clock = std::chrono::steady_clock;
using index::IndexedTimeline;
using index::IndexedTrack;

constexpr size_t kMostEntries = 2'000'000;
constexpr size_t kFewestBytesPerEntry = 8;

struct Revision {
  std::shared_ptr<const IndexedTimeline> index;
  uint64_t number = 0;
};

auto ExtentOf(const timeline::Timeline& trace) {
  const timeline::Facts& facts = trace.GetFacts();
  return std::tuple(facts.span.begin_ns, facts.span.end_ns, facts.dropped, facts.is_unfinished,
                    trace.GetTables().Names().size(), trace.GetTables().Tracks().size());
}

std::vector<const IndexedTrack*> TracksOf(const IndexedTimeline& index,
                                          std::vector<uint32_t> ids = {}) {
  std::ranges::sort(ids);
  std::vector<const IndexedTrack*> tracks;
  for (const IndexedTrack& track : index.tracks) {
    if (ids.empty() || std::ranges::binary_search(ids, track.id)) tracks.push_back(&track);
  }
  return tracks;
}

std::optional<std::string> SnapshotIfItFits(const Revision& revision, index::TrackList tracks,
                                            int zoom, size_t max_bytes) {
  const timeline::Window& span = revision.index->source->GetFacts().span;
  const size_t most_entries = max_bytes / kFewestBytesPerEntry;
  index::WindowContents contents;
  JsonWriter json;
  json.Object([&] {
    WriteTracks(*revision.index, tracks, revision.number, json.Key("overview"));
    contents = WriteWindow(*revision.index, tracks, {0, span.end_ns - span.begin_ns}, zoom,
                           most_entries, json.Key("window"));
    json.Member("exact", contents.is_exact);
  });
  std::string text = json.Take();
  if (contents.entries >= most_entries || text.size() > max_bytes) return std::nullopt;
  return text;
}

}  // namespace

struct TimelineIndex::State {
  Revision Current() {
    const std::scoped_lock lock(current_mutex);
    return current;
  }

  // Events of a running trace come late and out of order, so it is indexed anew each time.
  void Update() {
    const Clock::time_point start = Clock::now();
    Revision revision = Current();
    std::shared_ptr<const timeline::Timeline> trace = open();
    if (!trace) throw Error("the trace is no longer there");
    if (!revision.index || ExtentOf(*trace) != ExtentOf(*revision.index->source)) {
      revision = {std::make_shared<IndexedTimeline>(std::move(trace), ids), revision.number + 1};
      const std::scoped_lock lock(current_mutex);
      std::swap(current, revision);
    }
    next_update = Clock::now() + 3 * (Clock::now() - start);
  }

  std::mutex update_mutex;  // Guards the next three.
  Opener open;
  index::TrackIds ids;
  Clock::time_point next_update;

  std::mutex current_mutex;
  Revision current;
};

TimelineIndex::TimelineIndex(Opener open) : state_(std::make_unique<State>()) {
  state_->open = std::move(open);
  state_->Update();
}

TimelineIndex::~TimelineIndex() = default;

void TimelineIndex::Refresh() {
  if (!state_->Current().index->source->GetFacts().is_unfinished) return;
  const std::unique_lock lock(state_->update_mutex, std::try_to_lock);
  if (lock && Clock::now() >= state_->next_update) state_->Update();
}

std::string TimelineIndex::Tracks() const {
  const Revision revision = state_->Current();
  JsonWriter json;
  WriteTracks(*revision.index, TracksOf(*revision.index), revision.number, json);
  return json.Take();
}

std::string TimelineIndex::Window(const WindowQuery& query) const {
  if (query.end_ns < query.start_ns) throw UsageError("the window ends before it starts");
  if (query.pixels < 1 || query.pixels > kMostPixels) {
    throw UsageError("a window is 1 to {} pixels wide, not {}", kMostPixels, query.pixels);
  }
  // A cell is the power of two that is nearest to a pixel, so that panning moves no merge.
  const uint64_t pixel_ns = (static_cast<uint64_t>(query.end_ns) - query.start_ns) / query.pixels;
  const int zoom = std::min(static_cast<int>(std::bit_width(pixel_ns / 2 + pixel_ns / 4)), 63);
  const Revision revision = state_->Current();
  JsonWriter json;
  if (WriteWindow(*revision.index, TracksOf(*revision.index, query.tracks),
                  {query.start_ns, query.end_ns}, zoom, kMostEntries, json)
          .entries >= kMostEntries) {
    throw UsageError("that window has over {} entries; ask for fewer tracks", kMostEntries);
  }
  return json.Take();
}

std::string TimelineIndex::Event(uint32_t track, size_t row, int64_t time_ns) const {
  const Revision revision = state_->Current();
  const std::vector<const IndexedTrack*> tracks = TracksOf(*revision.index, {track});
  JsonWriter json;
  if (tracks.empty() || !WriteEvent(*revision.index, *tracks[0], row, time_ns, json)) return "null";
  return json.Take();
}

std::string TimelineIndex::Snapshot(size_t max_bytes) const {
  const Revision revision = state_->Current();
  const timeline::Window& span = revision.index->source->GetFacts().span;
  int fitting = static_cast<int>(std::bit_width(uint64_t(span.end_ns - span.begin_ns)));
  std::vector<const IndexedTrack*> tracks = TracksOf(*revision.index);
  std::optional<std::string> best;
  while (!(best = SnapshotIfItFits(revision, tracks, fitting, max_bytes))) {
    if (tracks.empty()) throw Error("no timeline fits in {} bytes", max_bytes);
    tracks.resize(tracks.size() / 2);
  }
  for (int too_fine = index::Row<index::Slice>::kExact - 1; fitting - too_fine > 1;) {
    const int zoom = too_fine + (fitting - too_fine) / 2;
    std::optional<std::string> finer = SnapshotIfItFits(revision, tracks, zoom, max_bytes);
    (finer ? fitting : too_fine) = zoom;
    if (finer) best = std::move(finer);
  }
  return std::move(*best);
}

}  // namespace ridge

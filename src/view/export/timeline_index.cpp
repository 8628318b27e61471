#include "view/export/timeline_index.hpp"

#include <optional>

#include "base/error.hpp"
#include "view/export/index/index_json.hpp"

namespace ridge {
namespace {

using index::IndexedTimeline;
using index::IndexedTrack;

constexpr size_t kMostEntries = 2'000'000;
constexpr size_t kFewestBytesPerEntry = 8;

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

}  // namespace

std::shared_ptr<const IndexedTimeline> TimelineIndex::Current() const {
  const std::scoped_lock lock(current_mutex_);
  return current_;
}

// Events of a running trace come late and out of order, so it is indexed anew each time.
void TimelineIndex::Update() {
  const Clock::time_point start = Clock::now();
  const auto previous = Current();
  std::shared_ptr<const timeline::Timeline> trace = open_();
  if (!trace) throw Error("the trace is no longer there");
  if (!previous || ExtentOf(*trace) != ExtentOf(*previous->source)) {
    auto fresh = std::make_shared<IndexedTimeline>(std::move(trace), ids_);
    if (previous) fresh->revision = previous->revision + 1;
    const std::scoped_lock lock(current_mutex_);
    current_ = std::move(fresh);
  }
  next_update_ = Clock::now() + 3 * (Clock::now() - start);
}

void TimelineIndex::Refresh() {
  if (!Current()->source->GetFacts().is_unfinished) return;
  const std::unique_lock lock(update_mutex_, std::try_to_lock);
  if (lock && Clock::now() >= next_update_) Update();
}

std::string TimelineIndex::Tracks() const {
  const auto current = Current();
  return TracksJson(*current, TracksOf(*current));
}

std::string TimelineIndex::Window(const WindowQuery& query) const {
  if (query.end_ns < query.start_ns) throw UsageError("the window ends before it starts");
  if (query.pixels < 1 || query.pixels > kMostPixels) {
    throw UsageError("a window is 1 to {} pixels wide, not {}", kMostPixels, query.pixels);
  }
  // A cell is the power of two that is nearest to a pixel, so that panning moves no merge.
  const uint64_t pixel_ns = (static_cast<uint64_t>(query.end_ns) - query.start_ns) / query.pixels;
  const int zoom = std::min(static_cast<int>(std::bit_width(pixel_ns / 2 + pixel_ns / 4)), 63);
  const auto current = Current();
  std::optional<std::string> json = WindowJson(*current, TracksOf(*current, query.tracks),
                                               {query.start_ns, query.end_ns}, zoom, kMostEntries);
  if (json) return std::move(*json);
  throw UsageError("that window has over {} entries; ask for fewer tracks", kMostEntries);
}

std::string TimelineIndex::Event(uint32_t track, size_t row, int64_t time_ns) const {
  const auto current = Current();
  const std::vector<const IndexedTrack*> tracks = TracksOf(*current, {track});
  return tracks.empty() ? "null" : EventJson(*current, *tracks[0], row, time_ns);
}

std::string TimelineIndex::Snapshot(size_t max_bytes) const {
  const auto current = Current();
  std::vector<const IndexedTrack*> tracks = TracksOf(*current);
  const auto if_it_fits = [&](int zoom) {
    auto json = SnapshotJson(*current, tracks, zoom, max_bytes / kFewestBytesPerEntry);
    if (json && json->size() > max_bytes) json.reset();
    return json;
  };
  int fitting = static_cast<int>(std::bit_width(uint64_t(current->DurationNs())));
  std::optional<std::string> best;
  while (!(best = if_it_fits(fitting))) {
    if (tracks.empty()) throw Error("no timeline fits in {} bytes", max_bytes);
    tracks.resize(tracks.size() / 2);
  }
  for (int too_fine = index::Row<index::Slice>::kExact - 1; fitting - too_fine > 1;) {
    const int zoom = too_fine + (fitting - too_fine) / 2;
    std::optional<std::string> finer = if_it_fits(zoom);
    (finer ? fitting : too_fine) = zoom;
    if (finer) best = std::move(finer);
  }
  return std::move(*best);
}

}  // namespace ridge

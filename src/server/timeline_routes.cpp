#include <map>

#include "import/import.hpp"
#include "server/routes.hpp"
#include "store/timeline/dispatch_timeline.hpp"
#include "view/export/timeline_index.hpp"

namespace ridge {
namespace {

constexpr double kIndexesKept = 4;

class Timelines {
 public:
  explicit Timelines(Library& library) : library_(library) {}

  std::shared_ptr<TimelineIndex> Of(const Query& query) {
    const std::string id = query.Required("workload");
    const WorkloadFiles files = library_.Source().Locate(id);
    return indexes_.Get(id, IndexedRevision(id, files), [&] {
      return std::make_shared<TimelineIndex>([this, id, files] { return Open(id, files); });
    });
  }

 private:
  // The files of a running trace change all the time, and its index follows them by itself.
  std::string IndexedRevision(const std::string& id, const WorkloadFiles& files) {
    const std::scoped_lock lock(mutex_);
    const auto running = running_.find(id);
    return running == running_.end() ? files.revision : running->second;
  }

  std::shared_ptr<const timeline::Timeline> Open(const std::string& id,
                                                 const WorkloadFiles& files) {
    std::shared_ptr<const timeline::Timeline> opened =
        OpenTimeline(files.path, library_.Settings().privacy);
    if (!opened) opened = timeline::TimelineOf(library_.Open(id));
    const std::scoped_lock lock(mutex_);
    running_.erase(id);
    if (opened->GetFacts().is_unfinished) running_[id] = files.revision;
    return opened;
  }

  Library& library_;
  Cache<TimelineIndex> indexes_{[](const TimelineIndex&) { return 1 / kIndexesKept; }};
  std::mutex mutex_;
  std::map<std::string, std::string> running_;  // The revision at which each was first indexed.
};

int64_t RequiredInteger(const Query& query, std::string_view name, int64_t highest) {
  std::ignore = query.Required(name);
  return query.Integer(name, 0, highest).value();
}

WindowQuery ParseWindow(const Query& query) {
  constexpr int64_t kLatestNs = int64_t{1} << 60;
  const std::vector<int64_t> tracks = query.Integers("tracks", 0, INT32_MAX);
  WindowQuery window{{tracks.begin(), tracks.end()},
                     RequiredInteger(query, "start_ns", kLatestNs),
                     RequiredInteger(query, "end_ns", kLatestNs)};
  window.pixels = static_cast<int>(
      query.Integer("pixels", 1, TimelineIndex::kMostPixels).value_or(window.pixels));
  return window;
}

}  // namespace

void AddTimelineRoutes(Router& router, Library& library) {
  const auto timelines = std::make_shared<Timelines>(library);
  router.Add("/api/timeline/tracks", {"workload"}, [timelines](const Query& query) {
    const std::shared_ptr<TimelineIndex> index = timelines->Of(query);
    index->Refresh();
    return Response{index->Tracks()};
  });
  router.Add("/api/timeline/window", {"workload", "tracks", "start_ns", "end_ns", "pixels"},
             [timelines](const Query& query) {
               const WindowQuery window = ParseWindow(query);
               return Response{timelines->Of(query)->Window(window)};
             });
  router.Add("/api/timeline/event", {"workload", "track", "row", "time_ns"},
             [timelines](const Query& query) {
               const auto track = static_cast<uint32_t>(RequiredInteger(query, "track", INT32_MAX));
               const auto row = static_cast<size_t>(RequiredInteger(query, "row", INT32_MAX));
               const int64_t time_ns = RequiredInteger(query, "time_ns", INT64_MAX / 2);
               return Response{timelines->Of(query)->Event(track, row, time_ns)};
             });
}

}  // namespace ridge

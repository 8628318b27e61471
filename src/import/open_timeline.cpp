#include "import/open_timeline.hpp"

#include "import/discovery.hpp"
#include "import/ranks.hpp"
#include "store/native/trace_reader.hpp"

namespace ridge {
namespace fs = std::filesystem;

std::shared_ptr<const timeline::Timeline> OpenTimeline(const fs::path& path, Privacy privacy) {
  return OpenTimeline(FindRecordings(path), privacy);
}

std::shared_ptr<const timeline::Timeline> OpenTimeline(const std::vector<Recording>& recordings,
                                                       Privacy privacy) {
  std::vector<int32_t> ranks;
  if (recordings.size() > 1 && (ranks = RanksOf(recordings)).empty()) return nullptr;
  std::vector<fs::path> traces;
  for (const Recording& recording : recordings) {
    if (!native::IsTrace(recording.path)) return ReadOtherTraces(recordings, ranks, privacy);
    traces.push_back(recording.path);
  }
  return native::OpenTrace(traces, privacy);
}

bool IsOnlyATrace(const Recording& recording) {
  return !recording.read || native::IsTrace(recording.path);
}

}  // namespace ridge

#include "import/open_timeline.hpp"

#include "import/discovery.hpp"
#include "import/native/trace_reader.hpp"
#include "import/ranks.hpp"

namespace ridge {
namespace fs = std::filesystem;

std::shared_ptr<const timeline::Timeline> OpenTimeline(const fs::path& path) {
  std::error_code error;
  if (!fs::is_directory(path, error)) return nullptr;
  const std::vector<Recording> recordings = FindRecordings(path);
  std::vector<fs::path> traces;
  for (const Recording& recording : recordings) {
    if (!native::IsTrace(recording.path)) return nullptr;
    traces.push_back(recording.path);
  }
  if (traces.size() > 1 && RanksOf(recordings).empty()) return nullptr;
  return native::OpenTrace(traces);
}

}  // namespace ridge

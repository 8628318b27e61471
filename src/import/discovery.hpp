#pragma once

#include <filesystem>
#include <vector>

#include "base/error.hpp"
#include "import/recording.hpp"

namespace ridge {

// A folder was searched, and holds no recording.
class NoRecordingError : public Error {
 public:
  using Error::Error;
};

// The recordings at or below `path`, in natural order. Throws Error if there is none.
std::vector<Recording> FindRecordings(const std::filesystem::path& path);

// Nothing unless it is a Perfetto or Chrome trace.
std::optional<Recording> ViewerFileRecording(const std::filesystem::path& path);

}  // namespace ridge

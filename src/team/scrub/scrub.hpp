#pragma once

#include <filesystem>
#include <string>
#include <vector>

#include "base/privacy.hpp"

namespace ridge::team {

// Takes command lines and host names out of the files of one recording, by the lists of
// store/workload/harmless.hpp. An environment is taken out even where those are wanted.
class Scrubber {
 public:
  explicit Scrubber(Privacy privacy) : privacy_(privacy) {}

  // Notes the hosts and commands that the file records, so that they are known in free text too.
  void Learn(const std::filesystem::path& file);

  // If `file` holds anything private, this writes it to `copy` without that and returns true.
  // `is_recording` says that -p takes the file, which then may be a table under any name.
  // Throws Error for a recording that may hold what has to go, and cannot be written without it.
  [[nodiscard]] bool Copy(const std::filesystem::path& file, const std::filesystem::path& copy,
                          bool is_recording) const;

 private:
  Privacy privacy_;
  std::vector<std::string> hosts_;
  std::vector<std::string> commands_;
};

}  // namespace ridge::team

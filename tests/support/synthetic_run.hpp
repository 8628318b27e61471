#pragma once

#include <cstdint>
#include <filesystem>
#include <string>
#include <vector>

namespace ridge::test {

// An invented run, as a list of launches that can be written in several tools' formats.
struct SyntheticRun {
  enum class Kind : uint8_t { kProfile, kTorchTrace, kRocprofCsv };

  struct Launch {
    std::string kernel;
    double us = 0;
    int workgroups = 100;
    uint64_t arguments = 0;  // Only a profile has them.
    double idle_us = 0;      // Before it.
  };

  std::vector<Launch> launches;
  int ranks = 1;  // Of a profile. Each makes all the launches.

  SyntheticRun& Loop(int turns, const std::vector<Launch>& body);
  // Moves each time by up to `share` either way.
  SyntheticRun& Jitter(double share, uint32_t seed);

  // Makes the folder, and returns what -p takes.
  [[nodiscard]] std::string Write(Kind kind, const std::filesystem::path& folder) const;
};

}  // namespace ridge::test

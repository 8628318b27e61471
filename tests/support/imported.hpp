#pragma once

#include <filesystem>
#include <string>
#include <string_view>
#include <vector>

#include "store/workload/workload.hpp"
#include "support/paths.hpp"

// Looking at what the importers made, and editing what they read.
namespace ridge::test {

// Stands for kUnknown in the lists below, so that they can be compared.
inline constexpr double kNone = -1;

// One entry for each dispatch.
std::vector<double> Durations(const Workload& workload);
std::vector<double> Values(const Workload& workload, std::string_view counter);
std::vector<int64_t> Ids(const Workload& workload);
std::vector<std::string> ShortNames(const Workload& workload);

// The messages of the notes with that code, or of all, one per line.
std::string Notes(const Workload& workload, std::string_view code = {});

// A copy of a folder below tests/fixtures.
class Sample : public TempFolder {
 public:
  explicit Sample(std::string_view fixture);

  [[nodiscard]] std::string Read(std::string_view file) const;
  // Replaces the first occurrence, which must exist.
  void Replace(std::string_view file, std::string_view from, std::string_view to) const;
  void CutOff(std::string_view file, size_t bytes) const;
  void Remove(std::string_view file) const;
};

}  // namespace ridge::test

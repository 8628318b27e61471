#pragma once

#include <cstdint>
#include <filesystem>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "collect/job/destination.hpp"

// The options that `profile` and `trace` share. Every function may throw UsageError.
namespace ridge {

// "2", "0.5", "2s", "500ms" or "20us"; nothing for an empty text.
std::optional<double> Seconds(std::string_view option, std::string_view text);

// Of GPUs or ranks.
std::vector<int32_t> Ids(std::string_view option, const std::vector<std::string>& tokens);

void CheckWorkloadName(const std::string& name);

// Where a launcher writes.
struct Place {
  std::filesystem::path folder;
  std::string name;
  JobRank rank;  // Among the launchers that share the folder.
  bool has_made_up_name = false;
};

// `name` and `pattern` are -n and --output-directory, and may be empty.
Place ChoosePlace(const std::string& name, const std::string& pattern,
                  const std::filesystem::path& program, const std::string& gpu_model,
                  collect::Destination::IfPresent if_present);

}  // namespace ridge

#pragma once

#include <filesystem>
#include <string>
#include <string_view>
#include <vector>

// The hidden files and folders that a process keeps beside an output while it writes it.
namespace ridge {

inline constexpr std::string_view kDraftRole = "new";
inline constexpr std::string_view kClaimRole = "lock";

// Its name is `.TARGET.ROLE-MARK`. A role has no dot or dash, and the mark is the process's.
struct Sidecar {
  std::filesystem::path path;
  std::string role;
  std::string mark;
  bool is_for_target = false;  // Otherwise it is for another output in the same folder.
};

// Absolute, and without a slash at the end.
std::filesystem::path PlaceOf(const std::filesystem::path& target);

// The path for one of this process's.
std::filesystem::path SidecarPath(const std::filesystem::path& place, std::string_view role);
// All that are in the folder of `place`.
std::vector<Sidecar> SidecarsAround(const std::filesystem::path& place);

// For one whose process has ended. An earlier output that it had set aside goes back to `place`.
void ClearSidecar(const Sidecar& sidecar, const std::filesystem::path& place);
// Clears those around `place` whose process ran on this machine and has ended.
void ClearEndedSidecars(const std::filesystem::path& place);

// Replaces the file or folder at `place`, if any. If this throws, both are where they were.
void MoveIntoPlace(const std::filesystem::path& fresh, const std::filesystem::path& place);

}  // namespace ridge

#include "base/sidecar.hpp"

#include <optional>

#include "base/blocked_signals.hpp"
#include "base/format.hpp"
#include "base/process_mark.hpp"
#include "base/text.hpp"
#include "base/transient_path.hpp"

namespace ridge {
namespace fs = std::filesystem;
namespace {

constexpr std::string_view kSetAsideRole = "old";

// Leaves room for a role and a mark in a name of 255 bytes.
std::string StemOf(const fs::path& place) {
  constexpr size_t kLongest = 160;
  const std::string name = place.filename();
  return name.size() > kLongest ? Format(".{:x}", std::hash<std::string>()(name)) : "." + name;
}

// Earlier releases marked their drafts with a bare process id.
bool IsWellFormed(const Sidecar& sidecar) {
  const auto& [path, role, mark, is_for_target] = sidecar;
  if (role == kDraftRole && ParseInteger(mark)) return true;
  return (role == kDraftRole || role == kSetAsideRole || role.starts_with(kClaimRole)) &&
         Split(mark, '_').size() == 3 &&
         mark.find_first_not_of("0123456789abcdef_") == std::string::npos;
}

bool Exists(const fs::path& path) {
  std::error_code unknown;
  return fs::exists(fs::symlink_status(path, unknown));
}

}  // namespace

fs::path PlaceOf(const fs::path& target) {
  const fs::path place = fs::absolute(target).lexically_normal();
  return place.has_filename() ? place : place.parent_path();
}

fs::path SidecarPath(const fs::path& place, std::string_view role) {
  return place.parent_path() / Format("{}.{}-{}", StemOf(place), role, OwnMark());
}

std::vector<Sidecar> SidecarsAround(const fs::path& place) {
  const std::string stem = StemOf(place);
  std::vector<Sidecar> sidecars;
  std::error_code error;
  for (fs::directory_iterator entry(place.parent_path(), error), end; !error && entry != end;
       entry.increment(error)) {
    const std::string name = entry->path().filename();
    const size_t dot = name.rfind('.');
    const size_t dash = name.find('-', dot);
    if (!name.starts_with('.') || dash == std::string::npos) continue;
    Sidecar sidecar{entry->path(), name.substr(dot + 1, dash - dot - 1), name.substr(dash + 1),
                    name.substr(0, dot) == stem};
    if (IsWellFormed(sidecar)) sidecars.push_back(std::move(sidecar));
  }
  return sidecars;
}

void ClearSidecar(const Sidecar& sidecar, const fs::path& place) {
  std::error_code not_ours;
  if (sidecar.role == kSetAsideRole) {
    if (!sidecar.is_for_target) return;  // It may be all that is left of that output.
    if (!Exists(place)) return fs::rename(sidecar.path, place, not_ours);
  }
  fs::remove_all(sidecar.path, not_ours);
}

void ClearEndedSidecars(const fs::path& place) {
  for (const Sidecar& sidecar : SidecarsAround(place)) {
    if (LifeOf(sidecar.mark) == Life::kEnded) ClearSidecar(sidecar, place);
  }
}

void MoveIntoPlace(const fs::path& fresh, const fs::path& place) {
  if (!fs::is_directory(fs::symlink_status(place))) return fs::rename(fresh, place);
  // No call that cluster file systems have replaces a folder in one step.
  const fs::path old = SidecarPath(place, kSetAsideRole);
  std::optional<TransientPath> replaced;
  const BlockedSignals blocked;
  fs::rename(place, old);
  try {
    fs::rename(fresh, place);
  } catch (const fs::filesystem_error&) {
    fs::rename(old, place);
    throw;
  }
  replaced.emplace(old);
}

}  // namespace ridge

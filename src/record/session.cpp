#include "record/session.hpp"

#include <algorithm>
#include <cerrno>
#include <chrono>
#include <cstring>

#include <fcntl.h>
#include <sys/file.h>
#include <sys/mman.h>
#include <unistd.h>

#include "base/error.hpp"
#include "base/file.hpp"
#include "record/codec.hpp"

namespace ridge::record {
namespace {

constexpr std::string_view kSettingsFile = "settings";
constexpr std::string_view kStatusFile = "status";

std::shared_ptr<LiveStatus> Map(const std::filesystem::path& folder, bool locks) {
  const std::filesystem::path path = folder / kStatusFile;
  const int descriptor = open(path.c_str(), O_RDWR | O_CLOEXEC);
  if (descriptor < 0) throw Error("cannot open {}: {}", path.string(), std::strerror(errno));
  if (locks) flock(descriptor, LOCK_EX);
  const bool fits = lseek(descriptor, 0, SEEK_END) == sizeof(LiveStatus);
  void* page = mmap(nullptr, sizeof(LiveStatus), PROT_READ | PROT_WRITE, MAP_SHARED, descriptor, 0);
  if (!locks || page == MAP_FAILED) close(descriptor);
  if (page == MAP_FAILED) throw Error("cannot map {}", path.string());
  std::shared_ptr<LiveStatus> status(static_cast<LiveStatus*>(page), [=](LiveStatus* mapped) {
    munmap(mapped, sizeof *mapped);
    if (locks) close(descriptor);
  });
  if (!fits) throw Error("{} belongs to another version of Ridge", path.string());
  return status;
}

}  // namespace

void SharedText::Set(std::string_view text) {
  characters_[text.copy(characters_.data(), characters_.size() - 1)] = '\0';
}

std::string SharedText::Get() const {
  return {characters_.data(), strnlen(characters_.data(), characters_.size())};
}

void LiveStatus::ReportProblem(std::string_view message) {
  if (problem_writers++ != 0) return;
  problem.Set(message);
  has_problem = true;
}

int64_t SteadyNanoseconds() {
  return std::chrono::nanoseconds(std::chrono::steady_clock::now().time_since_epoch()).count();
}

int64_t SteadyTo1970() {
  const std::chrono::nanoseconds now = std::chrono::system_clock::now().time_since_epoch();
  return now.count() - SteadyNanoseconds();
}

std::shared_ptr<LiveStatus> CreateSession(const std::filesystem::path& folder,
                                          const Settings& settings) {
  WriteFile(folder / kSettingsFile, Encode(settings));
  // Written out, since a hole that a full disk cannot fill would crash whoever touches it.
  WriteFile(folder / kStatusFile, std::string(sizeof(LiveStatus), '\0'));
  return Map(folder, true);
}

Settings ReadSettings(const std::filesystem::path& folder) {
  return Decode<Settings>(ReadSmallFile(folder / kSettingsFile));
}

std::shared_ptr<LiveStatus> MapLiveStatus(const std::filesystem::path& folder) {
  return Map(folder, false);
}

bool HasLauncher(const std::filesystem::path& folder) {
  const int descriptor = open((folder / kStatusFile).c_str(), O_RDONLY | O_CLOEXEC);
  if (descriptor < 0) return errno != ENOENT;
  const bool is_locked = flock(descriptor, LOCK_SH | LOCK_NB) != 0;
  close(descriptor);
  return is_locked;
}

}  // namespace ridge::record

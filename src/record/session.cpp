#include "record/session.hpp"

#include <algorithm>
#include <cerrno>
#include <chrono>
#include <cstring>

#include <fcntl.h>
#include <sys/mman.h>
#include <unistd.h>

#include "base/error.hpp"
#include "base/file.hpp"
#include "record/codec.hpp"

namespace ridge::record {
namespace {

constexpr std::string_view kSettingsFile = "settings";
constexpr std::string_view kStatusFile = "status";

}  // namespace

void SharedText::Set(std::string_view text) {
  characters_[text.copy(characters_.data(), characters_.size() - 1)] = '\0';
}

std::string SharedText::Get() const {
  return {characters_.data(), strnlen(characters_.data(), characters_.size())};
}

void LiveStatus::SetGate(Gate value) {
  gate = value;
  ++gate_changes;
}

void LiveStatus::ReportProblem(std::string_view message) {
  if (problem_writers++ != 0) return;
  problem.Set(message);
  has_problem = true;
}

int64_t SteadyNanoseconds() {
  return std::chrono::nanoseconds(std::chrono::steady_clock::now().time_since_epoch()).count();
}

void CreateSession(const std::filesystem::path& folder, const Settings& settings) {
  WriteFile(folder / kSettingsFile, Encode(settings));
  // Written out, since a hole that a full disk cannot fill would crash whoever touches it.
  WriteFile(folder / kStatusFile, std::string(sizeof(LiveStatus), '\0'));
}

Settings ReadSettings(const std::filesystem::path& folder) {
  return Decode<Settings>(ReadSmallFile(folder / kSettingsFile));
}

std::shared_ptr<LiveStatus> MapLiveStatus(const std::filesystem::path& folder) {
  const std::filesystem::path path = folder / kStatusFile;
  const int descriptor = open(path.c_str(), O_RDWR | O_CLOEXEC);
  if (descriptor < 0) throw Error("cannot open {}: {}", path.string(), std::strerror(errno));
  const bool fits = lseek(descriptor, 0, SEEK_END) == sizeof(LiveStatus);
  void* page = mmap(nullptr, sizeof(LiveStatus), PROT_READ | PROT_WRITE, MAP_SHARED, descriptor, 0);
  close(descriptor);
  if (page == MAP_FAILED) throw Error("cannot map {}", path.string());
  std::shared_ptr<LiveStatus> status(static_cast<LiveStatus*>(page),
                                     [](LiveStatus* mapped) { munmap(mapped, sizeof *mapped); });
  if (!fits) throw Error("{} belongs to another version of Ridge", path.string());
  return status;
}

}  // namespace ridge::record

#include "collect/host/host_memory.hpp"

#include <algorithm>
#include <filesystem>
#include <fstream>
#include <utility>

#include <unistd.h>

#include "base/format.hpp"
#include "base/text.hpp"

namespace ridge::collect {
namespace {

std::string FirstLine(int32_t pid, std::string_view file) {
  std::string line;
  std::getline(std::ifstream(Format("/proc/{}/{}", pid, file)), line);
  return line;
}

// 0 if there is no such field.
int64_t Field(std::string_view line, size_t index) {
  const std::vector<std::string_view> fields = Split(line, ' ');
  return index < fields.size() ? ParseInteger(fields[index]).value_or(0) : 0;
}

// The line reads "PID (NAME) STATE PARENT", and a name may hold anything.
int32_t ParentOf(int32_t pid) {
  const std::string line = FirstLine(pid, "stat");
  return static_cast<int32_t>(Field(std::string_view(line).substr(line.rfind(')') + 1), 2));
}

}  // namespace

void HostMemory::FindChildren() {
  std::set<int32_t> present;
  std::error_code error;
  for (std::filesystem::directory_iterator entry("/proc", error), end; !error && entry != end;
       entry.increment(error)) {
    const std::optional<int64_t> pid = ParseInteger(entry->path().filename().native());
    if (pid) present.insert(static_cast<int32_t>(*pid));
  }
  // In ascending order, a parent nearly always comes before its children.
  for (const int32_t pid : present) {
    if (!seen_.contains(pid) && followed_.contains(ParentOf(pid))) Follow(pid);
  }
  seen_ = std::move(present);
}

bool HostMemory::Sample(int32_t pid, Level& level, int64_t now_ns) {
  constexpr int64_t kRepeatNs = 250'000'000;
  const uint64_t pages = Field(FirstLine(pid, "statm"), 1);
  if (pages == 0) return false;
  if (pages == level.pages && now_ns - level.shown_ns < kRepeatNs) return true;
  level = {pages, now_ns};
  if (const std::string name = FirstLine(pid, "comm"); !name.empty()) {
    recorder_.NameProcess(pid, name);
  }
  recorder_.Add({.begin_ns = now_ns,
                 .value = static_cast<double>(pages * sysconf(_SC_PAGESIZE)),
                 .track = recorder_.GetTables().AddTrack({.kind = timeline::TrackKind::kHostCounter,
                                                          .process = recorder_.Process(pid),
                                                          .name = "Host memory",
                                                          .unit = "bytes"}),
                 .kind = timeline::EventKind::kCounter});
  return true;
}

void HostMemory::Tick(int64_t now_ns) {
  constexpr int64_t kSampleIntervalNs = 20'000'000;
  constexpr int64_t kLongestSearchIntervalNs = 250'000'000;
  if (now_ns >= next_search_ns_) {
    FindChildren();
    search_interval_ns_ = std::min(2 * search_interval_ns_, kLongestSearchIntervalNs);
    next_search_ns_ = now_ns + search_interval_ns_;
  }
  if (now_ns - sampled_ns_ < kSampleIntervalNs) return;
  sampled_ns_ = now_ns;
  for (auto process = followed_.begin(); process != followed_.end();) {
    const bool lives = Sample(process->first, process->second, now_ns);
    process = lives ? std::next(process) : followed_.erase(process);
  }
}

}  // namespace ridge::collect

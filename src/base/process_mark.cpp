#include "base/process_mark.hpp"

#include <cerrno>
#include <csignal>
#include <limits>
#include <random>

#include <unistd.h>

#include "base/error.hpp"
#include "base/file.hpp"
#include "base/text.hpp"

namespace ridge {
namespace {

// The same for all processes that mean the same by a process id.
const std::string& Machine() {
  static const std::string kMachine = [] {
    try {
      const std::string identity = ReadSmallFile("/proc/sys/kernel/random/boot_id") +
                                   std::filesystem::read_symlink("/proc/self/ns/pid").string();
      return Format("{:x}", std::hash<std::string>()(identity));
    } catch (const std::runtime_error&) {
      std::random_device random;
      return Format("{:x}{:x}", random(), random());
    }
  }();
  return kMachine;
}

struct Status {
  bool is_zombie = false;
  std::string start;  // In ticks since the machine started. Empty if /proc does not show it.
};

Status StatusOf(pid_t pid) {
  constexpr size_t kStartField = 19;  // Counted from the state, which follows the name.
  try {
    const std::string line = ReadSmallFile(Format("/proc/{}/stat", pid));
    const auto fields = Split(Trim(std::string_view(line).substr(line.rfind(')') + 1)), ' ');
    if (fields.size() > kStartField) return {fields[0] == "Z", std::string(fields[kStartField])};
  } catch (const Error&) {
    // It has just ended, or is another user's and hidden.
  }
  return {};
}

}  // namespace

std::string OwnMark() { return Format("{}_{}_{}", Machine(), getpid(), StatusOf(getpid()).start); }

Life LifeOf(std::string_view mark) {
  const std::vector<std::string_view> parts = Split(mark, '_');
  if (parts.size() != 3 || parts[0] != Machine()) return Life::kUnknown;
  const int64_t number = ParseInteger(parts[1]).value_or(0);
  if (number <= 0 || number > std::numeric_limits<pid_t>::max()) return Life::kUnknown;
  const auto pid = static_cast<pid_t>(number);
  if (kill(pid, 0) != 0 && errno == ESRCH) return Life::kEnded;
  const auto [is_zombie, start] = StatusOf(pid);
  return is_zombie || (!start.empty() && start != parts[2]) ? Life::kEnded : Life::kRuns;
}

}  // namespace ridge

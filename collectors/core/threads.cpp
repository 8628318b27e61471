#include "core/threads.hpp"

#include <algorithm>
#include <array>
#include <iterator>
#include <sstream>
#include <string>
#include <vector>

#include <linux/futex.h>
#include <sys/syscall.h>

#include "base/error.hpp"
#include "base/file.hpp"
#include "base/text.hpp"
#include "base/thread_id.hpp"
#include "core/background.hpp"

namespace ridge::collector {
namespace {

namespace fs = std::filesystem;

// Empty for a thread that has ended.
std::string FactsOf(const fs::path& thread, const char* file) {
  try {
    return ReadSmallFile(thread / file);
  } catch (const Error&) {
    return "";
  }
}

// The first thread of NVIDIA's driver has a name like cuda00001400006.
bool IsProgramsName(std::string_view name) {
  return name != kThreadName && name != "cuda-EvtHandlr" &&
         !(name.starts_with("cuda0") && name.size() == 15);
}

bool IsPrivateMemory(uint64_t address) {
  std::istringstream maps(FactsOf("/proc/self", "maps"));  // "7f..00-7f..ff rw-p ..."
  uint64_t begin = 0;
  uint64_t end = 0;
  char dash = 0;
  for (std::string rest; std::getline(maps >> std::hex >> begin >> dash >> end >> std::ws, rest);) {
    if (address >= begin && address < end) return rest.starts_with("rw-p");
  }
  return false;
}

// Whether it sleeps, with no time limit, until another thread of the process wakes it.
bool IsParked(const fs::path& thread) {
  std::istringstream call(FactsOf(thread, "syscall"));  // "202 0x7f.. 0x189 0x0 0x0 ..."
  int64_t number = 0;
  std::array<uint64_t, 4> arguments{};
  call >> number >> std::hex;
  for (uint64_t& argument : arguments) call >> argument;
  const auto [address, operation, value, time_limit] = arguments;
  const uint64_t command = operation & FUTEX_CMD_MASK;
  // Joining a thread and waiting for a future do not say that their futex is private.
  return call && number == SYS_futex && time_limit == 0 &&
         (command == FUTEX_WAIT || command == FUTEX_WAIT_BITSET) &&
         ((operation & FUTEX_PRIVATE_FLAG) != 0 || IsPrivateMemory(address));
}

// How often each has run, or nothing unless all are parked.
std::optional<std::string> RunsOfParkedThreads() {
  const ThreadSet threads = OtherThreadsOfProgram();
  if (!threads) return std::nullopt;
  std::string runs;
  for (const fs::path& thread : *threads) {
    if (!IsParked(thread)) return std::nullopt;
    const std::string status = FactsOf(thread, "status");
    const size_t counts = status.find("voluntary_ctxt_switches");
    if (counts == std::string::npos) return std::nullopt;
    runs += thread.string() + status.substr(counts);
  }
  return runs;
}

}  // namespace

ThreadSet OtherThreadsOfProgram() {
  std::set<fs::path> threads;
  try {
    for (const fs::path& thread : fs::directory_iterator("/proc/self/task")) {
      // One of the collector's that has just ended has no name either.
      if (thread.filename() != std::to_string(ThreadId()) &&
          IsProgramsName(Trim(FactsOf(thread, "comm"))) && fs::exists(thread)) {
        threads.insert(thread);
      }
    }
  } catch (const fs::filesystem_error&) {
    return std::nullopt;
  }
  return threads;
}

void AdoptOnlyNewThread(const ThreadSet& before) {
  const ThreadSet now = OtherThreadsOfProgram();
  if (!before || !now) return;
  std::vector<fs::path> added;
  std::ranges::set_difference(*now, *before, std::back_inserter(added));
  try {
    if (added.size() == 1) WriteFile(added.front() / "comm", kThreadName);
  } catch (const Error&) {
    // Then it keeps passing for the program's, which errs on the safe side.
  }
}

// If none ran between two looks, all were parked at once.
bool AreOtherThreadsParked() {
  const std::optional<std::string> first = RunsOfParkedThreads();
  return first && first == RunsOfParkedThreads();
}

}  // namespace ridge::collector

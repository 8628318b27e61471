#include "collect/job/attach.hpp"

#include <chrono>
#include <optional>
#include <string>
#include <thread>

#include "base/error.hpp"
#include "base/file.hpp"
#include "base/text.hpp"
#include "record/session.hpp"

namespace ridge::collect {
namespace fs = std::filesystem;
namespace {

std::string ProcessFile(int64_t process, std::string_view name) {
  return ReadSmallFile(Format("/proc/{}/{}", process, name));
}

std::optional<fs::path> OwnSession(int64_t process) {
  const std::string prefix = Format("{}=", record::kSessionVariable);
  const std::string environment = ProcessFile(process, "environ");
  for (const std::string_view entry : Split(environment, '\0')) {
    if (entry.starts_with(prefix)) return entry.substr(prefix.size());
  }
  return std::nullopt;
}

// The launcher's own environment does not name its session, but its program's does.
std::optional<fs::path> SessionOfChild(pid_t process) {
  const std::string list = Format("task/{}/children", process);
  if (!fs::exists(Format("/proc/{}/{}", process, list))) return std::nullopt;
  const std::string children = ProcessFile(process, list);
  for (const std::string_view word : Split(Trim(children), ' ')) {
    try {
      if (auto session = OwnSession(ParseInteger(word).value_or(0))) return session;
    } catch (const Error&) {
      // That child has ended.
    }
  }
  return std::nullopt;
}

std::optional<fs::path> SessionOf(pid_t process) {
  if (!fs::exists(Format("/proc/{}", process))) throw Error("there is no process {}", process);
  std::optional<fs::path> session = OwnSession(process);
  if (!session) session = SessionOfChild(process);
  return session && fs::exists(*session) ? session : std::nullopt;
}

fs::path FindSession(pid_t process) {
  const std::optional<fs::path> session = SessionOf(process);
  if (!session) {
    throw Error(
        "process {} was not started by Ridge, which cannot enter a running program; start it with "
        "ridge profile --paused -- PROGRAM",
        process);
  }
  return *session;
}

// Collectors end an idle block after a quarter of a second, and write ten times a second.
void AwaitLastRecords(const record::LiveStatus& status) {
  uint64_t seen = 0;
  do {
    seen = status.launches;
    std::this_thread::sleep_for(std::chrono::milliseconds(600));
  } while (status.launches != seen && status.gate != record::Gate::kOpen);
}

}  // namespace

bool WasStartedByRidge(pid_t process) { return SessionOf(process).has_value(); }

fs::path RecordRunningProgram(pid_t process,
                              const std::function<void(const std::function<bool()>&)>& wait) {
  const fs::path session = FindSession(process);
  const fs::path run_folder = record::ReadSettings(session).run_folder;
  const std::shared_ptr<record::LiveStatus> status = record::MapLiveStatus(session);
  const record::Gate before = status->gate;
  const uint64_t launches_before = status->launches;
  status->SetGate(record::Gate::kOpen);
  wait([&] { return fs::exists(session); });
  status->SetGate(before);
  AwaitLastRecords(*status);
  if (status->launches == launches_before) {
    throw Error("process {} launched no kernel meanwhile; attach for longer", process);
  }
  return run_folder.parent_path().parent_path();
}

}  // namespace ridge::collect

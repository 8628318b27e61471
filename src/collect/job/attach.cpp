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
  const bool is_profile =
      session && fs::exists(*session) && record::ReadSettings(*session).profiles;
  return is_profile ? session : std::nullopt;
}

// Collectors end an idle block after a quarter of a second, and the launcher writes ten times a
// second. A program that goes on being recorded never falls quiet.
void AwaitLastRecords(const record::LiveStatus& status) {
  constexpr int kMostWaits = 5;
  for (int waits = 0; waits < kMostWaits; ++waits) {
    const uint64_t seen = status.launches;
    std::this_thread::sleep_for(std::chrono::milliseconds(600));
    if (status.launches == seen) return;
  }
}

}  // namespace

bool WasStartedByRidge(pid_t process) { return SessionOf(process).has_value(); }

fs::path RecordRunningProgram(pid_t process,
                              const std::function<void(const std::function<bool()>&)>& wait) {
  const fs::path session = SessionOf(process).value_or("");
  if (session.empty()) {
    throw Error(
        "process {} was not started by Ridge, which cannot enter a running program; start it with "
        "ridge profile --paused -- PROGRAM",
        process);
  }
  const record::Settings settings = record::ReadSettings(session);
  const std::shared_ptr<record::LiveStatus> status = record::MapLiveStatus(session);
  const uint64_t launches_before = status->launches;
  ++status->visits;
  ++status->visitors;
  wait([&] { return fs::exists(session); });
  --status->visitors;
  AwaitLastRecords(*status);
  if (status->launches == launches_before) {
    throw Error("process {} launched no kernel meanwhile; attach for longer", process);
  }
  return fs::path(settings.run_folder).parent_path().parent_path();
}

}  // namespace ridge::collect

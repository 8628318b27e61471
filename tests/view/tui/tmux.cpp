#include "view/tui/tmux.hpp"

#include <chrono>
#include <csignal>
#include <functional>
#include <thread>
#include <utility>

#include "base/error.hpp"
#include "base/file.hpp"
#include "support/run_ridge.hpp"

namespace ridge::test {
namespace {

// The shell outlives signals to the pane, to record what Ridge left behind.
constexpr std::string_view kScript = R"(
trap : INT QUIT
stty -g > before
sh -c 'echo $$ > pid; exec "$@"' - "$@"
status=$?
stty -g > after
echo $status > status
exec cat
)";

bool Eventually(const std::function<bool()>& holds) {
  const auto deadline = std::chrono::steady_clock::now() + std::chrono::seconds(30);
  while (!holds()) {
    if (std::chrono::steady_clock::now() > deadline) return false;
    std::this_thread::sleep_for(std::chrono::milliseconds(30));
  }
  return true;
}

}  // namespace

Tmux::Tmux(const std::vector<std::string>& options, const std::string& setup) {
  folder_.Write("tmux.conf", "set -g status off\nset -g default-terminal screen-256color\n");
  const std::string script = folder_.Write(
      "run",
      Format("cd \"${{0%/*}}\"\nexport LC_ALL=C.UTF-8\nunset NO_COLOR\n{}{}", setup, kScript));
  std::vector<std::string> command{
      "new-session",      "-d",      "-x",   "80", "-y", "24", "sh", script,
      BuildPath("ridge"), "analyze", "--tui"};
  command.insert(command.end(), options.begin(), options.end());
  Run(command);
}

Tmux::~Tmux() { RunProgram({"tmux", "-S", folder_.Path() / "socket", "kill-server"}); }

bool Tmux::IsInstalled() { return RunProgram({"sh", "-c", "command -v tmux"}).status == 0; }

std::string Tmux::Run(std::vector<std::string> command) const {
  command.insert(command.begin(), {"tmux", "-u", "-S", folder_.Path() / "socket", "-f",
                                   folder_.Path() / "tmux.conf"});
  const Outcome outcome = RunProgram(command);
  if (outcome.status != 0) throw Error("tmux: {}", outcome.err);
  return outcome.out;
}

std::string Tmux::Press(std::vector<std::string> keys, const std::string& text) const {
  const std::string before = Run({"capture-pane", "-p"});
  keys.insert(keys.begin(), "send-keys");
  Run(keys);
  // The text may be there already.
  if (!Eventually([&] { return Run({"capture-pane", "-p"}) != before; })) {
    throw Error("the keys did not change this screen:\n{}", before);
  }
  return Await(text);
}

std::string Tmux::Await(const std::string& text) const {
  std::string screen;
  const bool appears = Eventually([&] {
    const std::string earlier = std::exchange(screen, Run({"capture-pane", "-p"}));
    return screen == earlier && screen.find(text) != std::string::npos;
  });
  if (!appears) throw Error("'{}' did not appear on this screen:\n{}", text, screen);
  return screen;
}

void Tmux::Resize(int columns, int rows) const {
  Run({"resize-window", "-x", std::to_string(columns), "-y", std::to_string(rows)});
}

void Tmux::Signal(int signal) const { kill(std::stoi(AwaitFile("pid")), signal); }

int Tmux::Status() const { return std::stoi(AwaitFile("status")); }

bool Tmux::IsRestored() const {
  return AwaitFile("after") == AwaitFile("before") && Eventually([&] {
           return Run({"display-message", "-p", "#{alternate_on} #{cursor_flag}"}) == "0 1\n";
         });
}

std::string Tmux::AwaitFile(const std::string& name) const {
  const std::filesystem::path path = folder_.Path() / name;
  if (!Eventually([&] { return exists(path) && file_size(path) > 0; })) {
    throw Error("the pane's shell wrote no {}", name);
  }
  return ReadSmallFile(path);
}

}  // namespace ridge::test

#include "base/subprocess.hpp"

#include <array>
#include <cerrno>
#include <csignal>
#include <cstdlib>
#include <cstring>
#include <utility>

#include <fcntl.h>
#include <sys/prctl.h>
#include <sys/resource.h>
#include <sys/wait.h>
#include <unistd.h>

#include "base/error.hpp"
#include "base/text.hpp"

namespace ridge {
namespace fs = std::filesystem;
namespace {

constexpr std::array kForwarded = {SIGHUP, SIGINT, SIGQUIT, SIGTERM, SIGUSR1, SIGUSR2, SIGALRM};

void WriteAll(int descriptor, std::string_view bytes) {
  while (!bytes.empty()) {
    const ssize_t written = write(descriptor, bytes.data(), bytes.size());
    if (written < 0 && errno != EINTR) return;
    if (written > 0) bytes.remove_prefix(written);
  }
}

struct Forked {
  pid_t child;
  std::string output;  // What it wrote to its pipe before closing it.
};

// `in_child` gets the pipe, which closes on exec, and must not return.
Forked Fork(const std::function<void(int)>& in_child) {
  std::array<int, 2> ends{};
  if (pipe2(ends.data(), O_CLOEXEC) != 0)
    throw Error("cannot make a pipe: {}", std::strerror(errno));
  Forked forked{fork()};
  if (forked.child == 0) in_child(ends[1]);
  const int fork_error = errno;
  close(ends[1]);
  std::array<char, 4096> buffer;
  for (ssize_t got; (got = read(ends[0], buffer.data(), buffer.size())) != 0;) {
    if (got < 0 && errno != EINTR) break;
    if (got > 0) forked.output.append(buffer.data(), got);
  }
  close(ends[0]);
  if (forked.child < 0) throw Error("cannot start a process: {}", std::strerror(fork_error));
  return forked;
}

std::vector<char*> ArgumentVector(const std::vector<std::string>& arguments) {
  std::vector<char*> argv;
  argv.reserve(arguments.size() + 1);
  for (const std::string& argument : arguments) argv.push_back(const_cast<char*>(argument.c_str()));
  argv.push_back(nullptr);
  return argv;
}

int ShellStatus(int status) {
  return WIFSIGNALED(status) ? 128 + WTERMSIG(status) : WEXITSTATUS(status);
}

// Keeps signals waiting, to be taken one at a time, and makes sure that children can be waited for.
class HeldSignals {
 public:
  HeldSignals() : child_action_(std::signal(SIGCHLD, SIG_DFL)) {
    sigemptyset(&held_);
    for (const int number : kForwarded) sigaddset(&held_, number);
    sigaddset(&held_, SIGCHLD);
    sigprocmask(SIG_BLOCK, &held_, &before_);
  }
  // One that came with the program's end was meant for the program.
  ~HeldSignals() {
    while (Take(std::chrono::milliseconds(0)).si_signo != 0) continue;
    Restore();
  }
  HeldSignals(const HeldSignals&) = delete;
  HeldSignals& operator=(const HeldSignals&) = delete;

  void Restore() const {
    std::signal(SIGCHLD, child_action_);
    sigprocmask(SIG_SETMASK, &before_, nullptr);
  }

  [[nodiscard]] siginfo_t Take(std::chrono::milliseconds patience) const {
    const timespec timeout{patience.count() / 1000, patience.count() % 1000 * 1'000'000};
    siginfo_t signal{};
    sigtimedwait(&held_, &signal, &timeout);
    return signal;
  }

 private:
  sighandler_t child_action_;
  sigset_t held_{};
  sigset_t before_{};
};

// The terminal sends Ctrl-C to the program as well, and a program may signal its own group.
bool NeedsForwarding(const siginfo_t& signal, pid_t child) {
  if (signal.si_signo == 0 || signal.si_signo == SIGCHLD) return false;
  if (signal.si_code == SI_KERNEL) return signal.si_signo != SIGINT && signal.si_signo != SIGQUIT;
  return signal.si_pid != child;
}

}  // namespace

fs::path FindProgram(const std::string& name) {
  const bool is_path = name.find('/') != std::string::npos;
  const char* search_path = std::getenv("PATH");
  std::error_code absent;
  fs::path refused;
  for (const std::string_view folder :
       Split(is_path ? "" : (search_path ? search_path : "/bin:/usr/bin"), ':')) {
    fs::path file = fs::path(folder) / name;
    if (fs::is_regular_file(file, absent) && access(file.c_str(), X_OK) == 0) return file;
    if (refused.empty() && fs::exists(file, absent)) refused = file;
  }
  if (!refused.empty() && !name.empty()) {
    throw Error("cannot run {}: it is not an executable file{}", refused.string(),
                refused.extension() == ".py" ? "; put python3 before it" : "");
  }
  if (is_path) throw Error("cannot run {}: there is no such file", name);
  throw Error("cannot run {0}: it is not on the PATH{1}", name,
              fs::is_regular_file(name, absent) ? Format("; write ./{}", name) : "");
}

int RunInForeground(const std::vector<std::string>& arguments,
                    const std::map<std::string, std::string>& variables,
                    std::chrono::milliseconds interval, const std::function<void()>& tick,
                    const std::function<void(int)>& started) {
  const std::vector<char*> argv = ArgumentVector(arguments);
  const HeldSignals signals;
  const auto [child, failure] = Fork([&](int pipe) {
    signals.Restore();
    for (const auto& [name, value] : variables) setenv(name.c_str(), value.c_str(), 1);
    execvp(argv[0], argv.data());
    WriteAll(pipe, errno == ENOENT ? "its interpreter or loader is missing" : std::strerror(errno));
    _exit(EXIT_FAILURE);
  });
  if (started && failure.empty()) started(child);
  int status = 0;
  while (waitpid(child, &status, failure.empty() ? WNOHANG : 0) == 0) {
    const siginfo_t signal = signals.Take(interval);
    if (NeedsForwarding(signal, child)) kill(child, signal.si_signo);
    tick();
  }
  if (!failure.empty()) throw Error("cannot run {}: {}", arguments.front(), failure);
  return ShellStatus(status);
}

ProgramOutput RunForOutput(const std::vector<std::string>& arguments, const fs::path& folder,
                           const fs::path& input, const fs::path& errors) {
  constexpr int kCannotRun = 126;
  const std::vector<char*> argv = ArgumentVector(arguments);
  auto [child, text] = Fork([&](int pipe) {
    const bool is_ready =
        chdir(folder.c_str()) == 0 && dup2(pipe, STDOUT_FILENO) >= 0 &&
        dup2(open(input.c_str(), O_RDONLY | O_CLOEXEC), STDIN_FILENO) >= 0 &&
        dup2(open(errors.c_str(), O_WRONLY | O_CREAT | O_TRUNC | O_CLOEXEC, S_IRUSR | S_IWUSR),
             STDERR_FILENO) >= 0;
    if (is_ready) execv(argv[0], argv.data());
    _exit(kCannotRun);
  });
  int status = 0;
  while (waitpid(child, &status, 0) < 0 && errno == EINTR) continue;
  return {ShellStatus(status), std::move(text)};
}

std::string RunInCopy(std::string_view what, const std::function<std::string()>& work) {
  constexpr char kDone = '+';
  constexpr char kFailed = '!';
  auto [child, reply] = Fork([&](int pipe) {
    try {
      WriteAll(pipe, work() + kDone);
    } catch (const std::exception& error) {
      WriteAll(pipe, std::string(error.what()) + kFailed);
    }
    close(pipe);
    _exit(EXIT_SUCCESS);
  });
  int status = 0;
  // A copy that has used a GPU takes a while to end, and nothing needs to wait for that.
  waitpid(child, &status, reply.empty() ? 0 : WNOHANG);
  if (reply.empty()) {
    throw Error("{} crashed ({})", what,
                WIFSIGNALED(status) ? strsignal(WTERMSIG(status)) : "it exited early");
  }
  const char outcome = reply.back();
  reply.pop_back();
  if (outcome != kDone) throw Error("{}", reply);
  return reply;
}

BackgroundCopy::BackgroundCopy(const std::function<void()>& work) {
  const pid_t parent = getpid();
  pid_ = fork();
  if (pid_ != 0) return;
  prctl(PR_SET_PDEATHSIG, SIGKILL);
  for (const int number : kForwarded) std::signal(number, SIG_IGN);
  // A lock or a pipe that it held would outlast the launcher's hold on it.
  std::error_code ignored;
  const std::vector<fs::path> files(fs::directory_iterator("/proc/self/fd", ignored), {});
  for (const fs::path& file : files)
    close(static_cast<int>(*ParseInteger(file.filename().native())));
  for (int stream = 0; stream <= STDERR_FILENO; ++stream) open("/dev/null", O_RDWR);
  setpriority(PRIO_PROCESS, 0, getpriority(PRIO_PROCESS, 0) + 5);
  try {
    if (getppid() == parent) work();
  } catch (const std::exception&) {
    _exit(EXIT_FAILURE);
  }
  _exit(EXIT_SUCCESS);
}

bool BackgroundCopy::HasEnded() {
  if (pid_ > 0 && waitpid(pid_, nullptr, WNOHANG) != 0) pid_ = 0;
  return pid_ <= 0;
}

// One that has used a GPU takes a while to go, and nothing needs to wait for that.
void BackgroundCopy::Kill() {
  if (!HasEnded()) kill(std::exchange(pid_, 0), SIGKILL);
}

}  // namespace ridge

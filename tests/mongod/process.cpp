#include "mongod/process.hpp"

#include <array>
#include <cerrno>
#include <chrono>
#include <csignal>
#include <thread>
#include <utility>

#include <fcntl.h>
#include <netinet/in.h>
#include <sys/prctl.h>
#include <sys/resource.h>
#include <sys/socket.h>
#include <sys/wait.h>
#include <unistd.h>

#include "base/error.hpp"
#include "base/file.hpp"

namespace ridge::test {
namespace {

sockaddr_in Loopback(int port) {
  return {AF_INET, htons(static_cast<uint16_t>(port)), {htonl(INADDR_LOOPBACK)}};
}

}  // namespace

void WaitUntil(std::string_view what, const std::function<bool()>& condition) {
  const auto deadline = std::chrono::steady_clock::now() + std::chrono::minutes(1);
  while (!condition()) {
    if (std::chrono::steady_clock::now() > deadline) throw Error("gave up waiting for {}", what);
    std::this_thread::sleep_for(std::chrono::milliseconds(20));
  }
}

void Become(const std::vector<std::string>& arguments) {
  std::vector<char*> argv(arguments.size() + 1);
  for (size_t i = 0; i < arguments.size(); ++i) argv[i] = const_cast<char*>(arguments[i].c_str());
  prctl(PR_SET_PDEATHSIG, SIGKILL);
  execvp(argv[0], argv.data());
  _exit(127);
}

Process::Process(const std::vector<std::string>& arguments) {
  const std::filesystem::path out = streams_.Write("out", "");
  const std::filesystem::path err = streams_.Write("err", "");
  id_ = fork();
  if (id_ < 0) throw Error("cannot run {}", arguments.front());
  if (id_ > 0) return;
  setsid();
  dup2(open("/dev/null", O_RDONLY), STDIN_FILENO);
  dup2(open(out.c_str(), O_WRONLY), STDOUT_FILENO);
  dup2(open(err.c_str(), O_WRONLY), STDERR_FILENO);
  Become(arguments);
}

bool Process::HasEnded() const {
  siginfo_t ended{};
  return waitid(P_PID, id_, &ended, WEXITED | WNOHANG | WNOWAIT) != 0 || ended.si_pid != 0;
}

std::string Process::OutputSoFar() const {
  return ReadSmallFile(streams_.Path() / "out", size_t{1} << 28);
}

Outcome Process::Wait() {
  int status = 0;
  rusage usage{};
  wait4(std::exchange(id_, 0), &status, 0, &usage);
  peak_mib_ = static_cast<double>(usage.ru_maxrss) / 1024;
  return {WIFEXITED(status) ? WEXITSTATUS(status) : 128 + WTERMSIG(status), OutputSoFar(),
          ReadSmallFile(streams_.Path() / "err")};
}

void Process::Kill() {
  if (id_ == 0) return;
  kill(id_, SIGKILL);
  waitpid(std::exchange(id_, 0), nullptr, 0);
}

Socket::~Socket() { close(descriptor_); }

bool Socket::Hold(int port, bool ipv6) {
  descriptor_ = socket(ipv6 ? AF_INET6 : AF_INET, SOCK_STREAM | SOCK_CLOEXEC, 0);
  const sockaddr_in four = Loopback(port);
  const sockaddr_in6 six{
      .sin6_family = AF_INET6, .sin6_port = four.sin_port, .sin6_addr = in6addr_loopback};
  const int failed = ipv6
                         ? bind(descriptor_, reinterpret_cast<const sockaddr*>(&six), sizeof six)
                         : bind(descriptor_, reinterpret_cast<const sockaddr*>(&four), sizeof four);
  // Nobody can listen on a protocol that the machine lacks either.
  return failed == 0 || (ipv6 && errno != EADDRINUSE);
}

void Socket::Listen() const { listen(descriptor_, SOMAXCONN); }

int Socket::Port() const {
  sockaddr_in address{};
  socklen_t size = sizeof address;
  getsockname(descriptor_, reinterpret_cast<sockaddr*>(&address), &size);
  return ntohs(address.sin_port);
}

std::string Socket::Ask(int port, std::string_view request) {
  descriptor_ = socket(AF_INET, SOCK_STREAM | SOCK_CLOEXEC, 0);
  const sockaddr_in address = Loopback(port);
  if (connect(descriptor_, reinterpret_cast<const sockaddr*>(&address), sizeof address) != 0 ||
      write(descriptor_, request.data(), request.size()) < 0) {
    throw Error("nothing answers on port {}", port);
  }
  std::string answer;
  std::array<char, 4096> buffer{};
  for (ssize_t count = 0; (count = read(descriptor_, buffer.data(), buffer.size())) > 0;)
    answer.append(buffer.data(), count);
  return answer;
}

}  // namespace ridge::test

#pragma once

#include <functional>
#include <string>
#include <vector>

#include <sys/types.h>

#include "support/paths.hpp"
#include "support/run_ridge.hpp"

namespace ridge::test {

// Throws Error, naming `what`, if the condition does not hold within a minute.
void WaitUntil(std::string_view what, const std::function<bool()>& condition);

// A program that runs beside the test, with no terminal. It is killed with the object.
class Process {
 public:
  explicit Process(const std::vector<std::string>& arguments);
  ~Process() { Kill(); }
  Process(const Process&) = delete;
  Process& operator=(const Process&) = delete;

  [[nodiscard]] pid_t Id() const { return id_; }
  [[nodiscard]] bool HasEnded() const;
  [[nodiscard]] std::string OutputSoFar() const;
  Outcome Wait();
  void Kill();
  // Once it has been waited for.
  [[nodiscard]] double PeakMib() const { return peak_mib_; }

 private:
  TempFolder streams_;
  pid_t id_ = 0;
  double peak_mib_ = 0;
};

// Replaces this process, which was just forked, with the program.
[[noreturn]] void Become(const std::vector<std::string>& arguments);

// A TCP socket on this machine's loopback.
class Socket {
 public:
  Socket() = default;
  ~Socket();
  Socket(const Socket&) = delete;
  Socket& operator=(const Socket&) = delete;

  // Takes the port, or any for 0, so that nobody else can listen there. False if it is in use.
  bool Hold(int port, bool ipv6 = false);
  // Connections then succeed, and are never answered.
  void Listen() const;
  [[nodiscard]] int Port() const;
  // Sends the request and returns all of the answer.
  std::string Ask(int port, std::string_view request);

 private:
  int descriptor_ = -1;
};

}  // namespace ridge::test

#pragma once

#include <cstdint>
#include <string_view>

// The life of a collector in the program's process. A library has at most one.
namespace ridge::collector {

enum class Departure : uint8_t { kProcessExits, kOtherProfiler };

// It is never destroyed, as a vendor's callbacks can come until the process is gone.
class Guest {
 public:
  virtual ~Guest() = default;

  // Hands on what has been recorded so far.
  virtual void Tick() = 0;
  // Hands on everything, and records no more. It is called once.
  virtual void Finish(Departure reason) = 0;
  // Hears what those two throw.
  virtual void ReportProblem(std::string_view message) = 0;
};

// Calls `guest.Tick` ten times a second from now on, on a thread of its own.
void Host(Guest& guest);

// False in a forked child, which inherits the exit handlers but neither the threads nor the GPU.
// The functions below do nothing there.
bool IsGuestHere();

void FinishGuest(Departure reason);
// For a process that ends without its exit handlers. A signal handler may call it.
void FinishGuestBeforeHardExit();

}  // namespace ridge::collector

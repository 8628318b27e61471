#pragma once

#include <cstdint>
#include <string_view>

#include "preload/hooks.hpp"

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

// Calls `guest.Tick` ten times a second from now on, on a thread of its own, and finishes it if
// the process ends without its exit handlers.
void Host(Guest& guest);

// False in a forked child, which inherits the exit handlers but neither the threads nor the GPU.
// FinishGuest does nothing there.
bool IsGuestHere();

void FinishGuest(Departure reason);

// Null if that library is not preloaded.
PreloadHooks* FindPreloadHooks();

}  // namespace ridge::collector

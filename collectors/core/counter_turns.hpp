#pragma once

#include <cstdint>

#include <fcntl.h>
#include <unistd.h>

namespace ridge::collector {

// A GPU's counters serve either one timer or one guest that counts launches. This lets the timers
// and guests of all Ridges on a machine take turns, and a guest comes first.
//
// The marks are locks on three bytes of /dev/null for each GPU: every user may take them, they
// leave nothing behind, and they go with a process that is killed. A forked child shares the locks
// of an open file, so a guest has one of these only while it wants the counters.
class CounterTurns {
 public:
  explicit CounterTurns(uint64_t gpu_address) : first_byte_(3 * static_cast<off_t>(gpu_address)) {}
  ~CounterTurns() {
    Lock(kWanted, F_UNLCK);
    close(file_);
  }
  CounterTurns(const CounterTurns&) = delete;
  CounterTurns& operator=(const CounterTurns&) = delete;

  // For a guest, which then waits until no timer has them.
  void Want() const { Lock(kWanted, F_RDLCK); }
  [[nodiscard]] bool IsWithOtherTimer() const { return IsLockedByOther(kTaken); }

  // For a timer. It must soon give them up once they are wanted.
  [[nodiscard]] bool TakeForTimer() const { return Lock(kTaken, F_WRLCK); }
  void GiveUp() const { Lock(kTaken, F_UNLCK); }
  [[nodiscard]] bool IsWanted() const { return IsLockedByOther(kWanted); }
  // A timer whose program is at work asks, and one whose program is not makes way.
  void SetAsking(bool is_asking) const { Lock(kAsked, is_asking ? F_RDLCK : F_UNLCK); }
  [[nodiscard]] bool IsAskedFor() const { return IsLockedByOther(kAsked); }

 private:
  enum Mark : uint8_t { kTaken, kWanted, kAsked };

  [[nodiscard]] struct flock Byte(Mark mark, int type) const {
    return {.l_type = static_cast<int16_t>(type),
            .l_whence = SEEK_SET,
            .l_start = first_byte_ + mark,
            .l_len = 1};
  }
  bool Lock(Mark mark, int type) const {
    const struct flock lock = Byte(mark, type);
    return fcntl(file_, F_OFD_SETLK, &lock) == 0;
  }
  [[nodiscard]] bool IsLockedByOther(Mark mark) const {
    struct flock lock = Byte(mark, F_WRLCK);
    return fcntl(file_, F_OFD_GETLK, &lock) == 0 && lock.l_type != F_UNLCK;
  }

  const int file_ = open("/dev/null", O_RDWR | O_CLOEXEC);
  const off_t first_byte_;
};

}  // namespace ridge::collector

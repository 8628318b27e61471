#pragma once

#include <cstdint>

#include <fcntl.h>
#include <unistd.h>

namespace ridge::collector {

// A GPU's counters serve either one timer or one guest that counts launches. This lets the timers
// and guests of all Ridges on a machine take turns, and a guest comes first.
//
// The marks are locks on two bytes of /dev/null for each GPU: every user may take them, they leave
// nothing behind, and they go with a process that is killed.
class CounterTurns {
 public:
  explicit CounterTurns(uint64_t gpu_address) : timer_byte_(2 * static_cast<off_t>(gpu_address)) {}
  ~CounterTurns() { close(file_); }
  CounterTurns(const CounterTurns&) = delete;
  CounterTurns& operator=(const CounterTurns&) = delete;

  // For a guest, which then waits until no timer has them.
  void SetWanted(bool is_wanted) const { Lock(timer_byte_ + 1, is_wanted ? F_RDLCK : F_UNLCK); }
  [[nodiscard]] bool IsWithOtherTimer() const { return IsLockedByOther(timer_byte_); }

  // For a timer. It must soon give them up once they are wanted.
  [[nodiscard]] bool TakeForTimer() const { return Lock(timer_byte_, F_WRLCK); }
  void GiveUp() const { Lock(timer_byte_, F_UNLCK); }
  [[nodiscard]] bool IsWanted() const { return IsLockedByOther(timer_byte_ + 1); }

 private:
  static struct flock Byte(off_t byte, int type) {
    return {
        .l_type = static_cast<int16_t>(type), .l_whence = SEEK_SET, .l_start = byte, .l_len = 1};
  }
  bool Lock(off_t byte, int type) const {
    const struct flock lock = Byte(byte, type);
    return fcntl(file_, F_OFD_SETLK, &lock) == 0;
  }
  [[nodiscard]] bool IsLockedByOther(off_t byte) const {
    struct flock lock = Byte(byte, F_WRLCK);
    return fcntl(file_, F_OFD_GETLK, &lock) == 0 && lock.l_type != F_UNLCK;
  }

  const int file_ = open("/dev/null", O_RDWR | O_CLOEXEC);
  const off_t timer_byte_;
};

}  // namespace ridge::collector

#pragma once

#include <cstdint>
#include <limits>
#include <span>
#include <vector>

namespace ridge::timer {

// A kernel's traffic reaches a little beyond its timestamps.
inline constexpr int64_t kPaddingNs = 500;

// A launch, copy or fill, as the timer's samples are shared among them.
struct Work {
  static constexpr uint32_t kNoLaunch = std::numeric_limits<uint32_t>::max();

  int64_t begin_ns = 0;
  int64_t end_ns = 0;
  uint32_t kind = 0;  // Work of one kind has about the same rates. A Kind, or kFirstClass + class.
  uint32_t launch = kNoLaunch;  // Its dispatch.
  uint64_t queue = 0;           // Unique on its GPU.

  [[nodiscard]] int64_t LengthNs() const { return end_ns - begin_ns; }
};

enum Kind : uint32_t {
  kGap,  // Time without recorded work.
  kHostCopy,
  kDeviceCopy,
  kFill,
  kFirstClass,
};

// All that was recorded on one GPU.
class WorkList {
 public:
  // A launch that starts while the one before it in its queue still runs is waiting for that one,
  // so its work is taken to begin when that ends.
  explicit WorkList(std::vector<Work> work);

  // By their beginnings: all that meet that time, and perhaps others.
  [[nodiscard]] std::span<const Work> Around(int64_t begin_ns, int64_t end_ns) const;

 private:
  std::vector<Work> work_;
  std::vector<int64_t> latest_ends_ns_;  // Of each and all before it.
};

}  // namespace ridge::timer

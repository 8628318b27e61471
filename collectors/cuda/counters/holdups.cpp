#include "cuda/counters/holdups.hpp"

#include <algorithm>

namespace ridge::collector::cuda {
namespace {

// What counting adds to a launch. Shorter holds, and the gaps between counted launches, mean
// nothing.
constexpr int64_t kShortestNs = 1'000'000;
// Few programs go longer without waiting for their GPU.
constexpr int64_t kLongestLeadNs = 100'000'000;

}  // namespace

void Holdups::AddSerialised(int64_t begin_ns) { Add(begin_ns, Tracer::Now(), kShortestNs); }

void Holdups::AddIfLong(int64_t begin_ns) {
  const int64_t now_ns = Tracer::Now();
  if (now_ns - begin_ns >= kShortestNs) Add(begin_ns, now_ns, 0);
}

void Holdups::Add(int64_t begin_ns, int64_t now_ns, int64_t least_after_ns) {
  const std::lock_guard lock(mutex_);
  if (begin_ns > end_ns_) {
    Mark(end_ns_);
    begin_ns_ = begin_ns;
  }
  begin_ns_ = std::min(begin_ns_, begin_ns);
  lead_ns_ -= std::clamp<int64_t>(begin_ns - released_ns_, 0, lead_ns_);
  lead_ns_ = std::min(lead_ns_ + drained_ns_.exchange(0), kLongestLeadNs);
  released_ns_ = now_ns;
  end_ns_ = std::max(end_ns_, now_ns + std::max(lead_ns_, least_after_ns));
}

void Holdups::Flush() {
  const std::lock_guard lock(mutex_);
  Mark(std::min(end_ns_, Tracer::Now()));
}

void Holdups::Mark(int64_t until_ns) {
  if (until_ns <= begin_ns_) return;
  tracer_.AddDisturbance(begin_ns_, until_ns);
  begin_ns_ = until_ns;
}

}  // namespace ridge::collector::cuda

#include "core/sites/learnt_sites.hpp"

#include <algorithm>
#include <utility>

namespace ridge::collector {

struct LearntSites::Thread {
  // Going forward: the frames of its last launch, a byte for each of the launches there, and the
  // number of its next node then.
  uint32_t frames;
  uint64_t works;
  int64_t sequence;
  // Going backward: a hash of the pass so far, and `forward_launches_` as it began.
  uint64_t pass;
  uint64_t forward_launches;
};

// The Python frames give the line and the module. One line may have several operators, which the
// kernel and the eight before it tell apart.
uint64_t LearntSites::ForwardKey(Thread& thread, uint32_t frames, uint64_t work,
                                 bool has_left_nodes) {
  if (std::exchange(thread.frames, frames) != frames) thread.works = 0;
  const uint64_t key = Mix(Mix(Mix(0, frames), work), thread.works);
  thread.works = thread.works << 8 | (Mix(0, work) & 0xff) | 1;
  if (has_left_nodes) {
    forward_pass_ = Mix(has_gone_backward_.exchange(false) ? 0 : forward_pass_.load(), key);
    ++forward_launches_;
  }
  return key;
}

// Equal forward passes leave equal graphs, which the engine goes through in one order.
uint64_t LearntSites::BackwardKey(Thread& thread, uint32_t frames, uint64_t work) {
  const uint64_t launches = forward_launches_;
  if (std::exchange(thread.forward_launches, launches) != launches) {
    thread.pass = forward_pass_;
    has_gone_backward_ = true;
  }
  return thread.pass = Mix(Mix(thread.pass, frames), work);
}

uint32_t LearntSites::Site(uint64_t work) {
  const uint32_t frames = python_.Append(0, 0, python_.Top());
  if (!operators_.IsFollowed()) return frames;
  const bool is_backward = TorchOperators::IsBackwardThread();
  const bool is_watching = is_watching_;
  const TorchOperators::Sites seen = is_watching ? operators_.SitesNow() : TorchOperators::Sites();
  const uint32_t observed = seen.with_shapes != 0 ? seen.with_shapes : frames;
  if (work == 0 || (frames == 0 && !is_backward)) return observed;

  thread_local Thread thread;
  const int64_t first = thread.sequence;
  if (!is_backward) thread.sequence = operators_.NextSequence();
  const uint64_t key = is_backward ? BackwardKey(thread, frames, work)
                                   : ForwardKey(thread, frames, work, thread.sequence != first);
  if (is_watching) {
    Learn(key, seen.plain != 0 ? seen.plain : frames);
    return observed;
  }
  const uint32_t learnt = Recall(key);
  const uint32_t site = learnt != 0 ? learnt : frames;
  // In case this step turns out new, and its backward pass is watched.
  operators_.SetOrigins(std::max(first, thread.sequence - TorchOperators::kMostNodes),
                        thread.sequence, site);
  return site;
}

void LearntSites::Learn(uint64_t key, uint32_t site) {
  constexpr size_t kMostLessons = 1 << 17;
  const std::lock_guard lock(mutex_);
  if (lessons_.size() == kMostLessons) lessons_.clear();
  const auto [entry, is_new] = lessons_.try_emplace(key);
  Lesson& lesson = entry->second;
  lesson = {site, !is_new && lesson.site == site};
  streak_ = lesson.is_confirmed ? streak_ + 1 : 0;
  if (streak_ >= streak_needed_ && is_watching_.exchange(false)) operators_.SetObserving(false);
}

uint32_t LearntSites::Recall(uint64_t key) {
  constexpr uint64_t kLongestStreak = 1 << 16;
  std::unique_lock lock(mutex_);
  const auto found = lessons_.find(key);
  if (found != lessons_.end() && found->second.is_confirmed) return found->second.site;
  // Each surprise costs an operator its name, so they must become rarer.
  streak_needed_ = std::min(2 * streak_needed_, kLongestStreak);
  lock.unlock();
  Watch();
  return 0;
}

void LearntSites::Watch() {
  const std::lock_guard lock(mutex_);
  streak_ = 0;
  if (!is_watching_.exchange(true)) operators_.SetObserving(true);
}

}  // namespace ridge::collector

#include "counting/focus.hpp"

#include <algorithm>
#include <bit>
#include <functional>
#include <utility>

namespace ridge::collector {
namespace {

// These keep memory flat in programs whose shapes or buffers never stop changing.
constexpr size_t kMostRecords = 1 << 14;
constexpr size_t kMostBuffers = 1 << 15;

constexpr size_t kTopKernels = 5;
// These join a round if they come close, as the order may yet change.
constexpr size_t kRunnersUp = 2;
constexpr uint64_t kShortestTurn = 16;

uint64_t Mixed(uint64_t a, uint64_t b) { return std::rotl(a * 0x9e3779b97f4a7c15, 31) + b; }

}  // namespace

Focus::Kind Focus::Kind::Of(WorkKey key, Likeness likeness) {
  if (likeness != kArguments) key.arguments = 0;
  if (likeness == kKernel) key.family = key.Kernel() << 32;
  return {likeness, key};
}

uint64_t Focus::Kind::Hash() const { return Mixed(Mixed(key.family, key.arguments), likeness); }

bool Focus::Kind::Holds(WorkKey launch) const {
  const WorkKey other = Of(launch, likeness).key;
  return other.family == key.family && other.arguments == key.arguments;
}

bool Focus::Record::AddLaunch(uint64_t now) {
  if (launches > 0) last_gap = now - last_seen;
  longest_gap = std::max(longest_gap, last_gap);
  last_seen = now;
  return ++launches == 1;
}

double Focus::Record::TimeNs() const {
  return timed > 0 ? timed_ns / timed * static_cast<double>(launches) : 0;
}

void Focus::ForRecords(WorkKey key, auto action) {
  for (const Kind::Likeness likeness : {Kind::kArguments, Kind::kShape, Kind::kKernel}) {
    const auto found = records_.find(Kind::Of(key, likeness).Hash());
    if (found != records_.end()) action(found->second);
  }
}

void Focus::Observe(WorkKey key, uint64_t buffers) {
  Pass();
  if (records_.size() >= kMostRecords && !IsInRound() && now_ % kMostRecords == 0) {
    std::erase_if(records_, [](const auto& entry) {
      return entry.second.launches == 1 && entry.second.kind.likeness != Kind::kKernel;
    });
  }
  const Kind whole = Kind::Of(key, Kind::kKernel);
  Record& kernel = records_.try_emplace(whole.Hash(), Record{whole}).first->second;
  if (kernel.AddLaunch(now_)) {
    last_new_kernel_ = now_;
    ++kernels_;
  }
  for (const Kind::Likeness likeness : {Kind::kArguments, Kind::kShape}) {
    const Kind kind = Kind::Of(key, likeness);
    const auto found = records_.size() < kMostRecords
                           ? records_.try_emplace(kind.Hash(), Record{kind}).first
                           : records_.find(kind.Hash());
    if (found == records_.end() || found->second.AddLaunch(now_))
      kernel.newest_kind_at[likeness] = kernel.launches;
  }
  if (seen_buffers_.size() == kMostBuffers) seen_buffers_.clear();
  repeats_ = repeats_ << 1 | !seen_buffers_.insert(Mixed(key.family, buffers)).second;
}

void Focus::Pass() {
  // The targets may have stopped coming, or not be countable after all.
  constexpr uint64_t kFruitlessTurns = 5;
  if (++now_ - last_progress_ > kFruitlessTurns * turn_) EndRound();
}

void Focus::AddTime(WorkKey key, double duration_ns) {
  ForRecords(key, [&](Record& record) {
    ++record.timed;
    record.timed_ns += duration_ns;
  });
}

void Focus::AddCounted(WorkKey key, const PassSet& passes) {
  if ((Wanted(key) & passes).any()) last_progress_ = now_;
  ForRecords(key, [&](Record& record) { record.counted |= passes; });
  if (WantedOfAny().none()) EndRound();
}

// A loop that sets a model up goes through fresh buffers, and the main loop through the same ones.
bool Focus::IsDue() const {
  constexpr size_t kFewKernels = 8;
  constexpr uint64_t kLongestWait = 4096;
  if (IsInRound() || now_ < next_choice_) return false;
  const uint64_t settled = now_ - last_new_kernel_;
  const uint64_t window = kernels_ <= kFewKernels && !has_tuned_ ? 8 : 64;
  const uint64_t repeats = std::popcount(repeats_ << (64 - window));
  return settled >= kLongestWait || (settled >= window && 4 * repeats >= 3 * window);
}

bool Focus::IsCurrent(const Record& record) const {
  return record.launches > 1 &&
         now_ - record.last_seen <= std::max(2 * record.longest_gap, now_ / 4);
}

std::vector<const Focus::Record*> Focus::KindsOf(const Record& kernel) const {
  constexpr double kMuchTime = 0.3;
  for (const Kind::Likeness likeness : {Kind::kArguments, Kind::kShape}) {
    // Each of so many comes too seldom, and the timer must rest for as long as a round waits.
    if (4 * kernel.newest_kind_at[likeness] > 3 * kernel.launches) continue;
    std::vector<const Record*> kinds;
    double time_ns = 0;
    for (const auto& [hash, record] : records_) {
      if (record.kind.likeness != likeness || !kernel.kind.Holds(record.kind.key) ||
          !IsCurrent(record)) {
        continue;
      }
      kinds.push_back(&record);
      time_ns += record.TimeNs();
    }
    std::ranges::sort(kinds, std::greater(),
                      [](const Record* one) { return std::pair(one->TimeNs(), one->last_seen); });
    if (time_ns > kMuchTime * kernel.TimeNs()) return kinds;
  }
  return {&kernel};
}

void Focus::Choose(const PassSet& passes, size_t room) {
  constexpr double kLeastShare = 0.002;
  passes_ = passes;
  last_progress_ = now_;
  next_choice_ = now_ + std::max(now_ / 2, kShortestTurn);

  std::vector<const Record*> kernels;
  double all_ns = 0;
  for (const auto& [hash, record] : records_) {
    if (record.kind.likeness != Kind::kKernel || !IsCurrent(record)) continue;
    kernels.push_back(&record);
    all_ns += record.TimeNs();
  }
  const auto weight = [](const Record* one) { return std::pair(one->TimeNs(), one->last_seen); };
  std::ranges::sort(kernels, std::greater(), weight);
  kernels.resize(std::min(kernels.size(), kTopKernels + kRunnersUp));

  const auto lacks = [&](const Record* kind) { return (passes & ~kind->counted).any(); };
  std::vector<const Record*> others;
  for (size_t place = 0; place < kernels.size(); ++place) {
    const Record* kernel = kernels[place];
    // One that has been counted throughout has no time yet.
    if (kernel->timed > 0 && kernel->TimeNs() < kLeastShare * all_ns) break;
    const bool is_top =
        place < kTopKernels ||
        (IsInRound() && kernel->TimeNs() > 0.6 * kernels[kTopKernels - 1]->TimeNs());
    const std::vector<const Record*> kinds = KindsOf(*kernel);
    for (const Record* kind : kinds) {
      if (lacks(kind))
        (is_top && lacks(kernel) && kind == kinds.front() ? targets_ : others).push_back(kind);
    }
  }
  std::ranges::sort(others, std::greater(), weight);
  for (const Record* kind : others) {
    if (targets_.size() < room && kind->TimeNs() >= 5 * kLeastShare * all_ns)
      targets_.push_back(kind);
  }
  turn_ = kShortestTurn;
  for (const Record* target : targets_) turn_ = std::max(turn_, target->longest_gap);
}

PassSet Focus::Wanted(WorkKey key) const {
  for (const Record* target : targets_) {
    if (target->kind.Holds(key)) return passes_ & ~target->counted;
  }
  return {};
}

bool Focus::IsWantedWithin(size_t pass, uint64_t launches) const {
  return passes_[pass] && std::ranges::any_of(targets_, [&](const Record* target) {
           const uint64_t next = target->last_seen + target->last_gap;
           return !target->counted[pass] && next > now_ && next - now_ <= launches;
         });
}

PassSet Focus::WantedOfAny() const {
  PassSet wanted;
  for (const Record* target : targets_) wanted |= passes_ & ~target->counted;
  return wanted;
}

}  // namespace ridge::collector

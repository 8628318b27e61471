#include "analysis/program/step_finder.hpp"

#include <algorithm>
#include <span>
#include <tuple>
#include <utility>

namespace ridge::timeline {
namespace {

constexpr size_t kMostHeld = size_t{1} << 17;

}  // namespace

void StepFinder::Add(const Event& work, int32_t gpu) {
  if (!gpu_) std::tie(gpu_, track_) = std::pair(gpu, work.track);
  if (gpu != gpu_) {
    times_.back().duration_ns += work.duration_ns;
    return;
  }
  if (tokens_.size() == kMostHeld) Cut(false);
  const bool is_node = work.flags & kGraphNode;
  const bool follows =
      is_node && work.flow != 0 && std::exchange(last_graph_flow_, work.flow) == work.flow;
  tokens_.push_back({work.name, work.detail, static_cast<float>(work.duration_ns), follows});
  // What is left of a break goes with the work that begins in it.
  const int64_t left_ns =
      times_.empty() ? 0 : std::max<int64_t>(break_until_ns_ - work.begin_ns, 0);
  if (left_ns > 0) times_.back().break_ns -= left_ns;
  times_.push_back({work.begin_ns, work.duration_ns, work.End(), left_ns});
}

void StepFinder::AddBreak(const Window& stretch) {
  const int64_t more_ns = stretch.end_ns - std::max(stretch.begin_ns, break_until_ns_);
  if (times_.empty() || more_ns <= 0) return;
  times_.back().break_ns += more_ns;
  break_until_ns_ = stretch.end_ns;
}

void StepFinder::AddTurn(size_t begin, size_t end, int64_t end_ns) {
  Event turn{.begin_ns = times_[begin].begin_ns, .track = track_, .kind = EventKind::kRange};
  int64_t break_ns = 0;
  for (const Times& work : std::span(times_).subspan(begin, end - begin)) {
    if (work.break_ns == 0) current_.sum.gpu_ns += static_cast<double>(work.duration_ns);
    break_ns += work.break_ns;
  }
  turn.duration_ns = end_ns - turn.begin_ns;
  if (break_ns > 0) turn.flags = kUnfinished;
  if (lists_turns_) current_.turns.push_back(turn);
  turn.duration_ns = std::max<int64_t>(turn.duration_ns - break_ns, 0);
  current_.sum.Add(turn, 0);
  current_.work += end - begin;
}

void StepFinder::EndLoop() {
  if (current_.work > best_.work) best_ = std::move(current_);
  current_ = {};
  loop_.reset();
  marker_.reset();
}

void StepFinder::Cut(bool is_last) {
  if (!loop_) loop_ = FindLoop(tokens_);
  size_t begin = 0;
  for (size_t i = marker_ ? *marker_ + 1 : 0; loop_ && i < tokens_.size(); ++i) {
    if (!loop_->IsMarkedBy(tokens_[i])) continue;
    const size_t next = std::max(i - std::min(i, loop_->lead), marker_ ? *marker_ + 1 : 0);
    if (marker_) AddTurn(begin, next, times_[next].begin_ns);
    begin = next;
    marker_ = i;
  }
  // The last turn is taken to be as long as the others, and ends with its work.
  if (loop_ && marker_ && (is_last || tokens_.size() - begin > kMostHeld / 2)) {
    const size_t end = std::min(begin + loop_->length, tokens_.size());
    const auto turn = std::span(times_).subspan(begin, end - begin);
    AddTurn(begin, end, std::ranges::max(turn, {}, &Times::end_ns).end_ns);
    EndLoop();
    begin = end;
  } else if (marker_) {
    *marker_ -= begin;
  } else {
    begin = tokens_.size() / 2;  // A loop may have begun in the rest.
  }
  tokens_.erase(tokens_.begin(), tokens_.begin() + static_cast<std::ptrdiff_t>(begin));
  times_.erase(times_.begin(), times_.begin() + static_cast<std::ptrdiff_t>(begin));
}

StepFinder::Found StepFinder::Finish() {
  Cut(true);
  // What follows a short loop may be a longer one.
  if (tokens_.size() > best_.work && best_.work > 0) Cut(true);
  return std::move(best_);
}

}  // namespace ridge::timeline

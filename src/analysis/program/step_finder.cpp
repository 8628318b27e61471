#include "analysis/program/step_finder.hpp"

#include <algorithm>
#include <span>
#include <utility>

namespace ridge::timeline {
namespace {

constexpr size_t kMostHeld = size_t{1} << 17;

// The beginning up to which usual turns outweigh the others most. Warm-up does not count.
size_t EndOfFit(std::span<const size_t> beginnings, size_t usual_length) {
  size_t best = 0;
  int64_t surplus = 0;
  for (size_t i = 1; i < beginnings.size(); ++i) {
    const size_t length = beginnings[i] - beginnings[i - 1];
    surplus += (IsAbout(length, usual_length) ? 1 : -1) * static_cast<int64_t>(length);
    if (surplus > 0) best = i;
    if (surplus > 0 || best == 0) surplus = 0;
  }
  return best;
}

}  // namespace

void StepFinder::Add(const Event& work) {
  if (tokens_.size() == kMostHeld) {
    while (tokens_.size() > kMostHeld / 2) Cut(false);
  }
  const bool is_node = work.flags & kGraphNode;
  const bool follows =
      is_node && work.flow != 0 && std::exchange(last_graph_flow_, work.flow) == work.flow;
  tokens_.push_back({work.name, work.detail, static_cast<float>(work.duration_ns), follows});
  // What is left of a break goes with the work that begins in it.
  const int64_t left_ns = std::max<int64_t>(break_until_ns_ - work.begin_ns, 0);
  if (left_ns > 0 && !times_.empty()) times_.back().break_ns -= left_ns;
  const bool is_cut_off = work.flags & kUnfinished;
  times_.push_back({work.begin_ns, work.duration_ns, left_ns + is_cut_off});
}

void StepFinder::AddBreak(const Window& stretch) {
  const int64_t more_ns = stretch.end_ns - std::max(stretch.begin_ns, break_until_ns_);
  if (more_ns <= 0) return;
  if (!times_.empty()) times_.back().break_ns += more_ns;
  break_until_ns_ = stretch.end_ns;
}

void StepFinder::AddTurn(Found& found, size_t begin, size_t end, int64_t end_ns, bool is_whole) {
  Event turn{.begin_ns = times_[begin].begin_ns, .track = queue_, .kind = EventKind::kRange};
  int64_t break_ns = 0;
  for (const Times& work : std::span(times_).subspan(begin, end - begin)) {
    if (work.break_ns == 0) found.sum.gpu_ns += static_cast<double>(work.duration_ns);
    break_ns += work.break_ns;
  }
  turn.duration_ns = end_ns - turn.begin_ns;
  if (break_ns > 0 || !is_whole) turn.flags = kUnfinished;
  if (lists_turns_) found.turns.push_back(turn);
  turn.duration_ns = std::max<int64_t>(turn.duration_ns - break_ns, 0);
  found.sum.Add(turn, 0);
  found.work += end - begin;
}

// One that no other follows is taken to be as long as usual, and ends with its work.
size_t StepFinder::AddLastTurn(Found& found, size_t begin, size_t limit) {
  const size_t end = std::min(begin + found.loop.length, limit);
  int64_t end_ns = 0;
  for (const Times& work : std::span(times_).subspan(begin, end - begin))
    end_ns = std::max(end_ns, work.begin_ns + work.duration_ns);
  AddTurn(found, begin, end, end_ns, 10 * (end - begin) >= 9 * found.loop.length);
  return end;
}

std::vector<size_t> StepFinder::BeginningsOf(const Loop& loop) const {
  std::vector<size_t> beginnings;
  size_t after_marker = 0;
  for (size_t i = 0; i < tokens_.size(); ++i) {
    if (!loop.IsMarkedBy(tokens_[i])) continue;
    beginnings.push_back(std::max(i - std::min(i, loop.lead), std::exchange(after_marker, i + 1)));
  }
  return beginnings;
}

size_t StepFinder::FollowLoop(Found& found, bool is_last) {
  constexpr size_t kLongestStray = 4;  // In turns. More work than that is no part of the loop.
  const size_t usual = found.loop.length;
  std::vector<size_t> beginnings = BeginningsOf(found.loop);
  const size_t fit = EndOfFit(beginnings, usual);
  const bool has_ended = tokens_.size() - beginnings[fit] > kLongestStray * usual + 64;
  if (has_ended) beginnings.resize(fit + 1);
  for (size_t i = 1; i < beginnings.size(); ++i) {
    const auto [begin, end] = std::pair(beginnings[i - 1], beginnings[i]);
    if (end - begin > kLongestStray * usual && found.sum.count > 0) {
      AddLastTurn(found, begin, end);
    } else {
      AddTurn(found, begin, end, times_[end].begin_ns, true);
    }
  }
  const bool goes_on = !has_ended && !is_last && beginnings.back() > 0;
  current_ = goes_on ? &found : nullptr;
  return goes_on ? beginnings.back() : AddLastTurn(found, beginnings.back(), tokens_.size());
}

// A loop may come again, as training does after each evaluation.
StepFinder::Found* StepFinder::ChooseLoop() {
  constexpr size_t kMostLoops = 8;
  const std::optional<Loop> loop = FindLoop(tokens_);
  if (!loop) return nullptr;
  const size_t turns = BeginningsOf(*loop).size();
  for (Found& known : loops_) {
    if (IsAbout(loop->length, known.loop.length) && IsAbout(BeginningsOf(known.loop).size(), turns))
      return &known;
  }
  if (loops_.size() == kMostLoops)
    loops_.erase(std::ranges::min_element(loops_, {}, &Found::Weight));
  return &loops_.emplace_back(Found{*loop});
}

size_t StepFinder::Cut(bool is_last) {
  Found* const found = current_ ? current_ : ChooseLoop();
  // If there is none, one may have begun in the second half.
  const size_t taken = found ? FollowLoop(*found, is_last) : is_last ? 0 : tokens_.size() / 2;
  tokens_.erase(tokens_.begin(), tokens_.begin() + static_cast<std::ptrdiff_t>(taken));
  times_.erase(times_.begin(), times_.begin() + static_cast<std::ptrdiff_t>(taken));
  return taken;
}

StepFinder::Found StepFinder::Finish() {
  while (Cut(true) > 0) continue;
  const auto main = std::ranges::max_element(loops_, {}, &Found::Weight);
  return main == loops_.end() ? Found() : std::move(*main);
}

}  // namespace ridge::timeline

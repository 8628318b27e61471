#include "collect/job/recording_gate.hpp"

#include <algorithm>

namespace ridge::collect {
namespace {

using timeline::Window;

constexpr int64_t kNever = Window().end_ns;

}  // namespace

RecordingGate::RecordingGate(const record::Settings& settings)
    : schedule_(settings.schedule),
      needs_range_(!settings.ranges.empty()),
      open_by_program_(!settings.paused) {
  Update(0);
}

void RecordingGate::SetOpenByProgram(bool open, int64_t time_ns) {
  open_by_program_ = open;
  is_visited_ &= open;
  Update(time_ns);
}

void RecordingGate::SetVisited(bool visited, int64_t time_ns) {
  is_visited_ = visited;
  Update(time_ns);
}

void RecordingGate::CountRange(int change, int64_t time_ns) {
  open_ranges_ += change;
  Update(time_ns);
}

void RecordingGate::Update(int64_t time_ns) {
  constexpr size_t kMostRemembered = size_t{1} << 16;
  const bool was_open = !allowed_.empty() && allowed_.back().end_ns == kNever;
  const bool is_open = (open_by_program_ || is_visited_) && (!needs_range_ || open_ranges_ > 0);
  if (is_open == was_open) return;
  if (was_open) {
    allowed_.back().end_ns = std::max(time_ns, allowed_.back().begin_ns);
  } else if (!allowed_.empty() && time_ns <= allowed_.back().end_ns) {
    allowed_.back().end_ns = kNever;  // Another thread's news overtook this one's.
  } else {
    allowed_.push_back({time_ns, kNever});
    if (allowed_.size() > kMostRemembered) allowed_.pop_front();
  }
}

std::optional<Window> RecordingGate::StretchFrom(int64_t time_ns) const {
  for (;;) {
    const auto allowed = std::ranges::lower_bound(allowed_, time_ns, {}, &Window::end_ns);
    const int64_t start_ns = schedule_.StartFrom(time_ns);
    if (allowed == allowed_.end() || start_ns == INT64_MAX) return std::nullopt;
    const int64_t end_ns = schedule_.duration_ns ? start_ns + schedule_.duration_ns : kNever;
    const Window both{std::max(allowed->begin_ns, start_ns), std::min(allowed->end_ns, end_ns)};
    if (both.begin_ns <= both.end_ns) return both;
    time_ns = both.begin_ns;
  }
}

bool RecordingGate::Cut(timeline::Event& event) const {
  const std::optional<Window> first = StretchFrom(event.begin_ns);
  if (!first || first->begin_ns > event.End()) return false;
  int64_t end_ns = first->end_ns;
  while (end_ns < event.End()) {
    const std::optional<Window> next = StretchFrom(end_ns + 1);
    if (!next || next->begin_ns > event.End()) break;
    end_ns = next->end_ns;
  }
  if (first->begin_ns <= event.begin_ns && end_ns >= event.End()) return true;
  end_ns = std::min(end_ns, event.End());
  event.begin_ns = std::max(event.begin_ns, first->begin_ns);
  event.duration_ns = end_ns - event.begin_ns;
  event.flags |= timeline::kUnfinished;
  return true;
}

std::vector<Window> RecordingGate::TakePausesBefore(int64_t time_ns) {
  std::vector<Window> pauses;
  if (!pauses_given_until_ns_) pauses_given_until_ns_ = time_ns;
  for (auto stretch = StretchFrom(*pauses_given_until_ns_); stretch && stretch->end_ns < time_ns;) {
    const std::optional<Window> next = StretchFrom(stretch->end_ns + 1);
    if (!next || next->begin_ns > time_ns) break;
    pauses.push_back({stretch->end_ns, next->begin_ns});
    pauses_given_until_ns_ = next->begin_ns;
    stretch = next;
  }
  return pauses;
}

}  // namespace ridge::collect

#include "store/build/nested_sites.hpp"

#include <algorithm>

namespace ridge {

using timeline::Event;
using timeline::FrameKind;

void NestedSites::Learn(const Event& event) {
  const bool is_frame = event.kind == timeline::EventKind::kRange && event.site != 0;
  if (!is_frame && !(IsApiCall(event.kind) && event.flow != 0)) return;
  std::vector<Open>& open = open_[event.track];
  while (!open.empty() && open.back().end_ns <= event.begin_ns) open.pop_back();
  Process& process = processes_[tables_.Tracks()[event.track].process];
  if (is_frame) return AddRange(event, open, process);
  if (!open.empty()) process.calls[event.flow] = SiteOf(open);
}

void NestedSites::AddRange(const Event& range, std::vector<Open>& open, Process& process) {
  constexpr size_t kDeepest = 256;
  if (open.size() == kDeepest) return;
  Open added{range.End(), frames_[range.site - 1], 0, 0, range.value < 0};
  // A node has two ranges, one of them the engine's.
  if (added.is_backward && !open.empty() && open.back().frame.name == added.frame.name) return;
  auto& origins = process.origins[std::ranges::any_of(open, &Open::is_backward)];
  const auto sequence = static_cast<int64_t>(std::min(std::abs(range.value), kNoSequence));
  if (added.is_backward) {
    // One that stores a parameter's gradient has no number, and follows the one that worked it out.
    if (-range.value < kNoSequence)
      process.last_cause = origins.contains(sequence) ? origins[sequence] : 0;
    added.cause = process.last_cause;
  }
  if (added.frame.kind == FrameKind::kModule) {
    const auto outer = std::ranges::find(open.rbegin(), open.rend(), FrameKind::kModule,
                                         [](const Open& one) { return one.frame.kind; });
    const auto& names = tables_.Names();
    constexpr size_t kLongestPath = 300;
    if (outer != open.rend() &&
        names[outer->frame.name].size() + names[added.frame.name].size() < kLongestPath)
      added.frame.name = tables_.AddName(names[outer->frame.name] + "." + names[added.frame.name]);
  }
  open.push_back(added);
  // Of the operators with one number, the last made the node.
  if (range.value > 0) origins[sequence] = SiteOf(open);
}

uint32_t NestedSites::SiteOf(std::span<Open> open) {
  if (open.empty()) return 0;
  Open& own = open.back();
  if (own.site != 0) return own.site;
  own.frame.parent = own.cause != 0 ? own.cause : SiteOf(open.first(open.size() - 1));
  return own.site = tables_.AddStack(own.frame);
}

void NestedSites::Apply(Event& event) const {
  if (event.kind == timeline::EventKind::kRange) event.value = event.site = 0;
  if (event.flow == 0) return;
  const auto& calls = processes_[tables_.Tracks()[event.track].process].calls;
  if (const auto call = calls.find(event.flow); call != calls.end()) event.site = call->second;
}

}  // namespace ridge

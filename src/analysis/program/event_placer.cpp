#include "analysis/program/event_placer.hpp"

#include <algorithm>
#include <optional>
#include <utility>

#include "analysis/program/range_times.hpp"

namespace ridge::timeline {
namespace {

Step* StepAt(std::vector<Step>& steps, int64_t time_ns) {
  const auto after = std::ranges::upper_bound(steps, time_ns, {},
                                              [](const Step& step) { return step.range.begin_ns; });
  return after != steps.begin() && time_ns < after[-1].range.End() ? &after[-1] : nullptr;
}

bool HasCallers(EventKind kind) {
  return kind == EventKind::kSample || kind == EventKind::kLockWait ||
         kind == EventKind::kConditionWait;
}

}  // namespace

EventPlacer::EventPlacer(const Timeline& timeline, const Summary* summary)
    : tables_(timeline.GetTables()), launches_(tables_), processes_(tables_.Processes().size()) {
  AddContexts();
  is_step_name_.resize(tables_.Names().size());
  if (!summary || !summary->steps) return;
  const timeline::Steps& steps = *summary->steps;
  for (const Event& turn : steps.turns)
    AddStep(turn, processes_[tables_.Tracks()[turn.track].process]);
  is_step_name_ = NamesOfSteps(tables_, steps);
}

uint32_t EventPlacer::ChildOf(uint32_t parent, StackFrame frame) {
  frame.parent = parent;
  const auto [child, is_new] = children_.try_emplace(frame, contexts_.size() + 1);
  if (is_new) {
    contexts_.push_back({child->second, parent, tables_.Names()[frame.name],
                         frame.kind == FrameKind::kPlain, frame});
  }
  return child->second;
}

void EventPlacer::AddContexts() {
  while (context_of_stack_.size() < launches_.Stacks().size()) {
    const StackFrame& frame = launches_.Stacks()[context_of_stack_.size()];
    context_of_stack_.push_back(ChildOf(context_of_stack_[frame.parent], frame));
  }
}

uint32_t EventPlacer::Within(uint32_t context, uint32_t site) {
  if (context == 0 || site == 0) return context + context_of_stack_[site];
  uint32_t& placed = placed_sites_[uint64_t{context} << 32 | site];
  if (placed != 0) return placed;
  std::vector<StackFrame> frames;
  for (; site != 0; site = frames.back().parent) frames.push_back(tables_.Stacks()[site]);
  for (; !frames.empty(); frames.pop_back()) context = ChildOf(context, frames.back());
  return placed = context;
}

// torch.profiler draws a thread's range again on each queue that ran its work.
void EventPlacer::AddStep(const Event& range, ProcessSteps& process) const {
  const bool is_on_gpu = tables_.Tracks()[range.track].kind == TrackKind::kQueue;
  if (is_on_gpu && !process.are_on_gpu) return;
  if (!is_on_gpu && std::exchange(process.are_on_gpu, false)) process.steps.clear();
  process.steps.push_back(
      {.number = static_cast<int32_t>(process.steps.size()),
       .range = range,
       .is_true = !(range.flags & kUnfinished) && range.begin_ns >= process.disturbed_until_ns});
}

Place EventPlacer::Add(const Event& event) {
  ProcessSteps& process = processes_[tables_.Tracks()[event.track].process];
  if (IsNamedRange(event) && is_step_name_[event.name] && !launches_.IsRecursive(event))
    AddStep(event, process);
  launches_.Add(event);
  AddContexts();

  const LaunchTracker::Launch launch = launches_.LaunchOf(event);
  const uint32_t context = Within(context_of_stack_[launch.ranges], event.site);
  for (uint32_t id = context; HasCallers(event.kind) && id != 0 && contexts_[id - 1].is_range;) {
    contexts_[id - 1].is_range = false;
    id = contexts_[id - 1].parent;
  }
  const bool is_disturbed = (event.flags & kDisturbed) != 0;
  if (is_disturbed && event.kind == EventKind::kPause)
    process.disturbed_until_ns = std::max(process.disturbed_until_ns, event.End());
  Step* step = StepAt(process.steps,
                      launch.call && !process.are_on_gpu ? launch.call->begin_ns : event.begin_ns);
  if (step && IsGpuWork(event.kind)) step->gpu_ns += event.duration_ns;
  if (step && is_disturbed) step->is_true = false;
  return {context, step ? step->number : -1};
}

std::vector<Step> EventPlacer::Steps() const {
  std::vector<Step> all;
  for (const ProcessSteps& process : processes_)
    all.insert(all.end(), process.steps.begin(), process.steps.end());
  return all;
}

uint32_t EventPlacer::ContextOf(const std::vector<std::string>& ranges) const {
  uint32_t context = 0;
  for (const std::string& name : ranges) {
    const auto child = children_.find({context, tables_.FindName(name).value_or(0)});
    if (child == children_.end()) return 0;
    context = child->second;
  }
  return context;
}

}  // namespace ridge::timeline

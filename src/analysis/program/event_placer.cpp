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
  if (steps.are_inferred) return;
  for (size_t i = 0; i < is_step_name_.size(); ++i) {
    const std::string& name = tables_.Names()[i];
    is_step_name_[i] = name == steps.range.name || FamilyOf(name) == steps.range.name;
  }
}

void EventPlacer::AddContexts() {
  while (context_of_stack_.size() < launches_.Stacks().size()) {
    const StackFrame& frame = launches_.Stacks()[context_of_stack_.size()];
    const Context context{static_cast<uint32_t>(contexts_.size() + 1),
                          context_of_stack_[frame.parent], tables_.Names()[frame.name]};
    const auto [child, is_new] = children_.try_emplace({context.parent, context.name}, context.id);
    if (is_new) contexts_.push_back(context);
    context_of_stack_.push_back(child->second);
  }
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
  launches_.Add(event);
  if (event.kind == EventKind::kRange && is_step_name_[event.name]) AddStep(event, process);
  AddContexts();

  const LaunchTracker::Launch launch = launches_.LaunchOf(event);
  const uint32_t context = context_of_stack_[launch.ranges];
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
    const auto child = children_.find({context, name});
    if (child == children_.end()) return 0;
    context = child->second;
  }
  return context;
}

}  // namespace ridge::timeline

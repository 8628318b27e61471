#include "analysis/program/summary.hpp"
#include "tables/results/results.hpp"

namespace ridge::timeline {
static tables::Type TypeOf(Use) { return tables::WordsUpTo(Use(kUseCount - 1), "Use"); }
}  // namespace ridge::timeline

namespace ridge::tables {
namespace {

using timeline::RangeTotal;
using timeline::Summary;
using timeline::ThreadTime;
using timeline::Total;
using timeline::UseTimes;

constexpr std::string_view kStackMeaning = "Function names, outermost first.";

Shape<timeline::Process> ProcessShape() {
  return {{"rank", &timeline::Process::rank, "The process's rank."},
          {"pid", &timeline::Process::pid, "Its process id."}};
}

Shape<UseTimes> UsesShape() {
  Shape<UseTimes> shape{{"total_ns", &UseTimes::Total, "The sum of the parts."}};
  for (size_t i = 0; i < timeline::kUseCount; ++i) {
    shape.Add({std::string(Name(timeline::Use(i))) + "_ns",
               [i](const UseTimes& uses) { return uses.ns[i]; }, "A part of the GPU's time."});
  }
  shape.Add({"exposed_communication_ns", &UseTimes::exposed_communication_ns,
             "The part of the kernels' time in which collectives ran, and no other kernel did."});
  return shape;
}

Shape<Total> TotalShape() {
  return {{"name", &Total::name, "That of the events."},
          {"count", &Total::count, "How many there were."},
          {"total_ns", &Total::total_ns, "Their time."},
          {"max_ns", &Total::max_ns, "The longest."},
          {When(&Total::unfinished),
           {{"unfinished", &Total::unfinished, "Those that never ended, or were cut off."},
            {"unfinished_ns", &Total::unfinished_ns, "Their part of the total."}}}};
}

Shape<RangeTotal> RangeShape() {
  return {TotalShape(),
          {"min_ns", &RangeTotal::min_ns, "The shortest."},
          {"median_ns", &RangeTotal::median_ns, "Within 0.5%."},
          {"p95_ns", &RangeTotal::p95_ns, "Within 0.5%."},
          {"gpu_ns", IfAny(&RangeTotal::gpu_ns), "Of the work that was launched inside them."}};
}

Shape<timeline::Steps> StepsShape() {
  using timeline::DurationBin;
  using timeline::Steps;
  using timeline::StepStretch;
  return {{&Steps::range,
           {RangeShape(), {"slowest_start_ns", &RangeTotal::slowest_begin_ns, "When it began."}}},
          {"source", [](const Steps& own) { return own.are_inferred ? "inferred" : "range"; },
           "`range`, or `inferred` from the GPU's work; then the name is empty."},
          {"partial", IfAny(&Steps::are_partial), "If only the first 16 processes or GPUs count."},
          {"warm_up_count", &Steps::warm_up_count, "The first steps, while they are far slower."},
          {"warm_up_ns", &Steps::warm_up_ns, "Their time."},
          {"steady_mean_ns", &Steps::steady_mean_ns, "Of the others."},
          {"course",
           &Steps::course,
           "The first process's steps in their order, in up to 64 stretches.",
           {{"first_step", &StepStretch::first, "From 0."},
            {"count", &StepStretch::count, "The steps."},
            {"start_ns", &StepStretch::begin_ns, "When the first began."},
            {"mean_ns", &StepStretch::MeanNs, "Of those that were not cut off or disturbed."}}},
          {"histogram",
           &Steps::histogram,
           "The steps by their duration.",
           {{"from_ns", &DurationBin::from_ns, "Included."},
            {"to_ns", &DurationBin::to_ns, "Not included."},
            {"count", &DurationBin::count, "The steps."}}}};
}

Shape<Summary> GpuSideShape() {
  using timeline::CopyTotal;
  using timeline::Gap;
  using timeline::GpuTime;
  return {
      {When([](const Summary& summary) { return !summary.gpus.empty(); }),
       {{"gpu_time", &Summary::gpu_uses, "What the GPUs did, or why they idled.", UsesShape()},
        {"main_phase", &Summary::main_phase_uses, "The same without set-up.", UsesShape()}}},
      {"gpus",
       &Summary::gpus,
       "Each GPU as one process used it.",
       {{&GpuTime::process, ProcessShape()},
        {"gpu_id", &GpuTime::gpu, "The GPU."},
        {&GpuTime::uses, UsesShape()}}},
      {"gaps",
       &Summary::gaps,
       "The longest times in which a GPU was idle.",
       {{"rank", &Gap::rank, "The rank that left it idle."},
        {"gpu_id", &Gap::gpu, "The GPU."},
        {"start_ns", &Gap::begin_ns, "When the gap began."},
        {"duration_ns", &Gap::duration_ns, "Its length."},
        {"cause", &Gap::cause, "Of most of it."},
        {"during", IfAny(&Gap::during), "The call, wait or range that the CPU was in."},
        {"line", IfAny(&Gap::line), "The user's line that ended it."},
        {"stack", IfAny(&Gap::stack), "The stack of the thread that ended it, outermost first."}}},
      {"copies",
       &Summary::copies,
       "Copies and fills, by kind.",
       {TotalShape(),
        {"bytes", &CopyTotal::bytes, "What they moved."},
        {"pageable_ns", &CopyTotal::pageable_ns, "The time of those of pageable memory."}}},
      {"calls", &Summary::calls, "Calls of the GPU's API.", TotalShape()}};
}

Shape<ThreadTime> ThreadShape() {
  const auto if_waits = [](const ThreadTime& thread, const Summary& summary) {
    return If(!summary.waits.empty(), thread.mutex_ns);
  };
  const auto if_sampled = [](const ThreadTime& thread, const Summary& summary) {
    return summary.sampled_ns > 0 ? &thread : nullptr;
  };
  return {{&ThreadTime::process, ProcessShape()},
          {"name", &ThreadTime::label, "The thread's."},
          {"mutex_ns", if_waits, "Waiting for mutexes."},
          {if_sampled,
           {{"sampled_ns", &ThreadTime::sampled_ns, "On a CPU."},
            {"blocked_ns", &ThreadTime::blocked_ns, "Asleep."},
            {"preempted_ns", &ThreadTime::preempted_ns, "Ready to run, and waiting for a CPU."},
            {"switches", &ThreadTime::switches, "Context switches."}}}};
}

Shape<Summary> CpuSideShape() {
  using timeline::FunctionTime;
  using timeline::WaitTotal;
  const auto kind = [](const WaitTotal& wait) { return wait.is_mutex ? "mutex" : "condition"; };
  return {{"sampled_ns", IfAny(&Summary::sampled_ns), "The CPU time that samples cover."},
          {"functions",
           &Summary::functions,
           "By their own time.",
           {{"name", &FunctionTime::name, "The function's."},
            {"self_ns", &FunctionTime::self_ns, "In its own code."},
            {"total_ns", &FunctionTime::total_ns, "With the functions that it calls."},
            {"stack", &FunctionTime::stack, kStackMeaning}}},
          {"waits",
           &Summary::waits,
           "By the function that waited.",
           {TotalShape(),
            {"kind", kind, "mutex or condition."},
            {"stack", &WaitTotal::stack, kStackMeaning}}},
          {"threads", &Summary::threads, "Those that were sampled or waited.", ThreadShape()}};
}

}  // namespace

Shape<Summary> TimelineShape() {
  using timeline::CounterRange;
  return {{"wall_ns", &Summary::wall_ns, "From the first event to the last."},
          {"recorded_ns", &Summary::recorded_ns, "The same less breaks and disturbed time."},
          {"disturbed_ns", IfAny(&Summary::disturbed_ns), "In which counting held the program up."},
          {"disturbed_launches", IfAny(&Summary::disturbed_launches), "The launches in that time."},
          {"processes", &Summary::process_count, "Those that were recorded."},
          {"events", &Summary::event_count, "Those that were recorded."},
          {"dropped_events", [](const Summary& all) { return all.facts.dropped; }, "Those lost."},
          {"finished", [](const Summary& all) { return !all.facts.is_unfinished; },
           "Whether the recording came to its end."},
          GpuSideShape(),
          {"ranges", &Summary::ranges, "The ranges that the program marked.", RangeShape()},
          {"steps", &Summary::steps, "The program's steps or frames.", StepsShape()},
          CpuSideShape(),
          {"counters",
           &Summary::counters,
           "Values that were sampled over time.",
           {{&CounterRange::process, ProcessShape()},
            {"name", &CounterRange::label, "The counter's."},
            {"unit", &CounterRange::unit, "Of its values."},
            {"min", &CounterRange::min, "The least."},
            {"max", &CounterRange::max, "The greatest."}}}};
}

}  // namespace ridge::tables

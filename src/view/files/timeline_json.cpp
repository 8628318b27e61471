#include "view/files/timeline_json.hpp"

namespace ridge {
namespace {

using timeline::Summary;

void WriteProcess(const timeline::Process& process, JsonWriter& json) {
  json.Member("rank", process.rank);
  json.Member("pid", process.pid);
}

void WriteUses(const timeline::UseTimes& uses, JsonWriter& json) {
  json.Member("total_ns", uses.Total());
  for (size_t i = 0; i < timeline::kUseCount; ++i) {
    json.Member(std::string(Name(static_cast<timeline::Use>(i))) + "_ns", uses.ns[i]);
  }
}

void WriteTotal(const timeline::Total& total, JsonWriter& json) {
  json.Member("name", total.name);
  json.Member("count", total.count);
  json.Member("total_ns", total.total_ns);
  json.Member("max_ns", total.max_ns);
  if (total.unfinished == 0) return;
  json.Member("unfinished", total.unfinished);
  json.Member("unfinished_ns", total.unfinished_ns);
}

void WriteRange(const timeline::RangeTotal& range, JsonWriter& json) {
  WriteTotal(range, json);
  json.Member("min_ns", range.min_ns);
  json.Member("median_ns", range.median_ns);
  json.Member("p95_ns", range.p95_ns);
  if (range.gpu_ns > 0) json.Member("gpu_ns", range.gpu_ns);
}

void WriteStack(const std::vector<std::string>& stack, JsonWriter& json) {
  json.Key("stack").Array(stack, [&](const std::string& name) { json.Value(name); });
}

void WriteGpuSide(const Summary& summary, JsonWriter& json) {
  if (!summary.gpus.empty()) {
    json.Key("gpu_time").Object([&] { WriteUses(summary.gpu_uses, json); });
    json.Key("main_phase").Object([&] { WriteUses(summary.main_phase_uses, json); });
  }
  json.Key("gpus").Objects(summary.gpus, [&](const timeline::GpuTime& gpu) {
    WriteProcess(gpu.process, json);
    json.Member("gpu_id", gpu.gpu);
    WriteUses(gpu.uses, json);
  });
  json.Key("gaps").Objects(summary.gaps, [&](const timeline::Gap& gap) {
    json.Member("rank", gap.rank);
    json.Member("gpu_id", gap.gpu);
    json.Member("start_ns", gap.begin_ns);
    json.Member("duration_ns", gap.duration_ns);
    json.Member("cause", Name(gap.cause));
    if (!gap.during.empty()) json.Member("during", gap.during);
  });
  json.Key("copies").Objects(summary.copies, [&](const timeline::CopyTotal& copies) {
    WriteTotal(copies, json);
    json.Member("bytes", copies.bytes);
    json.Member("pageable_ns", copies.pageable_ns);
  });
  json.Key("calls").Objects(summary.calls,
                            [&](const timeline::Total& calls) { WriteTotal(calls, json); });
}

void WriteSteps(const timeline::Steps& steps, JsonWriter& json) {
  WriteRange(steps.range, json);
  json.Member("slowest_start_ns", steps.range.slowest_begin_ns);
  json.Key("histogram").Objects(steps.histogram, [&](const timeline::DurationBin& bin) {
    json.Member("from_ns", bin.from_ns);
    json.Member("to_ns", bin.to_ns);
    json.Member("count", bin.count);
  });
}

void WriteCpuSide(const Summary& summary, JsonWriter& json) {
  const bool has_samples = summary.sampled_ns > 0;
  if (has_samples) json.Member("sampled_ns", summary.sampled_ns);
  json.Key("functions").Objects(summary.functions, [&](const timeline::FunctionTime& function) {
    json.Member("name", function.name);
    json.Member("self_ns", function.self_ns);
    json.Member("total_ns", function.total_ns);
    WriteStack(function.stack, json);
  });
  json.Key("waits").Objects(summary.waits, [&](const timeline::WaitTotal& wait) {
    WriteTotal(wait, json);
    json.Member("kind", wait.is_mutex ? "mutex" : "condition");
    WriteStack(wait.stack, json);
  });
  json.Key("threads").Objects(summary.threads, [&](const timeline::ThreadTime& thread) {
    WriteProcess(thread.process, json);
    json.Member("name", thread.label);
    if (!summary.waits.empty()) json.Member("mutex_ns", thread.mutex_ns);
    if (!has_samples) return;
    json.Member("sampled_ns", thread.sampled_ns);
    json.Member("blocked_ns", thread.blocked_ns);
    json.Member("preempted_ns", thread.preempted_ns);
    json.Member("switches", thread.switches);
  });
}

}  // namespace

void WriteTimelineSummary(const Summary& summary, JsonWriter& json) {
  json.Member("wall_ns", summary.wall_ns);
  json.Member("recorded_ns", summary.recorded_ns);
  json.Member("processes", summary.process_count);
  json.Member("events", summary.event_count);
  json.Member("dropped_events", summary.facts.dropped);
  json.Member("finished", !summary.facts.is_unfinished);
  WriteGpuSide(summary, json);
  json.Key("ranges").Objects(summary.ranges,
                             [&](const timeline::RangeTotal& range) { WriteRange(range, json); });
  if (summary.steps) json.Key("steps").Object([&] { WriteSteps(*summary.steps, json); });
  WriteCpuSide(summary, json);
  json.Key("counters").Objects(summary.counters, [&](const timeline::CounterRange& counter) {
    WriteProcess(counter.process, json);
    json.Member("name", counter.label);
    json.Member("unit", counter.unit);
    json.Member("min", counter.min);
    json.Member("max", counter.max);
  });
}

}  // namespace ridge

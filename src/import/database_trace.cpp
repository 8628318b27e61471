#include "import/database_trace.hpp"

#include "base/error.hpp"
#include "base/text.hpp"
#include "import/traces/torch_frames.hpp"
#include "record/api_names.hpp"

namespace ridge {
namespace {

using timeline::Event;
using timeline::EventKind;
using timeline::TrackKind;

// Of ", seq = 4, op_id = 7, sizes = [[2], [2]]", which PyTorch puts after the names of its ranges.
std::string_view ValueIn(std::string_view fields, std::string_view key, std::string_view until) {
  const size_t start = fields.find(key);
  if (start == fields.npos) return {};
  fields.remove_prefix(start + key.size());
  return fields.substr(0, fields.find(until));
}

size_t StartOfTorchFields(std::string_view text) {
  for (size_t comma = 0; (comma = text.find(',', comma)) != text.npos; ++comma) {
    for (const std::string_view key : {", op_id = ", ", seq = ", ", sizes = "}) {
      if (text.substr(comma).starts_with(key)) return comma;
    }
  }
  return text.size();
}

}  // namespace

DatabaseTrace::DatabaseTrace(TraceBuilder& builder, std::string file_name, int32_t rank)
    : builder_(builder),
      file_name_(std::move(file_name)),
      rank_(rank),
      files_(builder.KeepsArgument("path", "/") ? Privacy::kWithPrivate : Privacy::kShared) {}

uint32_t DatabaseTrace::Reserve(int32_t pid, TrackKind kind, int32_t gpu, uint64_t id,
                                std::string_view name, std::string_view unit) {
  const auto [entry, is_new] = numbers_.try_emplace({pid, kind, gpu, id});
  if (!is_new) return entry->second;
  entry->second = builder_.ReserveTrack();
  timeline::Track& track = tracks_[entry->second];
  track = {kind, static_cast<uint32_t>(pid), gpu, id};
  track.name = name;
  track.unit = unit;
  if (timeline::IsOfGpu(track)) first_users_.try_emplace(gpu, pid);
  if (first_users_.size() > kMostGpusOfDatabase)
    throw Error("{} has more than the limit of {} GPUs", file_name_, kMostGpusOfDatabase);
  return entry->second;
}

uint32_t DatabaseTrace::Track(int32_t pid, TrackKind kind, uint64_t id) {
  return Reserve(pid, kind, 0, id);
}

uint32_t DatabaseTrace::Queue(int32_t pid, int32_t gpu, uint64_t stream) {
  return Reserve(pid, TrackKind::kQueue, gpu, stream);
}

uint32_t DatabaseTrace::Counter(int32_t gpu, std::string_view name, std::string_view unit,
                                std::optional<int32_t> pid) {
  if (!pid && first_users_.contains(gpu)) pid = first_users_[gpu];
  if (!pid && !tracks_.empty()) pid = static_cast<int32_t>(tracks_.begin()->second.process);
  return Reserve(pid.value_or(0), TrackKind::kGpuCounter, gpu, builder_.Name(name), name, unit);
}

uint32_t DatabaseTrace::HostCounter(int32_t pid, std::string_view name, std::string_view unit) {
  return Reserve(pid, TrackKind::kHostCounter, 0, builder_.Name(name), name, unit);
}

void DatabaseTrace::NameQueue(int32_t pid, int32_t gpu, uint64_t stream, std::string_view name) {
  const auto queue = numbers_.find({pid, TrackKind::kQueue, gpu, stream});
  if (queue != numbers_.end()) tracks_[queue->second].name = name;
}

std::set<int32_t> DatabaseTrace::ProcessesWithWork() const {
  std::set<int32_t> pids;
  for (const auto& [number, track] : tracks_) {
    if (track.kind == TrackKind::kQueue) pids.insert(static_cast<int32_t>(track.process));
  }
  return pids;
}

timeline::Process& DatabaseTrace::Process(int32_t pid) {
  return processes_.try_emplace(pid, timeline::Process{pid, rank_}).first->second;
}

Event DatabaseTrace::Call(std::string_view function) {
  const bool is_of_gpu = function.starts_with("cu") || function.starts_with("hip");
  const record::ApiRole role =
      is_of_gpu ? record::RoleOfApiFunction(function) : record::ApiRole{function};
  return {.flow = role.queues_work,
          .name = builder_.Name(role.name),
          .kind = IsWaitingCall(function) ? EventKind::kWait : EventKind::kCall};
}

// With its serial numbers, each of PyTorch's ranges would have a name of its own.
Event DatabaseTrace::Range(std::string_view text, bool may_be_operator) {
  const std::string_view name = text.substr(0, StartOfTorchFields(text));
  const std::string_view fields = text.substr(name.size());
  Event range{.name = builder_.Name(name), .kind = EventKind::kRange};
  if (fields.empty() || !may_be_operator) return range;
  const std::string_view sequence = ValueIn(fields, ", seq = ", ",");
  if (sequence.empty() && name.find("::") == name.npos) return range;
  operator_.name = name;
  operator_.arguments = {{"Sequence number", sequence},
                         {"Input Dims", ValueIn(fields, ", sizes = ", ", input_op_ids")},
                         {"Fwd thread id", name.find("Backward") == name.npos ? "" : "1"}};
  MarkTorchFrame(operator_, range, builder_);
  range.value = SequenceValueOf(operator_);
  return range;
}

void DatabaseTrace::Add(Event event, std::optional<int64_t> begin_ns,
                        std::optional<int64_t> end_ns) {
  const bool has_times = begin_ns >= 0 && end_ns >= begin_ns;
  if (has_times) {
    event.begin_ns = *begin_ns;
    event.duration_ns = *end_ns - *begin_ns;
  }
  if (!has_times || !TraceBuilder::HasSoundTimes(event)) {
    ++untimed_;
    return;
  }
  if (IsApiCall(event.kind) && event.flow != 0) {
    repairs_.AddCall(builder_.GetTables().Names()[event.name], event,
                     tracks_.at(event.track).process);
  }
  if (IsGpuWork(event.kind)) {
    repairs_.AddWork(event, tracks_.at(event.track).process);
  } else {
    builder_.Add(event);
  }
  is_empty_ = false;
  has_kernels_ |= event.kind == EventKind::kKernel;
}

void DatabaseTrace::AddPlaceholder(int64_t time_ns) {
  Add({.track = Track(0, TrackKind::kProcess),
       .name = builder_.Name("Start of recording"),
       .kind = EventKind::kMark},
      time_ns, time_ns);
}

void DatabaseTrace::AddNote(const char* code, std::string_view text) {
  builder_.AddNotes({{code, Format("{}: {}.", file_name_, text)}});
}

void DatabaseTrace::Finish(const std::function<record::Device(int32_t)>& describe) {
  bool is_cuda = false;
  for (const auto& [gpu, pid] : first_users_) {
    const record::Device device = describe(gpu);
    is_cuda |= device.vendor == "nvidia";
    builder_.GetTables().AddDevice(device);
  }
  const TraceRepairs::Outcome outcome =
      repairs_.Finish(is_cuda, [&](const Event& work) { builder_.Add(work); });
  builder_.GetFacts().omits_gpu_work |= outcome.omits_gpu_work;
  for (const auto& [code, text] : outcome.notes) AddNote(code.c_str(), text);
  for (auto& [number, track] : tracks_) {
    const auto pid = static_cast<int32_t>(track.process);
    if (track.kind == TrackKind::kThread || track.kind == TrackKind::kScheduling)
      track.name = ThreadName(pid, track.id);
    if (track.kind >= TrackKind::kGpuCounter) track.id = 0;
    builder_.DefineTrack(number, Process(pid), track);
  }
  if (untimed_ > 0) {
    AddNote("damaged_events",
            Format("{} set aside for lacking a sound begin or end", Count(untimed_, "event")));
  }
}

}  // namespace ridge

#include "import/traces/viewer_trace.hpp"

#include <algorithm>
#include <cmath>
#include <set>

#include "base/error.hpp"
#include "base/text.hpp"
#include "store/timeline/kind_names.hpp"

namespace ridge {
namespace {

using timeline::Event;
using timeline::TrackKind;

// Takes "GPU 2 " off the front of a track's name.
std::optional<int32_t> TakeGpu(std::string_view& name) {
  constexpr std::string_view kPrefix = "GPU ";
  const size_t end = name.find(' ', kPrefix.size());
  if (!name.starts_with(kPrefix) || end == std::string_view::npos) return std::nullopt;
  const auto gpu = ParseInteger(name.substr(kPrefix.size(), end - kPrefix.size()));
  if (!gpu) return std::nullopt;
  name.remove_prefix(end + 1);
  return static_cast<int32_t>(*gpu);
}

// Takes " (LABEL 3)" off the end of a name.
std::optional<int64_t> TakeBracketed(std::string_view& name, std::string_view label) {
  const size_t start = name.rfind(label);
  if (start == std::string_view::npos || !name.ends_with(')')) return std::nullopt;
  const std::string_view inside = name.substr(start + label.size());
  const std::optional<int64_t> number = ParseInteger(inside.substr(0, inside.size() - 1));
  if (number) name = name.substr(0, start);
  return number;
}

// 7 for "stream 7" and "queue 7". A queue with another name has no number, but must still differ.
uint64_t StreamNumber(std::string_view name, uint64_t id) {
  if (name.empty()) return id;
  const std::vector<std::string_view> words = Split(name, ' ');
  const bool is_numbered = words.size() == 2 && (EqualsIgnoringCase(words[0], "stream") ||
                                                 EqualsIgnoringCase(words[0], "queue"));
  const int64_t number = is_numbered ? ParseInteger(words[1]).value_or(-1) : -1;
  return number >= 0 ? static_cast<uint64_t>(number) : uint64_t{1} << 62 | id;
}

// torch.profiler writes "thread 41 (python)", and labels add the number again.
std::string ThreadName(std::string_view name, uint64_t tid) {
  const std::string prefix = Format("thread {} (", tid);
  if (!name.starts_with(prefix) || !name.ends_with(')')) return std::string(name);
  return std::string(name.substr(prefix.size(), name.size() - prefix.size() - 1));
}

}  // namespace

ViewerTrace::Track& ViewerTrace::AddTrack() {
  Track& track = tracks_.emplace_back();
  track.number_ = builder_.ReserveTrack();
  return track;
}

Event ViewerTrace::Open(Track& track, const FiledEvent& filed) {
  auto [event, gpu] = interpreter_.Interpret(filed, /*is_slice=*/true);
  if (!repairs_ && event.flow != 0 && !filed.Argument("correlation").empty()) repairs_.emplace();
  if (repairs_ && IsApiCall(event.kind)) repairs_->AddCall(filed.name, event);
  has_merged_events_ |= filed.category == timeline::kMergedCategory;
  builder_.GetFacts().keeps_marks |=
      event.kind == timeline::EventKind::kPause && (event.flags & timeline::kDisturbed);
  has_kernels_ |= event.kind == timeline::EventKind::kKernel;
  track.has_calls_ |= IsApiCall(event.kind);
  if (IsApiCall(event.kind) && filed.name.starts_with("cu")) api_ = GpuApi::kCuda;
  if (IsApiCall(event.kind) && filed.name.starts_with("hip")) api_ = GpuApi::kRocm;
  event.track = track.number_;
  if (IsGpuWork(event.kind)) {
    const auto [queue, is_new] = track.queues_.try_emplace(gpu);
    if (is_new) queue->second = builder_.ReserveTrack();
    event.track = queue->second;
  }
  return event;
}

void ViewerTrace::Add(const Event& event) {
  constexpr size_t kMostHeld = 100'000;
  if (!TraceBuilder::HasSoundTimes(event)) return CountDamaged();
  if (event.begin_ns == 0 && at_zero_.size() < kMostHeld) return at_zero_.push_back(event);
  first_ns_ = std::min(first_ns_, event.begin_ns);
  Pass(event);
}

void ViewerTrace::Pass(const Event& event) {
  if (repairs_ && IsGpuWork(event.kind)) return repairs_->AddWork(event);
  Store(event);
}

// CUPTI gives a time of 0 to what it could not time, while Kineto's clock has run for days.
void ViewerTrace::AddHeldEvents() {
  constexpr int64_t kMinuteNs = 60'000'000'000;
  const bool is_zero_a_fault = repairs_ && first_ns_ > kMinuteNs && first_ns_ != INT64_MAX;
  for (const Event& event : at_zero_) {
    if (!is_zero_a_fault) {
      Pass(event);
    } else if (event.kind == timeline::EventKind::kKernel) {
      repairs_->AddUntimedKernel(event);
    } else {
      CountDamaged();
    }
  }
  if (!repairs_) return;
  const bool is_cuda =
      api_ == GpuApi::kCuda || (!devices_.empty() && devices_.begin()->second.vendor == "nvidia");
  const TraceRepairs::Outcome outcome =
      repairs_->Finish(is_cuda, [&](const Event& work) { Store(work); });
  builder_.GetFacts().omits_gpu_work |= outcome.omits_gpu_work;
  for (const auto& [code, text] : outcome.notes) AddNote(code, text);
}

void ViewerTrace::AddSlice(Event opened, int64_t end_ns) {
  opened.duration_ns = end_ns - opened.begin_ns;
  Add(opened);
}

void ViewerTrace::End(Track& track, int64_t time_ns) {
  if (track.open_.empty() || time_ns < track.open_.back().begin_ns) {
    return track.stray_ends_.push_back(time_ns);
  }
  AddSlice(track.open_.back(), time_ns);
  track.open_.pop_back();
}

void ViewerTrace::AddInstant(Track& track, const FiledEvent& filed) {
  if (filed.category == timeline::kNoteCategory) {
    builder_.GetFacts().omits_gpu_work |= filed.name == timeline::kOmitsGpuWorkNote;
    return builder_.AddNotes({{"exported_trace", Format("{}: {}", file_name_, filed.name)}});
  }
  if (filed.category == timeline::kDeviceCategory) {
    const auto text = [&](std::string_view key) { return std::string(filed.Argument(key)); };
    return AddDevice({static_cast<int32_t>(ParseInteger(text("id")).value_or(0)), text("vendor"),
                      text("arch"), text("model")});
  }
  Event event = interpreter_.Interpret(filed, /*is_slice=*/false).event;
  event.track = track.number_;
  Add(event);
}

void ViewerTrace::AddReading(Track& track, int64_t time_ns, double value) {
  if (!std::isfinite(value)) return CountDamaged();
  if (!track.readings_) track.readings_ = builder_.ReserveTrack();
  Add({.begin_ns = time_ns,
       .value = value,
       .track = *track.readings_,
       .kind = timeline::EventKind::kCounter});
}

// Threads flush their buffers in any order, so an end can come before its begin in the file.
void ViewerTrace::PairLeftovers(Track& track) {
  std::ranges::stable_sort(track.open_, {}, &Event::begin_ns);
  std::ranges::sort(track.stray_ends_);
  std::vector<Event> open;
  auto next = track.open_.begin();
  for (const int64_t end_ns : track.stray_ends_) {
    for (; next != track.open_.end() && next->begin_ns < end_ns; ++next) open.push_back(*next);
    if (open.empty()) {
      CountDamaged();
      continue;
    }
    AddSlice(open.back(), end_ns);
    open.pop_back();
  }
  unended_.insert(unended_.end(), open.begin(), open.end());
  unended_.insert(unended_.end(), next, track.open_.end());
}

// torch.profiler shows each GPU as a process, with the GPU's number as its pid. In a timeline the
// GPU's queues belong to the process that launches onto them.
std::map<int64_t, int64_t> ViewerTrace::HostsOfGpuProcesses() const {
  std::set<int64_t> gpus;
  std::set<int64_t> callers;
  for (const Track& track : tracks_) {
    if (track.has_calls_) callers.insert(track.pid);
    for (const auto& [gpu, queue] : track.queues_) {
      if (gpu == track.pid) gpus.insert(track.pid);
    }
  }
  std::map<int64_t, int64_t> hosts;
  for (const int64_t gpu : gpus) {
    if (callers.size() == 1 && !callers.contains(gpu)) hosts[gpu] = *callers.begin();
  }
  return hosts;
}

// Tracks that are no threads are told apart by name, which joins the lanes of one again.
void ViewerTrace::Define(const Track& track, const timeline::Process& process,
                         std::optional<int32_t> gpu) {
  std::string_view name = Trim(track.name);
  if (const std::optional<int32_t> named = TakeGpu(name)) gpu = named;
  const uint64_t id = name.empty() ? track.tid.value_or(0) : builder_.Name(name);
  timeline::Track own{TrackKind::kQueue, 0, gpu.value_or(0), id, std::string(name)};
  own.id = StreamNumber(name, id);
  for (const auto& [its_gpu, queue] : track.queues_) {
    own.gpu = its_gpu.value_or(gpu.value_or(0));
    builder_.DefineTrack(queue, process, own);
    DescribeGpu(own.gpu);
  }
  if (track.readings_) {
    builder_.DefineTrack(*track.readings_, process,
                         {gpu ? TrackKind::kGpuCounter : TrackKind::kHostCounter, 0, own.gpu, 0,
                          name.empty() ? "Counter" : own.name, track.unit});
  }
  if (!gpu && track.queues_.empty()) {
    own.id = id;
    own.kind = track.tid || track.has_calls_ ? TrackKind::kThread : TrackKind::kProcess;
    if (own.kind == TrackKind::kThread) {
      own.id = track.tid ? *track.tid : TakeBracketed(name, " (").value_or(id);
      own.name = ThreadName(name, own.id);
    }
  }
  builder_.DefineTrack(track.number_, process, own);
}

// On ROCm, the numbers in events count the CPUs too, and so may be missing from the list.
void ViewerTrace::DescribeGpu(int32_t gpu) {
  const auto is_like_first = [&](const auto& entry) {
    const record::Device& first = devices_.begin()->second;
    return entry.second.model == first.model && entry.second.arch == first.arch;
  };
  if (!devices_.contains(gpu) && !devices_.empty() &&
      std::ranges::all_of(devices_, is_like_first)) {
    record::Device device = devices_.begin()->second;
    device.id = gpu;
    AddDevice(device);
  }
  if (api_ != GpuApi::kUnknown) AddDevice({gpu, std::string(Device::Through(api_).Vendor())});
  if (devices_.contains(gpu)) builder_.GetTables().AddDevice(devices_[gpu]);
}

void ViewerTrace::Finish(int32_t rank, bool is_whole) {
  for (Track& track : tracks_) PairLeftovers(track);
  AddHeldEvents();
  for (Event& event : unended_) {
    event.flags |= timeline::kUnfinished;
    // GPU work with a made-up end would count with a wrong time.
    if (IsGpuWork(event.kind)) {
      CountDamaged();
    } else {
      event.duration_ns = std::max<int64_t>(builder_.GetFacts().span.end_ns - event.begin_ns, 0);
      Store(event);
    }
  }
  if (added_ == 0) {
    throw Error("{} holds no slice, instant or counter that Ridge can read{}", file_name_,
                is_whole ? "" : " before it breaks off; copy or record it again");
  }
  const std::map<int64_t, int64_t> hosts = HostsOfGpuProcesses();
  for (const Track& track : tracks_) {
    const auto host = hosts.find(track.pid);
    const int64_t pid = host == hosts.end() ? track.pid : host->second;
    std::string_view name = process_names_[pid];
    const auto own_rank = static_cast<int32_t>(TakeBracketed(name, " (rank ").value_or(rank));
    Define(track, {static_cast<int32_t>(pid), own_rank, std::string(name)},
           host == hosts.end() ? std::nullopt : std::optional(static_cast<int32_t>(track.pid)));
  }
  AddNotes(is_whole);
}

void ViewerTrace::AddNote(const std::string& code, const std::string& text) {
  builder_.AddNotes({{code, Format("{}: {}.", file_name_, text)}});
}

void ViewerTrace::AddNotes(bool is_whole) {
  if (!is_whole) AddNote("cut_off", "the file breaks off; what precedes the break is used");
  if (damaged_ > 0) {
    AddNote("damaged_events", Format("{} set aside for lacking a sound time, begin or end",
                                     Count(damaged_, "event")));
  }
  if (unsupported_ > 0) {
    AddNote("unsupported_events", Format("{} left out for being no slice, instant or counter",
                                         Count(unsupported_, "event")));
  }
  if (has_merged_events_) {
    builder_.GetFacts().omits_gpu_work = true;
    AddNote("merged_events", "counts and times leave out the events that were merged");
  }
}

}  // namespace ridge

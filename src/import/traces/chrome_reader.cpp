#include <charconv>
#include <cmath>
#include <unordered_map>

#include "base/format.hpp"
#include "base/reorder.hpp"
#include "base/text.hpp"
#include "import/csv/numbers.hpp"
#include "import/input_file.hpp"
#include "import/traces/chrome_items.hpp"
#include "import/traces/rocprof_events.hpp"
#include "import/traces/torch_counters.hpp"
#include "import/traces/torch_frames.hpp"
#include "import/traces/torch_header.hpp"
#include "import/traces/viewer_files.hpp"
#include "import/traces/viewer_trace.hpp"
#include "import/xla/xla_events.hpp"
#include "record/torch_engine.hpp"
#include "store/build/limits.hpp"

namespace ridge {
namespace {

namespace fs = std::filesystem;
using Track = ViewerTrace::Track;

// '[' for a bare list of events, '{' for an object that has one.
char OpeningOf(const fs::path& path) {
  const std::string head = ReadFirstBytes(path, 4096);
  const size_t first = head.find_first_not_of(" \t\r\n\xEF\xBB\xBF");
  return first == std::string::npos ? '\0' : head[first];
}

// Exact, where a double would round the microseconds since 1970 to 250 ns.
std::optional<int64_t> Nanoseconds(std::string_view microseconds) {
  // Nearly all have the form in which Kineto writes them.
  int64_t whole = 0;
  uint32_t thousandths = 0;
  const char* const end = microseconds.data() + microseconds.size();
  const auto [point, error] = std::from_chars(microseconds.data(), end, whole);
  if (error == std::errc() && microseconds[0] != '-' && whole < limits::kLatestNs / 1000 &&
      (point == end || (end - point == 4 && *point == '.' &&
                        std::from_chars(point + 1, end, thousandths).ptr == end))) {
    return whole * 1000 + thousandths;
  }
  const std::optional<Timestamp> time = ParseTimestamp(microseconds);
  if (!time || time->ns >= limits::kLatestNs / 1000) return std::nullopt;
  return time->ns * 1000 + std::llround(time->fraction * 1000);
}

// torch.profiler marks its own start, end and overhead in processes that it makes up.
bool IsAboutTheProfiler(const ChromeItem& item) {
  const std::string_view pid = item.Text("pid");
  return pid == "Spans" || pid == "Traces" || (pid == "-1" && item.Text("cat") == "overhead") ||
         (pid.empty() && item.Text("name") == "Record Window End");
}

class ChromeEvents {
 public:
  ChromeEvents(const fs::path& path, ViewerTrace& trace, TraceBuilder& builder)
      : path_(path), trace_(trace), xla_(trace, builder) {}

  void Add(const ChromeItem& item) {
    const std::string_view phase = item.Text("ph");
    if (phase == "M") return AddMetadata(item);
    // Arrows from launches to kernels come from the slices' own correlation numbers.
    if (item.members.empty() || phase == "s" || phase == "t" || phase == "f") return;
    if (IsAboutTheProfiler(item)) return;
    if (rocprof_ && !item.Argument("BeginNs").empty()) return AddOfRocprof(item);
    const std::optional<int64_t> time_ns = Nanoseconds(item.Text("ts"));
    if (!time_ns || phase.size() != 1) return trace_.CountDamaged();
    Load(item, *time_ns);
    if (event_.category == TorchCounters::kCategory) return AddCounted(item);
    switch (phase[0]) {
      case 'X':
        return AddComplete(item);
      case 'B':
        return trace_.Begin(ThreadOf(item), event_);
      case 'E':
        return trace_.End(ThreadOf(item), *time_ns);
      case 'i':
      case 'I':
      case 'R':
        return trace_.AddInstant(ThreadOf(item), event_);
      case 'C':
        return AddCounters(item);
      case 'b':
      case 'S':
        return open_async_[AsyncKeyOf(item)].push_back(trace_.Open(AsyncTrackOf(item), event_));
      case 'e':
      case 'F':
        return EndAsync(item);
      case 'n':
        return trace_.AddInstant(AsyncTrackOf(item), event_);
      default:
        return trace_.CountUnsupported();
    }
  }

  [[nodiscard]] std::optional<TorchCounters>& Counters() { return counters_; }

  void Finish() {
    AddLastStep();
    xla_.Finish();
    for (const auto& [key, events] : open_async_) {
      for (const timeline::Event& event : events) trace_.AddUnended(event);
    }
  }

 private:
  void Load(const ChromeItem& item, int64_t time_ns) {
    event_.time_ns = time_ns;
    event_.category = item.Text("cat");
    event_.name = item.Text("name");
    event_.flow = ParseId(item.Text("bind_id"));
    event_.arguments.assign(item.arguments.begin(), item.arguments.end());
  }

  void AddOfRocprof(const ChromeItem& item) {
    const std::optional<RocprofEvents::Slice> slice = rocprof_->Translate(item, event_);
    if (!slice) return;
    if (event_.time_ns < 0 || slice->end_ns < 0) return trace_.CountDamaged();
    trace_.AddSlice(trace_.Open(TrackOf(slice->pid, 'T', slice->thread), event_), slice->end_ns);
  }

  void AddCounted(const ChromeItem& item) {
    if (!counters_) counters_.emplace(path_.filename());
    counters_->Add(event_, static_cast<int32_t>(ParseInteger(item.Text("pid")).value_or(0)));
  }

  // A loop that ends with step() begins one more, in which the profiler only stops.
  void AddLastStep() {
    if (!last_step_) return;
    if (step_count_ > 1 && last_work_ns_ && last_work_ns_ < last_step_->begin_ns)
      last_step_->flags |= timeline::kUnfinished;
    trace_.AddSlice(*last_step_, last_step_->End());
  }

  void AddStep(timeline::Event step) {
    if (step_count_++ == 0) {
      last_step_ = step;
      return;
    }
    if (last_step_->begin_ns < step.begin_ns) std::swap(*last_step_, step);
    trace_.AddSlice(step, step.End());
  }

  void AddMetadata(const ChromeItem& item) {
    const std::string_view name = item.Argument("name");
    if (!rocprof_ && RocprofEvents::IsLabel(item))
      trace_.AddDevice(rocprof_.emplace(path_).Device());
    if (item.Text("name") == "process_name") {
      const int64_t pid = PidOf(item.Text("pid"));
      trace_.NameProcess(pid, name);
      xla_.NameProcess(pid, name);
    }
    if (item.Text("name") == "thread_name") ThreadOf(item).name = name;
  }

  void AddComplete(const ChromeItem& item) {
    const std::string_view duration = item.Text("dur");
    // Chromium writes either of these for a slice that was still open.
    if (duration.empty() || duration == "-1") {
      return trace_.AddUnended(trace_.Open(ThreadOf(item), event_));
    }
    const std::optional<int64_t> duration_ns = Nanoseconds(duration);
    if (!duration_ns) return trace_.CountDamaged();
    Track& track = ThreadOf(item);
    if (xla_.Add(track, event_, *duration_ns)) return;
    timeline::Event slice = trace_.Open(track, event_);
    slice.duration_ns = *duration_ns;
    if (event_.name.starts_with(record::kProfilerStep) &&
        (event_.category == "user_annotation" || IsOperatorCategory(event_.category)))
      return AddStep(slice);
    if ((slice.flags & timeline::kOperatorCall) ||
        (IsApiCall(slice.kind) && event_.name.find("Launch") != std::string_view::npos))
      last_work_ns_ = std::max(last_work_ns_.value_or(0), slice.begin_ns);
    trace_.AddSlice(slice, slice.End());
  }

  void AddCounters(const ChromeItem& item) {
    for (const auto& [series, text] : event_.arguments) {
      std::string name(event_.name);
      if (!item.Text("id").empty()) name.append(" ").append(item.Text("id"));
      // Ridge repeats the name in the series, followed by the unit.
      const size_t repeat = series.find(name);
      const bool is_plain = repeat != std::string_view::npos || series == "value";
      Track& track =
          TrackOf(item.Text("pid"), 'C',
                  is_plain && event_.arguments.size() == 1 ? name : Format("{} {}", name, series));
      if (series.ends_with("_bytes") ||
          (is_plain && series.find('_', repeat + name.size()) == repeat + name.size())) {
        track.unit = series.substr(series.rfind('_') + 1);
      }
      trace_.AddReading(track, event_.time_ns, ParseNumber(text).value_or(kUnknown));
    }
  }

  void EndAsync(const ChromeItem& item) {
    const auto open = open_async_.find(AsyncKeyOf(item));
    if (open == open_async_.end()) return trace_.CountDamaged();
    trace_.AddSlice(open->second.back(), event_.time_ns);
    open->second.pop_back();
    if (open->second.empty()) open_async_.erase(open);
  }

  static std::string AsyncKeyOf(const ChromeItem& item) {
    const std::string_view global = item.Text("id2.global");
    return Format("{} {} {}{}{}", global.empty() ? item.Text("pid") : "", item.Text("cat"), global,
                  item.Text("id"), item.Text("id2.local"));
  }

  // An id can be any text, which is then the name.
  int64_t PidOf(std::string_view text) {
    if (const std::optional<int64_t> pid = ParseInteger(text)) return *pid;
    const auto [entry, is_new] =
        named_pids_.try_emplace(std::string(text), INT32_MAX - std::ssize(named_pids_));
    if (is_new) trace_.NameProcess(entry->second, text);
    return entry->second;
  }

  // Kineto gives the pid 0, which may be a GPU's, to the frames of a thread that it does not know.
  Track& ThreadOf(const ChromeItem& item) {
    std::string_view pid = item.Text("pid");
    if (const std::string_view category = item.Text("cat");
        category == "python_function" || category == "cpu_op") {
      if (python_pid_.empty() && pid != "0") python_pid_ = pid;
      if (!python_pid_.empty() && pid == "0") pid = python_pid_;
    }
    return TrackOf(pid, 'T', item.Text("tid"));
  }
  Track& AsyncTrackOf(const ChromeItem& item) {
    return TrackOf(item.Text("pid"), 'A', event_.category);
  }

  Track& TrackOf(std::string_view pid, char sort, std::string_view id) {
    (key_.assign(pid) += '\0').append(1, sort).append(id);
    Track*& track = tracks_[key_];
    if (track) return *track;
    track = &trace_.AddTrack();
    track->pid = PidOf(pid);
    if (const std::optional<int64_t> tid = ParseInteger(id); sort == 'T' && tid >= 0) {
      track->tid = *tid;
    } else {
      track->name = id;
    }
    return *track;
  }

  const fs::path& path_;
  ViewerTrace& trace_;
  XlaEvents xla_;
  std::optional<RocprofEvents> rocprof_;
  std::optional<TorchCounters> counters_;
  std::optional<timeline::Event> last_step_;
  size_t step_count_ = 0;
  std::optional<int64_t> last_work_ns_;  // When the last operator or launch began.
  FiledEvent event_;
  std::string key_;
  std::string python_pid_;
  std::unordered_map<std::string, Track*> tracks_;
  std::map<std::string, int64_t> named_pids_;
  std::map<std::string, std::vector<timeline::Event>> open_async_;
};

void NoteFlaws(const ChromeFlaws& flaws, ViewerTrace& trace) {
  std::vector<std::string> parts;
  if (flaws.events > 0) parts.push_back(Count(flaws.events, "event"));
  if (flaws.other_items > 0)
    parts.push_back(Count(flaws.other_items, "value") + " outside the events");
  if (parts.empty()) return;
  trace.AddNote(flaws.events > 0 ? "corrupt_file" : "damaged_header",
                Format("{} set aside for not being valid JSON, first on line {}",
                       Join(parts, " and "), flaws.first_line));
}

}  // namespace

bool IsChromeTrace(const fs::path& path, size_t bytes) {
  const char opening = OpeningOf(path);
  if (opening != '{' && opening != '[') return false;
  const auto is_within = [&](size_t count) {
    return ReadFirstBytes(path, count).find(opening == '{' ? R"("traceEvents")" : R"("ph")") !=
           std::string::npos;
  };
  return is_within(std::min(bytes, size_t{16} << 10)) || is_within(bytes);
}

Workload ReadChromeTrace(const fs::path& path, TraceBuilder& builder, std::optional<int32_t> rank) {
  const bool is_of_job = rank.has_value();
  ViewerTrace trace(builder, path.filename());
  ChromeEvents events(path, trace, builder);
  std::vector<record::Device> devices;
  const ChromeFlaws flaws = ReadChromeItems(path, [&](const ChromeItem& item) {
    if (item.section == kEventsSection) {
      events.Add(item);
    } else if (item.section == "deviceProperties") {
      trace.AddDevice(devices.emplace_back(TorchDeviceOf(item)));
    } else if (item.section == "baseTimeNanoseconds" && is_of_job) {
      builder.SetBaseTime(ParseInteger(item.Text("")).value_or(0));
    } else if (item.section == "distributedInfo" && !rank) {
      if (const auto stated = ParseInteger(item.Text("rank"))) rank = static_cast<int32_t>(*stated);
    }
  });
  NoteFlaws(flaws, trace);
  events.Finish();
  if (events.Counters() && !trace.HasKernels()) {
    builder.GetFacts().has_counters = true;
    Workload workload = events.Counters()->Finish(devices);
    Append(workload.notes, builder.GetTables().Notes());
    return workload;
  }
  if (events.Counters())
    trace.AddNote("unsupported_events", "its counters are left out, as it also has timed kernels");
  trace.Finish(rank.value_or(0), !flaws.is_cut_off);
  return {};
}

}  // namespace ridge

#include <cmath>
#include <unordered_map>

#include "base/format.hpp"
#include "base/text.hpp"
#include "import/csv/numbers.hpp"
#include "import/input_file.hpp"
#include "import/json_records.hpp"
#include "import/recording.hpp"
#include "import/traces/viewer_files.hpp"
#include "import/traces/viewer_trace.hpp"
#include "import/xla/xla_events.hpp"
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
  const std::optional<Timestamp> time = ParseTimestamp(microseconds);
  if (!time || time->ns >= limits::kLatestNs / 1000) return std::nullopt;
  return time->ns * 1000 + std::llround(time->fraction * 1000);
}

// torch.profiler marks its own start and end in processes that it makes up.
bool IsAboutTheProfiler(const JsonRecord& record) {
  const std::string_view pid = record.Text("pid");
  return pid == "Spans" || pid == "Traces" ||
         (pid.empty() && record.Text("name") == "Record Window End");
}

// As torch.profiler describes it. Its version numbers do not tell AMD's chips apart.
record::Device DeviceOf(const JsonRecord& record) {
  const std::string_view name = record.Text("name");
  record::Device device{static_cast<int32_t>(record.Integer("id").value_or(0)), "amd"};
  if (!name.starts_with("AMD") && record.Integer("warpSize") != 64) {
    device.vendor = "nvidia";
    device.arch = Format("sm_{}{}", record.Integer("computeMajor").value_or(0),
                         record.Integer("computeMinor").value_or(0));
  }
  device.model = WithoutBrand(name);
  if (record.Integer("numSms")) {
    device.properties.push_back({"cu_per_gpu", std::string(record.Text("numSms"))});
  }
  return device;
}

class ChromeEvents {
 public:
  ChromeEvents(ViewerTrace& trace, TraceBuilder& builder) : trace_(trace), xla_(trace, builder) {}

  void Add(const JsonRecord& record) {
    const std::string_view phase = record.Text("ph");
    if (phase == "M") return AddMetadata(record);
    // Arrows from launches to kernels come from the slices' own correlation numbers.
    if (record.fields.empty() || phase == "s" || phase == "t" || phase == "f") return;
    if (IsAboutTheProfiler(record)) return;
    const std::optional<int64_t> time_ns = Nanoseconds(record.Text("ts"));
    if (!time_ns || phase.size() != 1) return trace_.CountDamaged();
    Load(record, *time_ns);
    switch (phase[0]) {
      case 'X':
        return AddComplete(record);
      case 'B':
        return trace_.Begin(ThreadOf(record), event_);
      case 'E':
        return trace_.End(ThreadOf(record), *time_ns);
      case 'i':
      case 'I':
      case 'R':
        return trace_.AddInstant(ThreadOf(record), event_);
      case 'C':
        return AddCounters(record);
      case 'b':
      case 'S':
        return open_async_[AsyncKeyOf(record)].push_back(trace_.Open(AsyncTrackOf(record), event_));
      case 'e':
      case 'F':
        return EndAsync(record);
      case 'n':
        return trace_.AddInstant(AsyncTrackOf(record), event_);
      default:
        return trace_.CountUnsupported();
    }
  }

  void Finish() {
    xla_.Finish();
    for (const auto& [key, events] : open_async_) {
      for (const timeline::Event& event : events) trace_.AddUnended(event);
    }
  }

 private:
  void Load(const JsonRecord& record, int64_t time_ns) {
    constexpr std::string_view kArguments = "args.";
    event_.time_ns = time_ns;
    event_.category = record.Text("cat");
    event_.name = record.Text("name");
    event_.flow = ParseId(record.Text("bind_id"));
    event_.arguments.clear();
    for (const JsonField& field : record.fields) {
      if (!field.path.starts_with(kArguments)) continue;
      event_.arguments.emplace_back(std::string_view(field.path).substr(kArguments.size()),
                                    field.text);
    }
  }

  void AddMetadata(const JsonRecord& record) {
    const std::string_view name = record.Text("args.name");
    if (record.Text("name") == "process_name") trace_.NameProcess(PidOf(record), name);
    if (record.Text("name") == "process_name") xla_.NameProcess(PidOf(record), name);
    if (record.Text("name") == "thread_name") ThreadOf(record).name = name;
  }

  void AddComplete(const JsonRecord& record) {
    const std::string_view duration = record.Text("dur");
    // Chromium writes either of these for a slice that was still open.
    if (duration.empty() || duration == "-1") {
      return trace_.AddUnended(trace_.Open(ThreadOf(record), event_));
    }
    const std::optional<int64_t> duration_ns = Nanoseconds(duration);
    if (!duration_ns) return trace_.CountDamaged();
    Track& track = ThreadOf(record);
    if (xla_.Add(track, event_, *duration_ns)) return;
    trace_.AddSlice(trace_.Open(track, event_), event_.time_ns + *duration_ns);
  }

  void AddCounters(const JsonRecord& record) {
    for (const auto& [series, text] : event_.arguments) {
      std::string name(event_.name);
      if (!record.Text("id").empty()) name.append(" ").append(record.Text("id"));
      // Ridge repeats the name in the series, followed by the unit.
      const size_t repeat = series.find(name);
      const bool is_plain = repeat != std::string_view::npos || series == "value";
      Track& track =
          TrackOf(record, 'C',
                  is_plain && event_.arguments.size() == 1 ? name : Format("{} {}", name, series));
      if (series.ends_with("_bytes") ||
          (is_plain && series.find('_', repeat + name.size()) == repeat + name.size())) {
        track.unit = series.substr(series.rfind('_') + 1);
      }
      trace_.AddReading(track, event_.time_ns, ParseNumber(text).value_or(kUnknown));
    }
  }

  void EndAsync(const JsonRecord& record) {
    const auto open = open_async_.find(AsyncKeyOf(record));
    if (open == open_async_.end()) return trace_.CountDamaged();
    trace_.AddSlice(open->second.back(), event_.time_ns);
    open->second.pop_back();
    if (open->second.empty()) open_async_.erase(open);
  }

  static std::string AsyncKeyOf(const JsonRecord& record) {
    const std::string_view global = record.Text("id2.global");
    return Format("{} {} {}{}{}", global.empty() ? record.Text("pid") : "", record.Text("cat"),
                  global, record.Text("id"), record.Text("id2.local"));
  }

  // An id can be any text, which is then the name.
  int64_t PidOf(const JsonRecord& record) {
    const std::string_view text = record.Text("pid");
    if (const std::optional<int64_t> pid = ParseInteger(text)) return *pid;
    const auto [entry, is_new] =
        named_pids_.try_emplace(std::string(text), INT32_MAX - std::ssize(named_pids_));
    if (is_new) trace_.NameProcess(entry->second, text);
    return entry->second;
  }

  Track& ThreadOf(const JsonRecord& record) { return TrackOf(record, 'T', record.Text("tid")); }
  Track& AsyncTrackOf(const JsonRecord& record) { return TrackOf(record, 'A', event_.category); }

  Track& TrackOf(const JsonRecord& record, char sort, std::string_view id) {
    (key_.assign(record.Text("pid")) += '\0').append(1, sort).append(id);
    Track*& track = tracks_[key_];
    if (track) return *track;
    track = &trace_.AddTrack();
    track->pid = PidOf(record);
    if (const std::optional<int64_t> tid = ParseInteger(id); sort == 'T' && tid >= 0) {
      track->tid = *tid;
    } else {
      track->name = id;
    }
    return *track;
  }

  ViewerTrace& trace_;
  XlaEvents xla_;
  FiledEvent event_;
  std::string key_;
  std::unordered_map<std::string, Track*> tracks_;
  std::map<std::string, int64_t> named_pids_;
  std::map<std::string, std::vector<timeline::Event>> open_async_;
};

}  // namespace

bool IsChromeTrace(const fs::path& path, size_t bytes) {
  const char opening = OpeningOf(path);
  if (opening != '{' && opening != '[') return false;
  return ReadFirstBytes(path, bytes).find(opening == '{' ? R"("traceEvents")" : R"("ph")") !=
         std::string::npos;
}

void ReadChromeTrace(const fs::path& path, TraceBuilder& builder, std::optional<int32_t> rank) {
  ViewerTrace trace(builder, path.filename());
  ChromeEvents events(trace, builder);
  const bool is_bare_list = OpeningOf(path) == '[';
  JsonVisitors visitors{.end_of_section = [] {}, .arrays_as_text = true};
  visitors.records[is_bare_list ? "" : "traceEvents"] =
      std::bind_front(&ChromeEvents::Add, &events);
  visitors.records["deviceProperties"] = [&](const JsonRecord& record) {
    trace.AddDevice(DeviceOf(record));
  };
  visitors.texts["distributedInfo.rank"] = [&](std::string_view text) {
    if (!rank) rank = static_cast<int32_t>(ParseInteger(text).value_or(0));
  };
  const bool is_whole = ReadJsonRecords(path, visitors);
  events.Finish();
  trace.Finish(rank.value_or(0), is_whole);
}

}  // namespace ridge

#include "import/xla/xplane_reader.hpp"

#include <algorithm>

#include "base/error.hpp"
#include "base/terminal_text.hpp"
#include "base/text.hpp"
#include "import/traces/perfetto_state.hpp"
#include "import/xla/xla_events.hpp"
#include "import/xla/xplane_file.hpp"
#include "store/build/limits.hpp"
#include "store/build/run_builder.hpp"

namespace ridge {
namespace {

namespace fs = std::filesystem;
using namespace xplane;
using perfetto::ForEachField;
using perfetto::Take;
using protozero::pbf_reader;

// docs/jax.md states the same figures. What lies beyond them is left out.
constexpr size_t kMostStats = 64;
constexpr size_t kLongestName = size_t{64} << 10;

// Its version number has only the first digits of an AMD chip's, and gfx90a shares those.
std::string AmdArch(int64_t version, int64_t compute_units) {
  if (version == 94) return "gfx942";
  if (version == 95) return "gfx950";
  if (version == 90 && (compute_units == 104 || compute_units == 110)) return "gfx90a";
  return version == 90 && compute_units == 120 ? "gfx908" : "";
}

record::Device DeviceOf(const Plane& plane, int32_t id) {
  const auto number = [&](std::string_view name) {
    return std::clamp<int64_t>(ParseInteger(plane.Find(name)).value_or(0), 0, int64_t{1} << 50);
  };
  const int64_t version = 10 * number("compute_cap_major") + number("compute_cap_minor");
  const std::string vendor = ToLower(plane.Find("device_vendor"));
  record::Device device{id};
  device.model = WithoutBrand(plane.Find("gpu_device_name"));
  if (vendor == "amd") {
    device.vendor = "amd";
    device.arch = AmdArch(version, number("core_count"));
  } else if (vendor == "nvidia" || (vendor.empty() && version > 0)) {
    device.vendor = "nvidia";
    if (version > 0) device.arch = Format("sm_{}", version);
  }
  const auto set = [&](const char* fact, int64_t value) {
    if (value > 0) device.properties.push_back({fact, std::to_string(value)});
  };
  set("cu_per_gpu", number("core_count"));
  set("max_sclk", number("clock_rate") / 1000);
  set("gpu_memory", number("memory_size") / 1024);
  // The clock tells an MI300X from an MI325X. XLA takes 2 KiB a cycle for these chips.
  if (vendor == "amd" && (version == 94 || version == 95))
    set("max_mclk", number("memory_bandwidth") / 2048'000'000);
  return device;
}

// Newer files count from this moment, which they give after all events.
int64_t StartOf(const fs::path& path) {
  constexpr size_t kLargestEnvironment = size_t{1} << 20;
  int64_t start_ns = 0;
  ReadFields(path, kLargestEnvironment, [&](uint32_t number, std::string_view bytes) {
    if (number != space::kPlanes || bytes.substr(0, 64).find(kEnvironmentPlane) == bytes.npos)
      return;
    start_ns = ParseInteger(Plane(bytes).Find("profile_start_time")).value_or(0);
  });
  return start_ns > 0 && start_ns < limits::kLatestNs ? start_ns : 0;
}

class PlaneReader {
 public:
  PlaneReader(const Plane& plane, int64_t pid, int64_t start_ns, ViewerTrace& trace, XlaEvents& xla)
      : plane_(plane), pid_(pid), start_ns_(start_ns), trace_(trace), xla_(xla) {}

  void AddLine(std::string_view message) {
    uint64_t id = 0, timestamp_ns = 0;
    std::string_view name, display_name;
    ForEachField(message, [&](pbf_reader& field) {
      return Take(field, line::kId, id) || Take(field, line::kName, name) ||
             Take(field, line::kDisplayName, display_name) ||
             Take(field, line::kTimestampNs, timestamp_ns);
    });
    ViewerTrace::Track*& track = tracks_[id];
    if (!track) {
      track = &trace_.AddTrack();
      track->pid = pid_;
      track->tid = id;
      track->name = name.empty() ? display_name : name;
    }
    // Too large a time stays so, and is counted as damage.
    auto origin_ns = std::min(static_cast<int64_t>(timestamp_ns), limits::kLatestNs);
    if (origin_ns < start_ns_ / 2) origin_ns += start_ns_;
    ForEachField(message, [&](pbf_reader& field) {
      std::string_view bytes;
      if (!Take(field, line::kEvents, bytes)) return false;
      AddEvent(bytes, *track, std::max(origin_ns, -limits::kLatestNs));
      return true;
    });
  }

 private:
  // What all events of one name share.
  struct Kind {
    std::string_view name, display_name;
    std::vector<Stat> stats;
  };

  bool TakeStat(pbf_reader& field, uint32_t number, std::vector<Stat>& stats) const {
    std::string_view bytes;
    if (!Take(field, number, bytes)) return false;
    if (stats.size() < kMostStats) stats.push_back(plane_.StatOf(bytes));
    return true;
  }

  const Kind* KindOf(uint64_t id) {
    if (const auto known = kinds_.find(id); known != kinds_.end()) return &known->second;
    const auto found = plane_.event_metadata.find(id);
    if (found == plane_.event_metadata.end()) return nullptr;
    Kind& kind = kinds_[id];
    ForEachField(found->second, [&](pbf_reader& field) {
      return Take(field, metadata::kName, kind.name) ||
             Take(field, metadata::kDisplayName, kind.display_name) ||
             TakeStat(field, metadata::kStats, kind.stats);
    });
    return &kind;
  }

  void AddEvent(std::string_view message, ViewerTrace::Track& track, int64_t origin_ns) {
    uint64_t id = 0, offset_ps = 0, duration_ps = 0;
    std::optional<uint64_t> occurrences;
    stats_.clear();
    ForEachField(message, [&](pbf_reader& field) {
      return Take(field, event::kMetadataId, id) || Take(field, event::kOffsetPs, offset_ps) ||
             Take(field, event::kDurationPs, duration_ps) ||
             TakeStat(field, event::kStats, stats_) ||
             Take(field, event::kOccurrences, occurrences);
    });
    if (occurrences) return trace_.CountUnsupported();
    const Kind* kind = KindOf(id);
    if (!kind || static_cast<int64_t>(duration_ps) < 0) return trace_.CountDamaged();
    // Names are given as in XLA's JSON.
    const bool has_two = !kind->display_name.empty();
    event_.time_ns = origin_ns + static_cast<int64_t>(offset_ps) / 1000;
    event_.name = (has_two ? kind->display_name : kind->name).substr(0, kLongestName);
    event_.arguments.clear();
    if (has_two) event_.arguments.emplace_back("long_name", kind->name.substr(0, kLongestName));
    for (const Stat& stat : stats_) event_.arguments.emplace_back(stat.name, stat.text);
    for (const Stat& stat : kind->stats) event_.arguments.emplace_back(stat.name, stat.text);
    xla_.Add(track, event_, static_cast<int64_t>((duration_ps + 500) / 1000));
  }

  const Plane& plane_;
  const int64_t pid_;
  const int64_t start_ns_;
  ViewerTrace& trace_;
  XlaEvents& xla_;
  std::map<uint64_t, ViewerTrace::Track*> tracks_;  // Several lines may have one id.
  std::map<uint64_t, Kind> kinds_;
  std::vector<Stat> stats_;
  FiledEvent event_;
};

void ReadXPlane(const fs::path& path, TraceBuilder& builder, int32_t rank) {
  // The file has no process ids. This is the one that XLA's JSON gives the host.
  constexpr int64_t kHostPid = 701;
  constexpr size_t kLongestRemark = 200;
  ViewerTrace trace(builder, path.filename());
  XlaEvents xla(trace, builder);
  const int64_t start_ns = StartOf(path);
  int64_t last_pid = kHostPid;
  const bool is_whole = ReadFields(path, kPlaneBytes, [&](uint32_t number, std::string_view bytes) {
    if (number == space::kErrors || number == space::kWarnings) {
      builder.AddNotes(
          {{"profiler_warning", "XLA's profiler says: " + ElideEnd(bytes, kLongestRemark)}});
    }
    if (number != space::kPlanes) return;
    const Plane plane(bytes);
    if (plane.lines.empty()) return;
    // Calls may be on a plane of their own, such as "/host:CUPTI".
    const int64_t pid = plane.name.starts_with("/host:") ? kHostPid : ++last_pid;
    const std::string_view name = pid == kHostPid ? "/host:CPU" : plane.name;
    trace.NameProcess(pid, name);
    xla.NameProcess(pid, name);
    if (const std::optional<int32_t> gpu = XlaEvents::GpuOf(name))
      trace.AddDevice(DeviceOf(plane, *gpu));
    PlaneReader reader(plane, pid, start_ns, trace, xla);
    for (const std::string_view message : plane.lines) reader.AddLine(message);
  });
  xla.Finish();
  trace.Finish(rank, is_whole);
}

// The hosts of a job each write a file into plugins/profile/RUN, and none says its rank.
std::optional<int32_t> PlaceAmongHosts(const fs::path& path) {
  const fs::path folder = fs::absolute(path).lexically_normal().parent_path();
  if (folder.parent_path().filename() != "profile") return std::nullopt;
  int32_t count = 0, earlier = 0;
  std::error_code error;
  for (fs::directory_iterator file(folder, error), end; !error && file != end;
       file.increment(error)) {
    const fs::path name = file->path().filename();
    if (!name.native().ends_with(".xplane.pb")) continue;
    ++count;
    earlier += NaturalLess(name, path.filename());
  }
  return count > 1 ? std::optional(earlier) : std::nullopt;
}

}  // namespace

std::optional<Recording> XPlaneRecording(const fs::path& path) {
  if (!IsXPlane(path)) return std::nullopt;
  Recording recording{path};
  recording.stated_rank = PlaceAmongHosts(path);
  recording.read_with_events = [=](const ImportOptions&, const EventTarget& events) {
    ReadXPlane(path, *events.builder, events.rank.value_or(0));
    return Workload();
  };
  return recording;
}

}  // namespace ridge

#include "import/xla/xla_events.hpp"

#include <algorithm>
#include <utility>

#include <re2/re2.h>

#include "base/format.hpp"
#include "base/text.hpp"
#include "record/torch_engine.hpp"

namespace ridge {
namespace {

using Track = ViewerTrace::Track;
using timeline::FrameKind;

constexpr size_t kNone = std::string_view::npos;

// "16" for "regs" in "regs:16 grid:64,1,1".
std::string_view DetailOf(std::string_view details, std::string_view key) {
  for (size_t at = 0; (at = details.find(key, at)) != kNone; at += key.size()) {
    const std::string_view rest = details.substr(at + key.size());
    if ((at == 0 || details[at - 1] <= ' ') && rest.starts_with(':'))
      return rest.substr(1, rest.find_first_of(" \n") - 1);
  }
  return {};
}

// 13 for "Stream #13(Compute)".
std::optional<int64_t> StreamOf(std::string_view line) {
  constexpr std::string_view kPrefix = "Stream #";
  if (!line.starts_with(kPrefix)) return std::nullopt;
  line.remove_prefix(kPrefix.size());
  return ParseInteger(line.substr(0, line.find_first_not_of("0123456789")));
}

std::string_view CategoryByDetails(const FiledEvent& filed) {
  if (!filed.Argument("kernel_details").empty()) return "kernel";
  if (!filed.Argument("memcpy_details").empty()) return "copy";
  return filed.Argument("memset_details").empty() ? "" : "fill";
}

// Such lines only draw the streams' work again.
bool IsDerived(const Track& track) {
  constexpr uint64_t kFirstId = 0xdeadbeef, kLastId = kFirstId + 1000;
  static const RE2 kName(
      R"((?i)^(?:(?:async )?xla|framework|tensorflow|tf) (?:ops?|modules?|name scope|traceme)\b)"
      R"(|^(?:steps|source(?: code)?|launch stats)\b)");
  return (track.tid >= kFirstId && track.tid <= kLastId) || RE2::PartialMatch(track.name, kName);
}

// Empty for what is on a GPU's plane and is no work.
std::string_view CategoryOfWork(const Track& track, const FiledEvent& filed) {
  const bool is_on_stream = StreamOf(track.name).has_value();
  if (!is_on_stream && IsDerived(track)) return "";
  if (const std::string_view category = CategoryByDetails(filed); !category.empty())
    return category;
  const auto is_details = [](const auto& argument) { return argument.first.ends_with("_details"); };
  if (!is_on_stream || std::ranges::any_of(filed.arguments, is_details) ||
      filed.name.ends_with("Synchronize")) {
    return "";
  }
  if (filed.name.starts_with("Memcpy")) return "copy";
  return filed.name.starts_with("Memset") ? "fill" : "kernel";
}

// Some versions name the call that launches a kernel after the kernel.
bool IsNameOfCall(std::string_view name) {
  static const RE2 kPattern(R"((?:cu|cuda|hip)[A-Z]\w*|Mem(?:cpy|set|ory)\w*)");
  return RE2::FullMatch(name, kPattern);
}

// These threads run each program once for each GPU, so their ranges would pass for steps.
bool IsOfRuntime(std::string_view thread) {
  return thread.starts_with("py_xla_execute") || thread.starts_with("tf_pjrt_") ||
         thread.starts_with("pjrt_");
}

}  // namespace

std::optional<int32_t> XlaEvents::GpuOf(std::string_view plane) {
  static const RE2 kPattern(R"(/device:GPU:(\d{1,6})(?: |$))");
  int32_t gpu = 0;
  return RE2::PartialMatch(plane, kPattern, &gpu) ? std::optional(gpu) : std::nullopt;
}

void XlaEvents::NameProcess(int64_t pid, std::string_view name) {
  static const RE2 kPattern(R"((?:(\S+) )?(?:/job:\S+?)?/(host|device):([A-Z]+)(?::\S+)?(?: .*)?)");
  std::string host, side, device;
  if (RE2::FullMatch(name, kPattern, &host, &side, &device)) {
    planes_[pid] = {host, side == "host" || device == "CPU", GpuOf(name), device};
  } else {
    other_names_[pid] = name;
  }
}

bool XlaEvents::Add(Track& track, const FiledEvent& filed, int64_t duration_ns) {
  const bool has_details = !CategoryByDetails(filed).empty();
  // An export by Ridge keeps the planes' names, and has categories.
  if (!filed.category.empty() && !has_details) return false;
  has_details_ |= has_details;
  const auto plane = planes_.find(track.pid);
  if (plane == planes_.end()) {
    if (!has_details_ && filed.Argument("correlation_id").empty() &&
        filed.Argument("step_num").empty()) {
      return false;
    }
  } else if (!plane->second.gpu || !track.name.empty()) {
    AddToPlane(track, plane->second, filed, duration_ns);
    return true;
  }
  held_.push_back({&track,
                   filed.time_ns,
                   duration_ns,
                   std::string(filed.category),
                   std::string(filed.name),
                   {filed.arguments.begin(), filed.arguments.end()}});
  return true;
}

FiledEvent XlaEvents::HeldEvent::Filed() const {
  return {time_ns, category, name, 0, {arguments.begin(), arguments.end()}};
}

// Where a name does not tell, a GPU's plane is one with kernels. The host's calls to copy have
// details too, so those count only in a file without kernels.
void XlaEvents::GuessPlanes() {
  static const RE2 kGpu(R"((?i)gpu\W?(\d{1,6}))");
  static const RE2 kHost(R"((?i)\b(?:host|cpu)\b)");
  std::set<int64_t> with_kernels, with_details, with_ids;
  for (const HeldEvent& held : held_) {
    const FiledEvent filed = held.Filed();
    const std::string_view category = CategoryByDetails(filed);
    if (category == "kernel") with_kernels.insert(held.track->pid);
    if (!category.empty()) with_details.insert(held.track->pid);
    if (!filed.Argument("correlation_id").empty()) with_ids.insert(held.track->pid);
  }
  int32_t next_gpu = 0;
  for (const auto& [pid, plane] : planes_)
    next_gpu = std::max(next_gpu, plane.gpu.value_or(-1) + 1);
  for (const int64_t pid : with_details) {
    if (planes_.contains(pid)) continue;
    int32_t gpu = next_gpu;
    const std::string& name = other_names_[pid];
    if (RE2::PartialMatch(name, kGpu, &gpu) || with_kernels.contains(pid) ||
        (with_kernels.empty() && !has_gpu_work_ && !RE2::PartialMatch(name, kHost))) {
      planes_[pid] = {"", false, gpu, "GPU"};
      next_gpu = std::max(next_gpu, gpu + 1);
    }
  }
  for (const int64_t pid : with_ids) planes_.try_emplace(pid, Plane{"", true, std::nullopt, "CPU"});
}

void XlaEvents::AddHeldEvents() {
  if (has_details_) GuessPlanes();
  for (const HeldEvent& held : std::exchange(held_, {})) {
    if (const auto plane = planes_.find(held.track->pid); plane != planes_.end()) {
      AddToPlane(*held.track, plane->second, held.Filed(), held.duration_ns);
    } else {
      trace_.AddSlice(trace_.Open(*held.track, held.Filed()), held.time_ns + held.duration_ns);
    }
  }
}

void XlaEvents::AddToPlane(Track& track, const Plane& plane, const FiledEvent& filed,
                           int64_t duration_ns) {
  ++event_count_;
  tracks_.insert(&track);
  if (plane.gpu) {
    AddWork(track, *plane.gpu, filed, duration_ns);
  } else if (plane.is_host) {
    AddHostEvent(track, filed, duration_ns);
  } else {
    if (plane.device != "CUSTOM") other_device_ = plane.device;
    Start(filed, "range", filed.name);
    trace_.AddSlice(trace_.Open(track, event_), filed.time_ns + duration_ns);
  }
}

void XlaEvents::Start(const FiledEvent& filed, std::string_view category, std::string_view name) {
  event_.time_ns = filed.time_ns;
  event_.category = category;
  event_.name = name;
  event_.arguments.clear();
  if (const std::string_view id = filed.Argument("correlation_id"); !id.empty())
    event_.arguments.emplace_back("correlation", id);
}

void XlaEvents::AddWork(Track& track, int32_t gpu, const FiledEvent& filed, int64_t duration_ns) {
  const std::string_view category = CategoryOfWork(track, filed);
  if (category.empty()) return;
  has_gpu_work_ = true;
  const std::string_view long_name = filed.Argument("long_name");
  Start(filed, category, long_name.empty() ? filed.name : long_name);
  const std::string device = std::to_string(gpu);
  auto& arguments = event_.arguments;
  arguments.emplace_back("device", device);
  if (ParseInteger(filed.Argument("cuda_graph_id")).value_or(0) != 0 ||
      ParseInteger(filed.Argument("cuda_graph_node_id")).value_or(0) != 0) {
    arguments.emplace_back("graph_node", "1");
  }
  if (category == "kernel") SetShape(filed.Argument("kernel_details"));
  if (category == "fill")
    arguments.emplace_back("bytes", DetailOf(filed.Argument("memset_details"), "num_bytes"));
  if (category == "copy") {
    const std::string_view details = filed.Argument("memcpy_details");
    arguments.emplace_back("bytes", DetailOf(details, "size"));
    if (details.find(":pageable") != kNone) arguments.emplace_back("pageable", "1");
  }
  timeline::Event work = trace_.Open(track, event_);
  work.site = SiteOf(filed);
  trace_.AddSlice(work, filed.time_ns + duration_ns);
}

void XlaEvents::SetShape(std::string_view details) {
  auto& arguments = event_.arguments;
  arguments.emplace_back("grid", grid_ = Format("[{}]", DetailOf(details, "grid")));
  arguments.emplace_back("block", block_ = Format("[{}]", DetailOf(details, "block")));
  // On ROCm, some versions write stray memory for these.
  constexpr int64_t kMostRegisters = 512;
  if (ParseInteger(DetailOf(details, "regs")).value_or(0) > kMostRegisters) return;
  int64_t shared_bytes = 0;
  for (const std::string_view key : {"static_shared", "dynamic_shared", "shm", "group_mem"})
    shared_bytes +=
        std::clamp<int64_t>(ParseInteger(DetailOf(details, key)).value_or(0), 0, 1 << 28);
  arguments.emplace_back("shared_bytes", shared_bytes_ = std::to_string(shared_bytes));
  arguments.emplace_back("registers", DetailOf(details, "regs"));
  arguments.emplace_back("local_bytes", DetailOf(details, "private_mem"));
}

uint32_t XlaEvents::SiteOf(const FiledEvent& work) {
  uint32_t site = 0;
  const auto enter = [&](std::string_view name, FrameKind kind) {
    if (name.empty()) return;
    site =
        builder_.GetTables().AddStack({.parent = site, .name = builder_.Name(name), .kind = kind});
  };
  enter(work.Argument("hlo_module"), FrameKind::kModule);
  std::string_view operation = work.Argument("hlo_op");
  // All of a graph's kernels have this one, and a fusion's kernel is named after the fusion.
  if (operation.starts_with("command_buffer")) operation = event_.name;
  // Without XLA, TensorFlow has "dense/MatMul:MatMul".
  for (const std::string_view key : {"tf_op", "level 0"}) {
    const std::string_view node = work.Argument(key);
    if (operation.empty() && node.find(':') != kNone) operation = node.substr(node.rfind(':') + 1);
  }
  enter(operation, FrameKind::kOperator);
  return site;
}

void XlaEvents::AddHostEvent(Track& track, const FiledEvent& filed, int64_t duration_ns) {
  // The Python tracer has every call, but not the folders that would tell the user's from JAX's.
  if (filed.name.starts_with('$') || filed.name.starts_with("ThreadpoolListener::")) return;
  const bool is_call = !filed.Argument("correlation_id").empty();
  if (!is_call && IsOfRuntime(track.name)) return;
  Start(filed, is_call ? "call" : "range",
        is_call && !IsNameOfCall(filed.name) ? "kernel launch" : filed.name);
  if (!is_call && duration_ns == 0) return trace_.AddInstant(track, event_);
  for (const auto& [key, value] : filed.arguments) {
    // These only link events.
    const bool is_link = key.starts_with('_') || key == "id" || key.ends_with("_id");
    if (!is_call && !is_link) event_.arguments.emplace_back(key, value);
  }
  trace_.AddSlice(trace_.Open(track, event_), filed.time_ns + duration_ns);
  if (!filed.Argument("step_num").empty()) AddStep(track.pid, filed, duration_ns);
}

// A step is the whole process's, as each GPU's work is launched by a thread of its own.
void XlaEvents::AddStep(int64_t pid, const FiledEvent& filed, int64_t duration_ns) {
  const std::optional<int64_t> number = ParseInteger(filed.Argument("step_num"));
  if (!number) return;
  Track*& track = steps_[pid];
  if (!track) {
    track = &trace_.AddTrack();
    track->pid = pid;
    track->name = "Steps";
  }
  const std::string name = Format("{}{}", record::kProfilerStep, *number);
  Start(filed, "range", name);
  trace_.AddSlice(trace_.Open(*track, event_), filed.time_ns + duration_ns);
}

void XlaEvents::Finish() {
  AddHeldEvents();
  if (event_count_ == 0) return;
  // A GPU's queues belong to the process that launches onto them.
  std::map<std::string_view, int64_t> launchers;
  for (const bool is_host : {true, false}) {
    for (const auto& [pid, plane] : planes_) {
      if (is_host ? plane.device == "CPU" : plane.gpu.has_value())
        launchers.try_emplace(plane.host, pid);
    }
  }
  for (Track* track : tracks_) {
    const Plane& plane = planes_.at(track->pid);
    if (plane.gpu) {
      track->pid = launchers.at(plane.host);
      if (const std::optional<int64_t> stream = StreamOf(track->name))
        track->name = Format("stream {}", *stream);
    } else if (plane.is_host) {
      // "py_xla_execute/-2231402715" ends in the thread's id.
      track->name.resize(std::min(track->name.rfind('/'), track->name.size()));
    }
  }
  AddNotes();
}

void XlaEvents::AddNotes() {
  // XLA cuts its JSON off here without a word.
  constexpr uint64_t kMostInJson = 1'000'000;
  if (event_count_ == kMostInJson) {
    builder_.AddNotes({{"partial_recording",
                        "XLA writes only the first million events to its JSON; give the .xplane.pb "
                        "beside it."}});
  }
  if (has_gpu_work_) return;
  builder_.AddNotes(
      {{"no_gpu_work",
        other_device_.empty()
            ? "This profile by XLA has only the host's events: the program ran on the CPU, or the "
              "profiler could not trace the GPU."
            : Format("This is XLA's profile of a {}, and has no GPU. That device's operations are "
                     "shown as ranges.",
                     other_device_)}});
}

}  // namespace ridge

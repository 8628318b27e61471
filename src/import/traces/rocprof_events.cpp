#include "import/traces/rocprof_events.hpp"

#include <algorithm>
#include <array>

#include "base/format.hpp"
#include "base/text.hpp"

namespace ridge {
namespace {

constexpr int64_t kCopiesPid = 1;
constexpr int64_t kHipPid = 2;
constexpr int64_t kHsaPid = 3;
constexpr int64_t kFirstGpuPid = 6;
constexpr int64_t kFirstBarriersPid = kFirstGpuPid + 512;

constexpr auto kArgumentNames =
    std::to_array<ChromeItem::Member>({{"gpu-id", "device"},
                                       {"dev-id", "device"},
                                       {"grd", "grid_size"},
                                       {"wgr", "workgroup_size"},
                                       {"lds", "shared_bytes"},
                                       {"scr", "local_bytes"},
                                       {"vgpr", "registers"},
                                       {"arch_vgpr", "registers"},
                                       {"accum_vgpr", "accumulation_registers"},
                                       {"sgpr", "scalar_registers"},
                                       {"Data", "bytes"}});

int64_t NumberOf(std::string_view text) { return ParseInteger(text).value_or(-1); }

bool QueuesWork(std::string_view function) {
  return std::ranges::any_of(
      std::array{"Launch", "Memcpy", "Memset", "async_copy", "dispatch"},
      [&](const char* word) { return function.find(word) != function.npos; });
}

}  // namespace

bool RocprofEvents::IsLabel(const ChromeItem& item) {
  const std::string_view label = item.Argument("name");
  return item.Text("name") == "process_name" && item.Text("tid").empty() &&
         (label == "CPU HIP API" || label == "CPU HSA API" ||
          (label == "COPY" && NumberOf(item.Text("pid")) == kCopiesPid));
}

RocprofEvents::RocprofEvents(const std::filesystem::path& path) {
  ReadChromeItems(path, [&](const ChromeItem& item) {
    if (item.section == "otherData" && !item.members.empty())
      DescribeDevice(item.members[0].first, item.members[0].second);
    if (item.Text("cat") != "DataFlow") return;
    const auto flow = static_cast<uint64_t>(NumberOf(item.Text("id"))) + 1;
    const int64_t time_us = NumberOf(item.Text("ts"));
    if (item.Text("ph") == "s") {
      flows_out_[{NumberOf(item.Text("tid")), time_us}] = flow;
    } else {
      flows_in_.emplace(Point(NumberOf(item.Text("pid")), time_us), flow);
    }
  });
}

// These are the lines of rocminfo, as "Agent2.Name". It numbers the GPUs otherwise than the trace
// does, so they are described only if all are alike.
void RocprofEvents::DescribeDevice(std::string_view key, std::string_view value) {
  if (key.ends_with(".Name") && value.starts_with("gfx")) {
    if (agent_.empty()) device_.arch = value;
    if (device_.arch != value) device_ = {0, "amd"};
    agent_ = key.substr(0, key.find('.') + 1);
  }
  if (!device_.arch.empty() && key.starts_with(agent_) && key.ends_with(".ComputeUnit"))
    device_.properties = {{"cu_per_gpu", std::to_string(NumberOf(value))}};
}

std::optional<RocprofEvents::Slice> RocprofEvents::Translate(const ChromeItem& item,
                                                             FiledEvent& filed) {
  const int64_t section = NumberOf(item.Text("pid"));
  const int64_t begin_us = NumberOf(item.Text("ts"));
  filed.name = item.Text("name");
  if (section >= kFirstBarriersPid || filed.name == "<barrier packet>") return std::nullopt;
  filed.time_ns = NumberOf(item.Argument("BeginNs"));
  filed.category = "";
  filed.flow = 0;
  filed.arguments.clear();
  Slice slice{item.Argument("pid"), std::string(item.Argument("tid")),
              NumberOf(item.Argument("EndNs"))};

  if (section == kHipPid || section == kHsaPid) {
    filed.category = "call";
    const int64_t thread = NumberOf(slice.thread);
    const auto out = flows_out_.lower_bound({thread, begin_us});
    const int64_t length_us = std::clamp<int64_t>(NumberOf(item.Text("dur")), 0, INT32_MAX);
    if (QueuesWork(filed.name) && out != flows_out_.end() && out->first.first == thread &&
        out->first.second - length_us - 1 <= begin_us) {
      filed.flow = out->second;
      flows_out_.erase(out);
    }
  } else if (section == kCopiesPid || section >= kFirstGpuPid) {
    filed.category = section != kCopiesPid            ? "kernel"
                     : filed.name.starts_with("Fill") ? "fill"
                                                      : "copy";
    const std::string_view stream = item.Argument("stream-id");
    const std::string_view queue = stream.empty() ? item.Argument("queue-id") : stream;
    slice.thread = queue.empty() ? "copies" : Format("stream {}", queue);
    if (const auto in = flows_in_.find({section, begin_us}); in != flows_in_.end()) {
      filed.flow = in->second;
      flows_in_.erase(in);
    }
    for (const auto& [recorded, name] : kArgumentNames) {
      if (const std::string_view text = item.Argument(recorded); !text.empty())
        filed.arguments.emplace_back(name, text);
    }
  }
  return slice;
}

}  // namespace ridge

#include "import/rocprofv3/process_readers.hpp"

#include <algorithm>
#include <array>
#include <functional>
#include <numeric>
#include <set>

#include "base/text.hpp"
#include "import/amd/long_csv.hpp"
#include "import/recording.hpp"

namespace ridge {
namespace {

struct Rename {
  std::string_view key;
  std::string_view property;
};

constexpr auto kProperties = std::to_array<Rename>({
    {"productname", "product_name"},
    {"name", "gpu_arch"},
    {"deviceid", "gpu_chip_id"},
    {"cucount", "cu_per_gpu"},
    {"simdpercu", "simd_per_cu"},
    {"numshaderbanks", "se_per_gpu"},
    {"wavefrontsize", "wave_size"},
    {"workgroupmaxsize", "workgroup_max_size"},
    {"maxwavespercu", "max_waves_per_cu"},
    {"maxengineclkfcompute", "max_sclk"},
    {"numxcc", "num_xcd"},
    {"nodeid", "kfd_node"},
});

std::string_view Field(const AgentFields& fields, std::string_view key) {
  const auto found = fields.find(key);
  return found == fields.end() ? std::string_view() : found->second;
}

}  // namespace

ProcessReader::ProcessReader(const ProcessRequest& request)
    : request_(request),
      builder_(AmdRunBuilder(request.name, std::bind_front(&ProcessReader::IsWanted, this),
                             request.events)) {}

void ProcessReader::AddAgent(const AgentFields& fields) {
  if (!Field(fields, "name").starts_with("gfx")) return;
  const int64_t node = ParseInteger(Field(fields, "nodeid")).value_or(0);
  const std::string_view product = Field(fields, "productname");
  Device gpu{.id = static_cast<int>(ParseInteger(Field(fields, "logicalnodeid")).value_or(node)),
             .maker = Maker::kAmd,
             .api = GpuApi::kRocm,
             .arch = std::string(Field(fields, "name")),
             .model = product == "unknown" ? "" : WithoutBrand(product)};
  for (const auto& [key, property] : kProperties) {
    if (const std::string_view value = Field(fields, key); !value.empty())
      gpu.Set(property, std::string(value));
  }
  gpus_.push_back(std::move(gpu));
  node_ids_.push_back(static_cast<int>(node));
}

std::vector<Device> ProcessReader::Devices() const {
  return gpus_.empty() ? std::vector{Device::Through(GpuApi::kRocm)} : gpus_;
}

// Gives the workload the GPUs that its dispatches ran on, or one unknown one.
void ProcessReader::DescribeGpus(Workload& workload) const {
  std::set<int> used;
  for (const Dispatch& dispatch : workload.dispatches) used.insert(dispatch.gpu_id);
  // --agent-index chooses among three numberings, and the files do not say which it was.
  std::vector<int> logical_ids(gpus_.size());
  std::ranges::transform(gpus_, logical_ids.begin(), &Device::id);
  std::vector<int> positions(gpus_.size());
  std::iota(positions.begin(), positions.end(), 0);
  for (const std::vector<int>& ids : {logical_ids, node_ids_, positions}) {
    workload.devices.clear();
    for (size_t i = 0; i < ids.size(); ++i) {
      if (used.contains(ids[i])) workload.devices.emplace_back(gpus_[i]).id = ids[i];
    }
    if (!used.empty() && workload.devices.size() == used.size()) return;
  }
  workload.devices = {Devices()[0]};
}

bool ProcessReader::IsWanted(std::string_view counter) {
  if (!wanted_) wanted_ = WantedCounters(request_.options, Devices());
  return wanted_(counter);
}

void ProcessReader::NoteCounters() {
  if (builder_.TakesEvents()) request_.events.builder->GetFacts().has_counters = true;
}

void ProcessReader::AddCopy(const HostSpan& span, std::string_view direction, int32_t source,
                            int32_t destination, int64_t bytes) {
  constexpr std::string_view kPrefix = "MEMORY_COPY_";
  if (direction.starts_with(kPrefix)) direction.remove_prefix(kPrefix.size());
  std::string name = direction.empty() ? "Copy" : Capitalized(ToLower(direction));
  std::ranges::replace(name, '_', ' ');
  builder_.EventsOf(span.process_id)
      ->AddCopy(span, name, direction.ends_with("TO_HOST") ? source : destination, bytes);
}

Run ProcessReader::Finish() && {
  std::vector<Run> runs = std::move(builder_).Finish();
  const size_t counter_count = runs[0].counter_count;
  Run run{JoinRuns(std::move(runs), Duration::kMedianOfCounterRows), counter_count};
  DescribeGpus(run.workload);
  return run;
}

}  // namespace ridge

#include "import/rocprofv3/agents.hpp"

#include <algorithm>
#include <array>
#include <numeric>
#include <set>

#include "base/text.hpp"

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

std::string_view Field(const Agents::Fields& fields, std::string_view key) {
  const auto found = fields.find(key);
  return found == fields.end() ? std::string_view() : found->second;
}

std::string ModelOf(std::string_view product) {
  for (const std::string_view brand : {"AMD ", "Instinct "}) {
    if (product.starts_with(brand)) product.remove_prefix(brand.size());
  }
  return product == "unknown" ? "" : std::string(product);
}

}  // namespace

void Agents::Add(const Fields& fields) {
  if (!Field(fields, "name").starts_with("gfx")) return;
  const int64_t node = ParseInteger(Field(fields, "nodeid")).value_or(0);
  Device gpu{.id = static_cast<int>(ParseInteger(Field(fields, "logicalnodeid")).value_or(node)),
             .maker = Maker::kAmd,
             .api = GpuApi::kRocm,
             .arch = std::string(Field(fields, "name")),
             .model = ModelOf(Field(fields, "productname"))};
  for (const auto& [key, property] : kProperties) {
    if (const std::string_view value = Field(fields, key); !value.empty())
      gpu.Set(property, std::string(value));
  }
  gpus_.push_back(std::move(gpu));
  node_ids_.push_back(static_cast<int>(node));
}

std::vector<Device> Agents::Devices() const {
  return gpus_.empty() ? std::vector{Device::Through(GpuApi::kRocm)} : gpus_;
}

void Agents::Describe(Workload& workload) const {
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

}  // namespace ridge

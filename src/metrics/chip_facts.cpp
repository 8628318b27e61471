#include "metrics/chip_facts.hpp"

#include <cmath>

#include "base/format.hpp"
#include "base/text.hpp"

namespace ridge {
namespace {

std::optional<double> FactOf(const ModelDefinition& model, std::string_view name) {
  const auto found = model.facts.find(name);
  return found == model.facts.end() ? std::nullopt : std::optional(found->second);
}

bool IsNamed(const ModelDefinition& model, const Device& device) {
  const auto is_a_name = [&](const std::string* text) {
    return text && (EqualsIgnoringCase(*text, model.name) ||
                    std::ranges::any_of(model.names, [&](const std::string& name) {
                      return EqualsIgnoringCase(*text, name);
                    }));
  };
  return is_a_name(&device.model) || is_a_name(device.Find("gpu_chip_id")) ||
         is_a_name(device.Find("product_name"));
}

// How well the device matches; 0 is not at all. Each kind of evidence outweighs all weaker ones.
int Resemblance(const ModelDefinition& model, const Device& device) {
  if (model.arch != device.arch && !device.arch.empty()) return 0;
  const auto lists = [&](const std::vector<double>& values, std::string_view fact) {
    return std::ranges::count(values, device.Fact(fact).value_or(-1)) > 0;
  };
  const int evidence = (lists(model.chip_ids, "gpu_chip_id") ? 16 : 0) +
                       (IsNamed(model, device) ? 8 : 0) +
                       (!device.arch.empty() && lists(model.cu_counts, "cu_per_gpu") ? 4 : 0);
  if (evidence == 0) return 0;
  return evidence + (FactOf(model, "max_mclk") == device.Fact("max_mclk") ? 2 : 0) +
         (FactOf(model, "max_sclk") == device.Fact("max_sclk") ? 1 : 0);
}

const ModelDefinition* Identify(const Catalog& catalog, const Device& device) {
  const auto best = std::ranges::max_element(
      catalog.models, {}, [&](const ModelDefinition& model) { return Resemblance(model, device); });
  return best != catalog.models.end() && Resemblance(*best, device) > 0 ? &*best : nullptr;
}

class Completion {
 public:
  Completion(const std::vector<Property>& overrides, Device& device)
      : overrides_(overrides), device_(device) {}

  void FillFrom(const ByName<double>& facts) {
    for (const auto& [name, value] : facts) {
      if (device_.Fact(name)) continue;
      device_.SetFact(name, value);
      if (name == "max_sclk" || name == "max_mclk" || name == "cu_per_gpu") {
        assumed_.push_back(Format("{} {:g}", name, value));
      }
    }
  }

  // A partition has fewer dies than its model, but never more CUs on each.
  void FitDies(const ModelDefinition& model) {
    const auto cus = device_.Fact("cu_per_gpu");
    const auto model_cus = FactOf(model, "cu_per_gpu");
    const auto model_dies = FactOf(model, "num_xcd");
    if (!cus || !model_cus || !model_dies) return;
    const double fewest = std::min(*model_dies, std::ceil(*cus * *model_dies / *model_cus));
    const double recorded = device_.Fact("num_xcd").value_or(0);
    if (recorded < fewest || recorded > *model_dies) Correct("num_xcd", fewest);
  }

  void FitMemory(const ModelDefinition& model) {
    const std::string* partition = device_.Find("memory_partition");
    const bool is_split = partition && partition->starts_with("NPS");
    const double parts = is_split ? ParseNumber(partition->substr(3)).value_or(1) : 1;
    const auto channels = FactOf(model, "num_hbm_channels");
    if (channels && (parts <= 1 || !device_.Fact("num_hbm_channels"))) {
      Correct("num_hbm_channels", *channels / std::max(parts, 1.0));
    }
    // rocprof-compute 3.4 recorded the shader clock in place of the memory clock.
    const auto clock = device_.Fact("max_mclk");
    const auto highest = FactOf(model, "max_mclk");
    if (highest && clock == device_.Fact("max_sclk") && clock > highest) {
      Correct("max_mclk", *highest);
    }
  }

  void FitL2Channels() {
    const auto dies = device_.Fact("num_xcd");
    const auto per_die = device_.Fact("l2_banks");
    if (dies && per_die) Correct("total_l2_chan", *dies * *per_die);
  }

  // An HBM channel moves 32 bytes a cycle.
  void FitBandwidth() {
    const auto clock = device_.Fact("max_mclk");
    const auto channels = device_.Fact("num_hbm_channels");
    if (clock && channels) Correct("hbm_bw", *clock / 1000 * 32 * *channels);
  }

  void Report(std::vector<Note>& notes) const {
    if (!corrected_.empty()) {
      notes.push_back(
          {"corrected_specs", Format("The recorded system info is impossible for {}; corrected {}.",
                                     device_.model, Join(corrected_, ", "))});
    }
    if (!assumed_.empty()) {
      notes.push_back(
          {"assumed_specs", Format("Peaks use the {} data sheet for what the recording lacks: {}.",
                                   device_.model, Join(assumed_, ", "))});
    }
  }

 private:
  void Correct(const std::string& name, double value) {
    if (std::ranges::count(overrides_, name, &Property::name) > 0) return;
    const std::optional<double> recorded = device_.Fact(name);
    if (recorded && std::abs(*recorded - value) > 1e-3 * value) {
      corrected_.push_back(Format("{} from {:g} to {:g}", name, *recorded, value));
    }
    device_.SetFact(name, value);
  }

  const std::vector<Property>& overrides_;
  Device& device_;
  std::vector<std::string> corrected_;
  std::vector<std::string> assumed_;
};

}  // namespace

void CompleteDevice(const Catalog& catalog, const std::vector<Property>& overrides, Device& device,
                    std::vector<Note>& notes) {
  for (const Property& property : overrides) {
    device.Set(property.name, property.value);
    if (property.name == "gpu_arch") device.arch = property.value;
    if (property.name == "gpu_model") device.model = property.value;
  }
  const ModelDefinition* model = Identify(catalog, device);
  if (model) device.arch = model->arch;
  const auto arch = catalog.archs.find(device.arch);
  catalog.Describe(device);
  const bool is_amd = device.Vendor() == Name(Maker::kAmd);

  Completion completion(overrides, device);
  if (model) {
    device.model = model->name;
    if (is_amd) completion.FitDies(*model);
    if (is_amd) completion.FitMemory(*model);
  }
  if (arch != catalog.archs.end()) completion.FillFrom(arch->second.facts);
  if (is_amd) completion.FitL2Channels();
  if (model) completion.FillFrom(model->facts);
  if (is_amd) completion.FitBandwidth();
  completion.Report(notes);

  if (arch == catalog.archs.end()) {
    notes.push_back(
        {"unknown_chip",
         Format("{}, so only metrics that hold for every {}{}GPU are shown. If it is a known one, "
                "name it with --specs-correction gpu_arch:ARCH.",
                device.arch.empty() ? "The recording does not name its GPU"
                                    : Format("The catalog does not know {}", device.arch),
                Title(device.maker), device.maker == Maker::kUnknown ? "" : " ")});
  }
}

std::string FolderNameOf(const Catalog& catalog, const Device& device) {
  const ModelDefinition* model = Identify(catalog, device);
  if (!model) return device.arch;
  return model->folder.empty() ? model->name : model->folder;
}

}  // namespace ridge

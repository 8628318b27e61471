#include "cli/report/workload_options.hpp"

#include <map>

#include "base/error.hpp"
#include "base/text.hpp"
#include "cli/command.hpp"
#include "cli/share/database_access.hpp"

namespace ridge {
namespace {

// What describes a GPU without being a fact that formulas read.
constexpr std::array<std::string_view, 9> kDescriptiveProperties{
    "gpu_arch",          "gpu_model",        "gpu_series", "gpu_chip_id", "gpu_memory",
    "compute_partition", "memory_partition", "cur_sclk",   "cur_mclk"};

void CheckCorrection(const Property& correction, const Catalog& catalog) {
  if (std::ranges::count(kDescriptiveProperties, correction.name) > 0) return;
  if (!catalog.facts.contains(correction.name)) {
    throw UsageError("--specs-correction: '{}' is no fact of the GPU; -b sysinfo lists them",
                     correction.name);
  }
  if (!(ParseNumber(correction.value) > 0)) {
    throw UsageError("--specs-correction: {} must be a positive number, not '{}'", correction.name,
                     correction.value);
  }
}

std::vector<Property> ParseCorrections(std::string_view text, const Catalog& catalog) {
  std::vector<Property> corrections;
  if (text.empty()) return corrections;
  for (const std::string_view item : Split(text, ',')) {
    const size_t colon = item.find(':');
    if (colon == std::string_view::npos) {
      throw UsageError("--specs-correction takes name:value pairs, not '{}'", item);
    }
    Property property{std::string(Trim(item.substr(0, colon))),
                      std::string(Trim(item.substr(colon + 1)))};
    if (property.name == "num_memory_channels") property.name = "num_hbm_channels";
    CheckCorrection(property, catalog);
    corrections.push_back(std::move(property));
  }
  return corrections;
}

}  // namespace

void WorkloadOptions::Declare(Options& options) {
  options.List("-p,--path", paths_, "DIR",
               "A workload of Ridge or rocprof-compute, rocprofv3 or ncu --csv output, or db:NAME");
  options.Choice("-n,--normal-unit", normalization_,
                 {kNormalizationNames.begin(), kNormalizationNames.end()}, "Divide counts");
  options.Text("--specs-correction", corrections_, "NAME:VALUE,...", "Override system info");
  selection_.Declare(options);
}

void WorkloadOptions::Prepare(const Invocation& invocation) {
  privacy_ = invocation.privacy;
  for (std::string& path : paths_) path = invocation.database->Locate(path);
}

Normalization WorkloadOptions::GetNormalization() const {
  return Normalization(std::ranges::find(kNormalizationNames, normalization_) -
                       kNormalizationNames.begin());
}

std::vector<Property> WorkloadOptions::Corrections(const Catalog& catalog) const {
  return ParseCorrections(corrections_, catalog);
}

std::vector<ReportInput> WorkloadOptions::Open(const Catalog& catalog,
                                               const std::vector<std::string>& block_tokens,
                                               Need need) const {
  const bool is_whole = paths_.size() == 1 && selection_.SelectsAll();
  std::vector<ReportInput> inputs;
  for (size_t i = 0; i < paths_.size(); ++i)
    inputs.push_back({{}, selection_.For(i, paths_.size())});
  const bool is_part = paths_.size() == 1 && !is_whole && need != Need::kLaunches;
  const OpenOptions options{.block_tokens = block_tokens,
                            .totals_suffice = is_whole && need == Need::kSummary,
                            .corrections = ParseCorrections(corrections_, catalog),
                            .long_trace_as_totals = is_whole && need == Need::kTables,
                            .selection = is_part ? &inputs[0].selection : nullptr,
                            .privacy = privacy_};

  std::map<std::string, std::shared_ptr<const Workload>> opened;
  for (size_t i = 0; i < paths_.size(); ++i) {
    std::shared_ptr<const Workload>& workload = opened[paths_[i]];
    if (!workload) workload = std::make_shared<Workload>(OpenWorkload(catalog, paths_[i], options));
    inputs[i].workload = workload;
  }
  return inputs;
}

void CheckBlocks(const Catalog& catalog, const std::vector<ReportInput>& inputs,
                 const std::vector<std::string>& tokens) {
  std::vector<Lineage> lineages;
  for (const ReportInput& input : inputs) {
    for (const Device& device : input.workload->devices)
      lineages.push_back(catalog.LineageOf(device));
  }
  CheckBlockTokens(catalog, lineages, tokens);
}

}  // namespace ridge

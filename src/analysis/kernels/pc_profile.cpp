#include "analysis/kernels/pc_profile.hpp"

#include <algorithm>
#include <optional>

#include "analysis/analysis.hpp"
#include "analysis/code/code_report.hpp"

namespace ridge {
namespace {

void Add(const std::string& state, uint64_t count, Hotspot& spot) {
  spot.samples += count;
  if (state == kIssuedState) {
    spot.issued += count;
  } else if (!state.empty()) {
    spot.stalls[state] += count;
  }
}

template <typename Key>
std::vector<Hotspot> Ranked(std::map<Key, Hotspot>& spots, uint64_t total) {
  std::vector<Hotspot> ranked;
  for (auto& [key, spot] : spots) {
    spot.percent = 100 * static_cast<double>(spot.samples) / static_cast<double>(total);
    ranked.push_back(std::move(spot));
  }
  std::ranges::stable_sort(ranked, std::greater(),
                           [](const Hotspot& spot) { return spot.samples + spot.blamed; });
  return ranked;
}

using InstructionSpots = std::map<std::pair<uint64_t, std::string>, Hotspot>;
using LineSpots = std::map<std::string, Hotspot>;

// The site of an instruction, in no state.
SampleSite SiteOf(const FunctionReport& function, isa::InstructionIndex index) {
  const isa::Instruction& instruction = function.code->instructions[index];
  return {instruction.address, std::string(instruction.text),
          function.Sources().Text(function.PlaceOf(index))};
}

// Applies `change` to the site's instruction and to its line. Each process and GPU has sites of its
// own for the same code.
template <typename Change>
void Update(const SampleSite& site, InstructionSpots& instructions, LineSpots& lines,
            Change change) {
  const Hotspot empty{site.offset, site.instruction, site.source};
  change(instructions.try_emplace({site.offset, site.instruction}, empty).first->second);
  if (site.source.empty()) return;
  Hotspot& line =
      lines.try_emplace(site.source, Hotspot{.offset = site.offset, .source = site.source})
          .first->second;
  line.offset = std::min(line.offset, site.offset);
  change(line);
}

void AddBlame(const FunctionReport& function, InstructionSpots& instructions, LineSpots& lines) {
  for (const auto& [index, samples] : function.inspection.samples) {
    const SampleSite site = SiteOf(function, index);
    if (const uint64_t blamed = samples.blamed; blamed > 0) {
      Update(site, instructions, lines, [&](Hotspot& spot) { spot.blamed += blamed; });
    }
    for (const isa::InstructionIndex load : samples.waits_for) {
      instructions[{site.offset, site.instruction}].waits_for.push_back(
          function.code->instructions[load].address);
    }
  }
}

KernelPcProfile ProfileOf(size_t kernel, SiteCounts counts, const Workload& workload,
                          const CodeReport& code) {
  KernelPcProfile profile{.kernel = kernel, .whole = {.percent = 100}};
  InstructionSpots instructions;
  LineSpots lines;
  const auto add = [&](const SampleSite& site, const std::string& state, uint64_t count) {
    Add(state, count, profile.whole);
    Update(site, instructions, lines, [&](Hotspot& spot) { Add(state, count, spot); });
  };
  for (const FunctionReport& function : code.functions) {
    if (function.kernel != kernel) continue;
    for (const auto& [site, index] : function.sites) {
      add(SiteOf(function, index), workload.sample_sites[site].state,
          counts.extract(site).mapped());
    }
    AddBlame(function, instructions, lines);
  }
  for (const auto& [site, count] : counts)
    add(workload.sample_sites[site], workload.sample_sites[site].state, count);
  profile.instructions = Ranked(instructions, profile.whole.samples);
  profile.lines = Ranked(lines, profile.whole.samples);
  return profile;
}

}  // namespace

uint64_t Hotspot::Stalled() const {
  uint64_t stalled = 0;
  for (const auto& [reason, count] : stalls) stalled += count;
  return stalled;
}

std::vector<std::pair<std::string, uint64_t>> Hotspot::StallsByCount() const {
  std::vector<std::pair<std::string, uint64_t>> sorted(stalls.begin(), stalls.end());
  std::ranges::stable_sort(sorted, std::greater(), &std::pair<std::string, uint64_t>::second);
  return sorted;
}

std::map<size_t, SiteCounts> SamplesByKernel(const Analysis& analysis) {
  const Workload& workload = *analysis.workload;
  if (workload.pc_samples.empty()) return {};
  std::vector<std::optional<size_t>> kernel_of(workload.dispatches.size());
  for (size_t kernel = 0; kernel < analysis.kernels.size(); ++kernel) {
    for (const DispatchIndex index : analysis.kernels[kernel].dispatches) kernel_of[index] = kernel;
  }
  std::map<size_t, SiteCounts> counts;
  for (const auto& [dispatch, site, count] : workload.pc_samples) {
    if (const auto kernel = kernel_of[dispatch]; kernel && count > 0)
      counts[*kernel][site] += count;
  }
  return counts;
}

std::vector<KernelPcProfile> PcProfiles(const Analysis& analysis, const CodeReport& code) {
  const std::map<size_t, SiteCounts> counts = SamplesByKernel(analysis);
  std::vector<KernelPcProfile> profiles;
  profiles.reserve(counts.size());
  for (const auto& [kernel, sites] : counts)
    profiles.push_back(ProfileOf(kernel, sites, *analysis.workload, code));
  return profiles;
}

}  // namespace ridge

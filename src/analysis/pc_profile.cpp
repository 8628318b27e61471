#include "analysis/pc_profile.hpp"

#include <algorithm>
#include <optional>

#include "analysis/analysis.hpp"

namespace ridge {
namespace {

using SiteCounts = std::map<uint32_t, uint64_t>;

void Add(const SampleSite& site, uint64_t count, Hotspot& spot) {
  spot.offset = spot.samples == 0 ? site.offset : std::min(spot.offset, site.offset);
  spot.samples += count;
  if (site.state == kIssuedState) {
    spot.issued += count;
  } else if (!site.state.empty()) {
    spot.stalls[site.state] += count;
  }
}

template <typename Key>
std::vector<Hotspot> Ranked(std::map<Key, Hotspot>& spots, uint64_t total) {
  std::vector<Hotspot> ranked;
  for (auto& [key, spot] : spots) {
    spot.percent = 100 * static_cast<double>(spot.samples) / static_cast<double>(total);
    ranked.push_back(std::move(spot));
  }
  std::ranges::stable_sort(ranked, std::greater(), &Hotspot::samples);
  return ranked;
}

// Each process and GPU has sites of its own for the same code.
KernelPcProfile ProfileOf(size_t kernel, const SiteCounts& counts, const Workload& workload) {
  KernelPcProfile profile{.kernel = kernel, .whole = {.percent = 100}};
  std::map<std::pair<uint64_t, std::string_view>, Hotspot> instructions;
  std::map<std::string_view, Hotspot> lines;
  for (const auto& [index, count] : counts) {
    const SampleSite& site = workload.sample_sites[index];
    Add(site, count, profile.whole);
    Hotspot& instruction = instructions[{site.offset, site.instruction}];
    instruction.instruction = site.instruction;
    instruction.source = site.source;
    Add(site, count, instruction);
    if (site.source.empty()) continue;
    Hotspot& line = lines[site.source];
    line.source = site.source;
    Add(site, count, line);
  }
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

std::vector<KernelPcProfile> PcProfiles(const Analysis& analysis) {
  const Workload& workload = *analysis.workload;
  std::vector<std::optional<size_t>> kernel_of(workload.dispatches.size());
  for (size_t kernel = 0; kernel < analysis.kernels.size(); ++kernel) {
    for (const DispatchIndex index : analysis.kernels[kernel].dispatches) kernel_of[index] = kernel;
  }
  std::map<size_t, SiteCounts> counts;
  for (const auto& [dispatch, site, count] : workload.pc_samples) {
    if (const auto kernel = kernel_of[dispatch]; kernel && count > 0)
      counts[*kernel][site] += count;
  }
  std::vector<KernelPcProfile> profiles;
  profiles.reserve(counts.size());
  for (const auto& [kernel, sites] : counts) profiles.push_back(ProfileOf(kernel, sites, workload));
  return profiles;
}

}  // namespace ridge

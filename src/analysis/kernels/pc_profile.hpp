#pragma once

#include <cstdint>
#include <map>
#include <string>
#include <utility>
#include <vector>

namespace ridge {

struct Analysis;
struct CodeReport;

// The PC samples at one instruction, on one source line, or in a whole kernel.
struct Hotspot {
  uint64_t offset = 0;  // The lowest.
  std::string instruction;
  std::string source;
  uint64_t samples = 0;
  double percent = 0;  // Of the kernel's samples.
  // Only stochastic sampling tells whether a wavefront issued, and why not.
  uint64_t issued = 0;
  std::map<std::string, uint64_t> stalls;
  // These need the kernel's code.
  uint64_t blamed = 0;              // Stalls, anywhere, for the results of its loads.
  std::vector<uint64_t> waits_for;  // The offsets of the loads that an instruction stalls for.

  [[nodiscard]] uint64_t Stalled() const;
  [[nodiscard]] bool HasStates() const { return issued > 0 || !stalls.empty(); }
  [[nodiscard]] std::vector<std::pair<std::string, uint64_t>> StallsByCount() const;
};

struct KernelPcProfile {
  size_t kernel = 0;  // Into Analysis::kernels.
  Hotspot whole;
  // Most samples and blame first. Code without debug information is on no line.
  std::vector<Hotspot> instructions;
  std::vector<Hotspot> lines;
};

using SiteCounts = std::map<uint32_t, uint64_t>;  // By index into Workload::sample_sites.

// Of the selected dispatches, for each index into Analysis::kernels that has samples.
std::map<size_t, SiteCounts> SamplesByKernel(const Analysis& analysis);

// `code` gives the samples that lie in it their instructions, source lines and causes.
std::vector<KernelPcProfile> PcProfiles(const Analysis& analysis, const CodeReport& code);

}  // namespace ridge

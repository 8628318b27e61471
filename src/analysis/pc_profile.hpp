#pragma once

#include <cstdint>
#include <map>
#include <string>
#include <utility>
#include <vector>

namespace ridge {

struct Analysis;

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

  [[nodiscard]] uint64_t Stalled() const;
  [[nodiscard]] bool HasStates() const { return issued > 0 || !stalls.empty(); }
  [[nodiscard]] std::vector<std::pair<std::string, uint64_t>> StallsByCount() const;
};

struct KernelPcProfile {
  size_t kernel = 0;  // Into Analysis::kernels.
  Hotspot whole;
  // Most samples first. Code without debug information is on no line.
  std::vector<Hotspot> instructions;
  std::vector<Hotspot> lines;
};

// Of the selected dispatches, for each kernel that has samples.
std::vector<KernelPcProfile> PcProfiles(const Analysis& analysis);

}  // namespace ridge

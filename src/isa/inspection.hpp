#pragma once

#include <array>
#include <cstdint>
#include <map>
#include <optional>
#include <span>
#include <string>
#include <vector>

#include "isa/control_flow.hpp"
#include "isa/module.hpp"
#include "isa/occupancy.hpp"
#include "isa/waits.hpp"

// Everything that is known about one function. Every view draws this.
namespace ridge::isa {

struct Rule;

// All that one rule finds on one source line at one loop depth.
struct Finding {
  const Rule* rule = nullptr;  // One of Rules().
  PlaceId place = kNoPlace;    // With the callers of its first instance.
  uint32_t loop_depth = 0;
  std::vector<InstructionIndex> instructions;  // Those that it counts, in order.
  std::vector<InstructionIndex> loads;         // For waits, what they wait for.
  uint64_t cycles = 0;  // An estimate of what a wave loses each time that it passes them all.
  double weight = 0;    // What it is ranked by without samples; see docs/isa.md.
  uint64_t samples = 0;
  std::string message;
};

struct Counts {
  uint32_t spill_stores = 0;
  uint32_t spill_loads = 0;
  uint32_t stack_stores = 0;
  uint32_t stack_loads = 0;
  uint32_t vmem_full_waits = 0;
  uint32_t lds_full_waits = 0;
  uint32_t matrix = 0;
  uint32_t nops_between_matrix = 0;
};

inline constexpr auto kCountFields =
    std::to_array<std::pair<std::string_view, uint32_t Counts::*>>({
        {"spill_stores", &Counts::spill_stores},
        {"spill_loads", &Counts::spill_loads},
        {"stack_stores", &Counts::stack_stores},
        {"stack_loads", &Counts::stack_loads},
        {"vmem_full_waits", &Counts::vmem_full_waits},
        {"lds_full_waits", &Counts::lds_full_waits},
        {"matrix", &Counts::matrix},
        {"nops_between_matrix", &Counts::nops_between_matrix},
    });

inline constexpr auto kResourceFields =
    std::to_array<std::pair<std::string_view, std::optional<uint32_t> Resources::*>>({
        {"vgpr", &Resources::vgpr},
        {"agpr", &Resources::agpr},
        {"sgpr", &Resources::sgpr},
        {"lds_bytes", &Resources::lds_bytes},
        {"scratch_bytes", &Resources::scratch_bytes},
    });

struct InstructionSamples {
  uint64_t taken = 0;                        // While a wave was at this instruction.
  std::map<std::string, uint64_t> by_state;  // Of those, where the method tells.
  uint64_t passed_on = 0;                    // Of those, the stalls that earlier loads caused.
  uint64_t blamed = 0;                       // Stalls elsewhere that this instruction caused.
  std::vector<InstructionIndex> waits_for;
  std::map<std::string, uint64_t> cost_by_state;

  // These add up to the samples taken, as `taken` does.
  [[nodiscard]] uint64_t Cost() const { return taken - passed_on + blamed; }
};

struct Inspection {
  Resources resources;
  std::optional<Occupancy> occupancy;
  Counts counts;
  bool are_spills_inferred = false;
  bool has_dynamic_lds = false;  // It writes to LDS and declares none.
  Mix mix{};
  std::vector<Step> steps;  // One for each instruction.
  uint32_t instructions_without_line = 0;
  std::vector<Loop> loops;
  std::vector<Wait> waits;
  std::vector<Finding> findings;  // The worst first.
  std::map<InstructionIndex, InstructionSamples> samples;
  uint64_t sample_count = 0;

  [[nodiscard]] std::span<const Wait> WaitsAt(InstructionIndex index) const;
  [[nodiscard]] uint32_t DepthOf(LoopIndex loop) const {
    return loop == kNone ? 0 : loops[loop].depth;
  }
};

// `chip` has the facts of the function's architecture, where they are known.
Inspection Inspect(const Module& module, const Function& function, const Device& chip);

}  // namespace ridge::isa

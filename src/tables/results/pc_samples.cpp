#include "tables/results/results.hpp"

namespace ridge::tables {
namespace {

struct StateCount {
  std::string_view state;
  uint64_t samples;
};

std::vector<StateCount> StatesOf(const Hotspot& spot) {
  std::vector<StateCount> states{{"", spot.samples - spot.issued - spot.Stalled()},
                                 {kIssuedState, spot.issued}};
  for (const auto& [reason, count] : spot.stalls) states.push_back({reason, count});
  std::erase_if(states, [](const StateCount& each) { return each.samples == 0; });
  return states;
}

Shape<Hotspot> CountsShape() {
  return {{"samples", &Hotspot::samples, "The samples that fell here."},
          {"blamed", IfAny(&Hotspot::blamed), "Stalls, anywhere, for the results of its loads."},
          {"waits_for", IfAny(&Hotspot::waits_for), "The offsets of the loads that it stalls for."},
          {When(&Hotspot::HasStates),
           {{"issued", &Hotspot::issued, "From stochastic sampling, those that issued."},
            {"stalls", &Hotspot::StallsByCount, "The others, by the reason for the stall."}}}};
}

Shape<Hotspot> InstructionShape() {
  return Shape<Hotspot>{{"offset", &Hotspot::offset, "The instruction's place in the code."},
                        {"instruction", IfAny(&Hotspot::instruction), "Its disassembly."},
                        {"source", IfAny(&Hotspot::source), "Its file:line."},
                        CountsShape()}
      .WithColumns({{"states",
                     StatesOf,
                     "",
                     {{"state", IfAny(&StateCount::state), "issued, a stall reason, or empty."},
                      {"samples", &StateCount::samples, "The samples in that state."}}}});
}

}  // namespace

Shape<KernelPcProfile> PcProfileShape() {
  return {KernelOf(&KernelPcProfile::kernel),
          {&KernelPcProfile::whole, CountsShape()},
          {"lines",
           &KernelPcProfile::lines,
           "Source lines, most samples and blame first.",
           {{"source", &Hotspot::source, "As file:line."}, CountsShape()}},
          {"instructions", &KernelPcProfile::instructions, "Likewise.", InstructionShape()}};
}

}  // namespace ridge::tables

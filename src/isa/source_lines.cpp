#include "isa/source_lines.hpp"

#include <algorithm>
#include <unordered_map>
#include <utility>

namespace ridge::isa {

std::vector<SourceLine> SourceLines(const Module& module, const Function& function,
                                    const Inspection& inspection) {
  const SourceMap& sources = module.sources;
  const auto place_of = [&](size_t i) { return sources.Cited(function.instructions[i].place); };
  struct Tally : SourceLine {
    size_t counted_to = 0;  // The end of the last instructions that `with_inlined` has.
  };
  std::unordered_map<uint64_t, Tally> tallies;
  const auto line_at = [&](PlaceId place) -> Tally& {
    const auto [known, is_new] =
        tallies.try_emplace(uint64_t{sources[place].file} << 32 | sources[place].line);
    if (is_new) known->second.place = place;
    return known->second;
  };

  for (size_t begin = 0, end = 0; begin < inspection.steps.size(); begin = end) {
    PlaceId place = place_of(begin);
    SourceLine& line = line_at(place);
    for (; end < inspection.steps.size() && place_of(end) == place; ++end) {
      const Step& step = inspection.steps[end];
      ++line.instructions;
      line.loop_depth = std::max(line.loop_depth, inspection.DepthOf(step.loop));
      line.live_registers = std::max<uint32_t>(line.live_registers, step.live_registers);
    }
    // A line that is in the chain of callers twice, as in a recursive template, counts once.
    do {
      Tally& frame = line_at(place);
      if (std::exchange(frame.counted_to, end) != end) frame.with_inlined += end - begin;
      place = sources[place].caller;
    } while (place != kNoPlace);
  }
  for (const auto& [index, samples] : inspection.samples) {
    SourceLine& line = line_at(place_of(index));
    line.samples += samples.taken;
    line.cost += samples.Cost();
    for (const auto& [state, count] : samples.cost_by_state) line.cost_by_state[state] += count;
  }
  std::vector<SourceLine> lines;
  for (auto& [key, line] : tallies) lines.push_back(std::move(line));
  std::ranges::sort(lines, {}, [&](const SourceLine& line) { return sources[line.place].Line(); });
  return lines;
}

std::vector<SourceLine> PressurePeaks(std::vector<SourceLine> lines, size_t count) {
  std::erase_if(lines, [](const SourceLine& line) {
    return line.place == kNoPlace || line.live_registers == 0;
  });
  std::ranges::stable_sort(lines, std::greater(), [](const SourceLine& line) {
    return std::pair(line.live_registers, line.instructions);
  });
  lines.resize(std::min(lines.size(), count));
  return lines;
}

uint32_t MostLiveRegisters(const Inspection& inspection) {
  return std::ranges::max(inspection.steps, {}, &Step::live_registers).live_registers;
}

PlaceId PlaceOf(const Loop& loop, const Module& module, const Function& function) {
  PlaceId place = function.instructions[loop.back_branch].place;
  for (InstructionIndex i = loop.last + 1; place == kNoPlace && i-- > loop.first;) {
    place = function.instructions[i].place;
  }
  return module.sources.Cited(place);
}

}  // namespace ridge::isa

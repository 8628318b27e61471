#include "isa/source_lines.hpp"

#include <algorithm>
#include <unordered_map>

namespace ridge::isa {
namespace {

class LineTable {
 public:
  explicit LineTable(const SourceMap& sources) : sources_(sources) {}

  // The reference holds until the next call.
  SourceLine& operator[](PlaceId place) { return lines_[IndexOf(place)]; }

  // A line that is in the chain twice, as in a recursive template, counts once.
  void AddThroughCallers(PlaceId place, uint32_t instructions) {
    ++visit_;
    do {
      const size_t index = IndexOf(place);
      if (std::exchange(last_visits_[index], visit_) != visit_)
        lines_[index].with_inlined += instructions;
      place = sources_[place].caller;
    } while (place != kNoPlace);
  }

  std::vector<SourceLine> Take() {
    std::ranges::sort(lines_, {},
                      [&](const SourceLine& line) { return sources_[line.place].Line(); });
    return std::move(lines_);
  }

 private:
  size_t IndexOf(PlaceId place) {
    const uint64_t key = uint64_t{sources_[place].file} << 32 | sources_[place].line;
    const auto [known, is_new] = index_of_.try_emplace(key, lines_.size());
    if (is_new) {
      lines_.push_back({.place = place});
      last_visits_.push_back(0);
    }
    return known->second;
  }

  const SourceMap& sources_;
  std::unordered_map<uint64_t, size_t> index_of_;
  std::vector<SourceLine> lines_;
  std::vector<size_t> last_visits_;
  size_t visit_ = 0;
};

}  // namespace

std::vector<SourceLine> SourceLines(const Module& module, const Function& function,
                                    const Inspection& inspection) {
  const auto place_of = [&](size_t index) {
    return module.sources.Cited(function.instructions[index].place);
  };
  LineTable table(module.sources);
  for (size_t begin = 0, end = 0; begin < inspection.steps.size(); begin = end) {
    const PlaceId place = place_of(begin);
    SourceLine& line = table[place];
    for (; end < inspection.steps.size() && place_of(end) == place; ++end) {
      const Step& step = inspection.steps[end];
      ++line.instructions;
      line.loop_depth = std::max(line.loop_depth, inspection.DepthOf(step.loop));
      line.live_registers = std::max<uint32_t>(line.live_registers, step.live_registers);
    }
    table.AddThroughCallers(place, end - begin);
  }
  for (const auto& [index, samples] : inspection.samples) {
    SourceLine& line = table[place_of(index)];
    line.samples += samples.taken;
    line.cost += samples.Cost();
    for (const auto& [state, count] : samples.cost_by_state) line.cost_by_state[state] += count;
  }
  return table.Take();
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

#include "view/text/code/code_tables.hpp"

#include <algorithm>

#include "base/format.hpp"
#include "base/terminal_text.hpp"
#include "base/text.hpp"
#include "isa/source_lines.hpp"
#include "view/text/code/code_wording.hpp"

namespace ridge {
namespace {

constexpr size_t kPlaceWidth = 23;

Cell PlaceCell(const FunctionReport& function, isa::PlaceId place,
               isa::InstructionIndex instruction) {
  return TextCell(ElideMiddle(ShortLocationText(function, place, instruction), kPlaceWidth));
}

Cell LineCell(const FunctionReport& function, const isa::SourceLine& line) {
  return TextCell(line.place == isa::kNoPlace ? "no line"
                                              : function.Sources().ShortText(line.place));
}

Cell CountCell(uint64_t count) { return count == 0 ? Cell() : IntegerCell(count); }

Table WithoutEmptyColumns(Table table) {
  table.DropColumns([&](size_t column) {
    const auto is_empty = [&](const Row& row) { return row[column].value.index() == 0; };
    return column > 0 && std::ranges::all_of(table.rows, is_empty);
  });
  return table;
}

Row FunctionRow(const FunctionReport& function, bool with_arch) {
  const isa::Inspection& inspection = function.inspection;
  const isa::Resources& resources = inspection.resources;
  const auto figure = [](std::optional<uint32_t> number) {
    return number ? IntegerCell(*number) : Cell();
  };
  const std::optional<isa::Occupancy>& occupancy = inspection.occupancy;
  const std::string_view limiter = !function.code->is_kernel ? "(function)"
                                   : occupancy ? LimiterText(occupancy->limiter, *function.chip)
                                               : "";
  const uint32_t spills = inspection.counts.spill_stores + inspection.counts.spill_loads;
  const Cell time =
      function.time_percent >= 0 ? QuantityCell(Format("{:.1f}%", function.time_percent)) : Cell();
  return {
      TextCell(function.label),
      with_arch ? TextCell(function.code->arch) : Cell(),
      Estimated(time, function.time_estimate),
      figure(resources.vgpr),
      CountCell(resources.agpr.value_or(0)),
      figure(resources.sgpr),
      figure(resources.lds_bytes),
      figure(resources.scratch_bytes),
      IntegerCell(spills),
      occupancy ? QuantityCell(Format("{}/{}", occupancy->waves, occupancy->most_waves)) : Cell(),
      OptionalText(limiter)};
}

// Each line that the loads are on, once.
std::string LoadPlacesText(const FunctionReport& function, const isa::Wait& wait) {
  constexpr size_t kShown = 2;
  std::vector<std::string> places;
  std::for_each(wait.loads.rbegin(), wait.loads.rend(), [&](isa::InstructionIndex load) {
    std::string place = ShortLocationText(function, function.PlaceOf(load), load);
    if (std::ranges::count(places, place) == 0) places.push_back(std::move(place));
  });
  if (places.size() > kShown) {
    places.resize(kShown);
    places.emplace_back("..");
  }
  return Join(places, ", ");
}

struct Spot {
  Cell place;
  uint64_t cost = 0;
  uint64_t samples = 0;
  std::string states;
};

std::vector<Spot> SampledLines(const FunctionReport& function) {
  std::vector<Spot> spots;
  for (const isa::SourceLine& line :
       isa::SourceLines(*function.module, *function.code, function.inspection)) {
    if (line.samples + line.cost == 0) continue;
    spots.push_back(
        {LineCell(function, line), line.cost, line.samples, StatesText(line.cost_by_state)});
  }
  return spots;
}

std::vector<Spot> SampledInstructions(const FunctionReport& function) {
  constexpr size_t kWidth = 40;
  std::vector<Spot> spots;
  for (const auto& [index, samples] : function.inspection.samples) {
    const isa::Instruction& instruction = function.code->instructions[index];
    spots.push_back(
        {TextCell(ElideEnd(Format("{:#x} {}", instruction.address, instruction.text), kWidth)),
         samples.Cost(), samples.taken, StatesText(samples.cost_by_state)});
  }
  return spots;
}

}  // namespace

Table FunctionTable(std::span<const FunctionReport* const> functions) {
  const bool with_arch = std::ranges::any_of(functions, [&](const FunctionReport* function) {
    return function->code->arch != functions.front()->code->arch;
  });
  const auto heading = [&](std::string_view term) {
    return Capitalized(functions.front()->chip->Word(term));
  };
  Table table{.headings = {"Kernel", "Arch", "Time", heading("registers"), "AGPRs", "SGPRs",
                           heading("shared"), heading("stack"), "Spills", heading("subgroups"),
                           "Limit"}};
  for (const FunctionReport* function : functions)
    table.rows.push_back(FunctionRow(*function, with_arch));
  return WithoutEmptyColumns(std::move(table));
}

Table LoopTable(const FunctionReport& function, size_t most_rows) {
  using enum isa::Kind;
  constexpr std::array kKinds = {kMatrix, kVector, kScalar, kMemory, kLds, kScratch, kWait, kNop};
  std::vector<const isa::Loop*> loops;
  for (const isa::Loop& loop : function.inspection.loops) loops.push_back(&loop);
  std::ranges::stable_sort(loops, std::greater(), [](const isa::Loop* loop) {
    return isa::Frequency(loop->depth) * static_cast<double>(loop->cycles);
  });
  loops.resize(std::min(loops.size(), most_rows));
  std::ranges::sort(loops);

  Table table{.headings = {"Loop", "Depth", "Size", "Matrix", "Vector", "Scalar", "Memory", "LDS",
                           "Scratch", "Wait", "Nop", "Other"}};
  for (const isa::Loop* loop : loops) {
    Row row = {
        PlaceCell(function, isa::PlaceOf(*loop, *function.module, *function.code), loop->header),
        IntegerCell(loop->depth), IntegerCell(loop->instructions)};
    uint32_t other = loop->instructions;
    for (const isa::Kind kind : kKinds) {
      row.push_back(CountCell(loop->mix[static_cast<size_t>(kind)]));
      other -= loop->mix[static_cast<size_t>(kind)];
    }
    row.push_back(CountCell(other));
    table.rows.push_back(std::move(row));
  }
  return WithoutEmptyColumns(std::move(table));
}

Table WaitTable(const FunctionReport& function) {
  Table table{.headings = {"Full wait", "Depth", "On", "Work between", "Cycles", "Loads", "From"}};
  for (const isa::Wait& wait : function.inspection.waits) {
    if (!isa::IsListed(wait)) continue;
    table.rows.push_back({PlaceCell(function, function.PlaceOf(wait.instruction), wait.instruction),
                          IntegerCell(function.inspection.DepthOf(wait.loop)),
                          TextCell(Name(wait.kind)), IntegerCell(wait.instructions_between),
                          IntegerCell(wait.cycles_between), IntegerCell(wait.loads.size()),
                          TextCell(LoadPlacesText(function, wait))});
  }
  return table;
}

Table LineTable(const FunctionReport& function) {
  Table table{
      .headings = {"Line", "Instructions", "Share", "With inlined", "Depth", "Live registers"}};
  for (const isa::SourceLine& line :
       isa::SourceLines(*function.module, *function.code, function.inspection)) {
    table.rows.push_back(
        {LineCell(function, line), IntegerCell(line.instructions),
         QuantityCell(PercentText(line.instructions, function.inspection.steps.size())),
         IntegerCell(line.with_inlined), CountCell(line.loop_depth),
         CountCell(line.live_registers)});
  }
  return table;
}

Table HotspotTable(const FunctionReport& function, size_t most_rows) {
  const isa::Inspection& inspection = function.inspection;
  const bool has_lines = inspection.instructions_without_line < inspection.steps.size();
  std::vector<Spot> spots = has_lines ? SampledLines(function) : SampledInstructions(function);
  std::ranges::stable_sort(spots, std::greater(), &Spot::cost);
  spots.resize(std::min(spots.size(), most_rows));
  Table table{.headings = {has_lines ? "Hottest line" : "Hottest instruction", "Cost", "Sampled",
                           "Spent on"}};
  for (const Spot& spot : spots) {
    table.rows.push_back({spot.place, QuantityCell(PercentText(spot.cost, inspection.sample_count)),
                          QuantityCell(PercentText(spot.samples, inspection.sample_count)),
                          OptionalText(spot.states)});
  }
  return WithoutEmptyColumns(std::move(table));
}

}  // namespace ridge

#include <functional>

#include "isa/rules.hpp"
#include "tables/results/code.hpp"

namespace ridge::tables {
namespace {

using isa::Inspection;
using isa::SourceLine;
using TextOrNull = std::variant<std::monostate, std::string_view>;

struct At {
  isa::PlaceId place;
};

At PlaceOfOwn(const auto& own) { return {own.place}; }

Shape<At> PlaceShape() {
  const auto file = [](const At& at, const FunctionReport& function) {
    const isa::SourceMap& sources = function.Sources();
    return at.place == isa::kNoPlace ? TextOrNull() : sources.FileName(sources[at.place].file);
  };
  const auto line = [](const At& at, const FunctionReport& function) {
    return at.place == isa::kNoPlace ? kUnknown : function.Sources()[at.place].line;
  };
  return {{"file", file, "The source file's name."}, {"line", line, "From 1."}};
}

template <typename T>
const T* IfSampled(const T& own, const Inspection& inspection) {
  return inspection.sample_count > 0 ? &own : nullptr;
}

using NamedCounts = std::vector<std::pair<std::string_view, uint32_t>>;

NamedCounts MixOf(const auto& own) {
  NamedCounts mix;
  for (size_t i = 0; i < own.mix.size(); ++i) mix.emplace_back(isa::kKindNames[i], own.mix[i]);
  return mix;
}

NamedCounts CountsOf(const Inspection& own) {
  NamedCounts counts;
  for (const auto& [name, field] : isa::kCountFields) counts.emplace_back(name, own.counts.*field);
  return counts;
}

Shape<isa::Resources> ResourcesShape() {
  using isa::Resources;
  Shape<Resources> shape("", {});
  const auto add = [&](std::string_view name, std::optional<uint32_t> Resources::*field) {
    shape.Add({name, [field](const Resources& own) { return OrUnknown(own.*field); }});
  };
  for (const auto& [name, field] : isa::kResourceFields) add(name, field);
  add("total_vgpr", &Resources::total_vgpr);
  add("vgpr_spills", &Resources::vgpr_spills);
  add("sgpr_spills", &Resources::sgpr_spills);
  add("workgroup_size", &Resources::workgroup_size);
  return shape;
}

Shape<isa::Occupancy> OccupancyShape() {
  using isa::NextLevel;
  using isa::Occupancy;
  return {
      {"waves", &Occupancy::waves, "For each SIMD."},
      {"max_waves", &Occupancy::most_waves, "The most that the chip holds."},
      {"limiter", [](const Occupancy& own) { return Name(own.limiter); }, "What keeps it lower."},
      {"next",
       &Occupancy::next,
       "What it takes to hold more waves: all of the savings together.",
       {{"waves", &NextLevel::waves},
        {"fewer_vgprs", &NextLevel::fewer_vgprs},
        {"fewer_sgprs", &NextLevel::fewer_sgprs},
        {"fewer_lds_bytes", &NextLevel::fewer_lds_bytes}}}};
}

Shape<isa::Finding> CodeFindingShape() {
  using Own = isa::Finding;
  const auto path = [](const Own& own, const FunctionReport& function, const CodeDocument& all) {
    const bool has_path = own.place != isa::kNoPlace && all.with_paths;
    return has_path ? &function.Sources().Path(function.Sources()[own.place].file) : nullptr;
  };
  const auto callers = [](const Own& own, const FunctionReport& function) {
    std::vector<At> places;
    for (const isa::PlaceId place : function.Sources().Callers(own.place))
      places.push_back({place});
    return If(!places.empty(), places);
  };
  const auto text_line = [](const Own& own, const FunctionReport& function) {
    return If(!function.module->path.empty(),
              function.code->instructions[own.instructions.front()].text_line);
  };
  return {
      "CodeFinding",
      {{"rule", [](const Own& own) { return own.rule->name; }, "The rule that found it."},
       {PlaceOfOwn<Own>, PlaceShape()},
       {"count", [](const Own& own) { return own.instructions.size(); }, "Its instructions."},
       {"loop_depth", &Own::loop_depth, "0 outside loops."},
       {"message", &Own::message, "What is wrong."},
       {"cycles", &Own::cycles, "An estimate of what a wave loses each time that it passes."},
       {IfSampled<Own>, {{"samples", &Own::samples, "Those that it answers for."}}},
       {"path", path, "Of the source file."},
       {"inlined_at", callers, "The callers, innermost first.", PlaceShape()},
       {"assembly_line", text_line, "Where the input is a file of text."},
       {[](const Own& own, const CodeDocument& all) { return all.with_listing ? &own : nullptr; },
        {{"instructions", &Own::instructions, "Into the listing."},
         {"loads", &Own::loads, "For a wait, the loads that it waits for."}}}}};
}

Shape<isa::Loop> LoopShape() {
  using isa::Loop;
  const auto place = [](const Loop& loop, const FunctionReport& function) {
    return At{isa::PlaceOf(loop, *function.module, *function.code)};
  };
  return {{place, PlaceShape()},
          {"depth", &Loop::depth, "From 1."},
          {"parent", IndexOrUnknown(&Loop::parent), "The loop around it."},
          {"first", &Loop::first, "Its first instruction."},
          {"last", &Loop::last, "Its last instruction."},
          {"instructions", &Loop::instructions, "With the loops inside it, once."},
          {"mix", MixOf<Loop>, "Those by kind."}};
}

Shape<isa::Wait> WaitShape() {
  using isa::Wait;
  const auto place = [](const Wait& wait, const FunctionReport& function) {
    return At{function.PlaceOf(wait.instruction)};
  };
  const auto last_load = [](const Wait& wait, const FunctionReport& function) {
    return At{function.PlaceOf(wait.loads.back())};
  };
  const auto depth = [](const Wait& wait, const Inspection& all) { return all.DepthOf(wait.loop); };
  return {{"instruction", &Wait::instruction, "The one that waits."},
          {place, PlaceShape()},
          {"kind", [](const Wait& wait) { return Name(wait.kind); }, "Of the loads."},
          {"loop_depth", depth, "Of the loop that holds it and its loads."},
          {"loads", &Wait::loads, "Oldest first."},
          {"last_load", last_load, "Where the last of them is.", PlaceShape()},
          {"instructions_between", &Wait::instructions_between, "The work since that load."},
          {"cycles_between", &Wait::cycles_between, "The same in cycles."}};
}

Shape<SourceLine> LineShape() {
  return {
      {PlaceOfOwn<SourceLine>, PlaceShape()},
      {"instructions", &SourceLine::instructions, "Its own."},
      {"with_inlined", &SourceLine::with_inlined, "With those of calls that are inlined here."},
      {When(&SourceLine::instructions), {{"live_vgpr", &SourceLine::live_registers, "The most."}}},
      {IfSampled<SourceLine>,
       {{"samples", &SourceLine::samples, "Taken here."},
        {"cost", &SourceLine::cost, "The samples that it answers for."},
        {"states", &SourceLine::cost_by_state, "Those by state."}}}};
}

Shape<Inspection> InspectionShape() {
  constexpr size_t kPeakLines = 3;
  const auto peaks = [](const Inspection&, const InspectedFunction& function) {
    return isa::PressurePeaks(function.lines, kPeakLines);
  };
  const auto lines = [](const Inspection&, const InspectedFunction& function) {
    std::vector<const SourceLine*> placed;
    for (const SourceLine& line : function.lines) {
      if (line.place != isa::kNoPlace) placed.push_back(&line);
    }
    return placed;
  };
  const auto waits = [](const Inspection& own) {
    std::vector<isa::Wait> listed = own.waits;
    std::erase_if(listed, std::not_fn(isa::IsListed));
    return listed;
  };
  return {{"instructions", [](const Inspection& own) { return own.steps.size(); }, "How many."},
          {"instructions_without_line", &Inspection::instructions_without_line, "Of those."},
          {"samples", IfAny(&Inspection::sample_count), "Its PC samples."},
          {"resources", &Inspection::resources, "What it needs of the GPU.", ResourcesShape()},
          {"occupancy", &Inspection::occupancy, "Where the chip is known.", OccupancyShape()},
          {"counts", CountsOf, "Spills, full waits and matrix instructions."},
          {"mix", MixOf<Inspection>, "Its instructions by kind."},
          {"findings", &Inspection::findings, "The worst first.", CodeFindingShape()},
          {"loops", &Inspection::loops, "In the order of the code.", LoopShape()},
          {"pressure",
           kSelf,
           "Where most registers are live.",
           {{"live_vgpr", isa::MostLiveRegisters, "The most."},
            {"lines", peaks, "Highest first.", LineShape().Only({"file", "line", "live_vgpr"})}}},
          {"waits", waits, "The full waits on memory, scratch or LDS.", WaitShape()},
          {"lines", lines, "By file and line.", LineShape()}};
}

}  // namespace

Shape<InspectedFunction> FunctionShape() {
  using Own = FunctionReport;
  const auto arch = [](const Own& own) {
    return own.code->arch.empty() ? TextOrNull() : std::string_view(own.code->arch);
  };
  const auto listed = [](const InspectedFunction& own, const CodeDocument& document) {
    return document.with_listing ? &own : nullptr;
  };
  return {"CodeFunction",
          {{Through(&InspectedFunction::report),
            {{"name", &Own::name, "Demangled."},
             {"symbol", [](const Own& own) { return own.code->symbol; }, "As in the code."},
             {"arch", arch, "If the input says."},
             {When([](const Own& own) { return own.kernel.has_value(); }),
              {{"time_percent", &Own::time_percent, "Its share of GPU time."}}},
             {"time_percent_estimate", &Own::time_estimate, "If that is one.", EstimateShape()},
             {&Own::inspection, InspectionShape()}}},
           {"listing", listed, "With --listing.", ListingShape()}}};
}

}  // namespace ridge::tables

#include "view/text/code/code_wording.hpp"

#include <algorithm>

#include "base/format.hpp"
#include "base/terminal_text.hpp"
#include "base/text.hpp"
#include "isa/source_lines.hpp"
#include "view/text/format/table_text.hpp"

namespace ridge {
namespace fs = std::filesystem;
namespace {

std::string_view FromHere(std::string_view path) {
  static const std::string kHere = [] {
    std::error_code gone;
    return (fs::current_path(gone) / "").string();
  }();
  return path.starts_with(kHere) ? path.substr(kHere.size()) : path;
}

std::string UsageText(const isa::Resources& resources, const Device& chip) {
  std::vector<std::string> parts;
  const auto add = [&](std::optional<uint32_t> figure, std::string_view unit) {
    if (figure) parts.push_back(Format("{} {}", *figure, unit));
  };
  add(resources.vgpr, chip.Word("registers"));
  if (resources.agpr > 0U) add(resources.agpr, "AGPRs");
  add(resources.sgpr, "SGPRs");
  add(resources.lds_bytes, Format("B of {}", chip.Word("shared memory")));
  add(resources.scratch_bytes, Format("B of {}", chip.Word("stack")));
  return Join(parts, ", ") + ".";
}

// "8 VGPRs and 512 B of LDS".
std::string SavingsText(const isa::NextLevel& next, const Device& chip) {
  std::vector<std::string> parts;
  if (next.fewer_vgprs > 0) parts.push_back(Count(next.fewer_vgprs, chip.Word("register")));
  if (next.fewer_sgprs > 0) parts.push_back(Count(next.fewer_sgprs, "SGPR"));
  if (next.fewer_lds_bytes > 0)
    parts.push_back(
        Format("{} B of {}", next.fewer_lds_bytes, LimiterText(isa::Limiter::kLds, chip)));
  return Join(parts, " and ");
}

std::string OccupancyText(const isa::Occupancy& occupancy, const Device& chip) {
  std::string text = Format("{} of {} {} per {}", occupancy.waves, occupancy.most_waves,
                            chip.Word("subgroups"), chip.Word("scheduler"));
  if (occupancy.limiter != isa::Limiter::kNothing)
    text += Format(", limited by {}", LimiterText(occupancy.limiter, chip));
  if (occupancy.next)
    text += Format("; saving {} would allow {}", SavingsText(*occupancy.next, chip),
                   occupancy.next->waves);
  return text + ".";
}

std::string PressureText(const FunctionReport& function) {
  constexpr size_t kLines = 3;
  std::vector<std::string> places;
  for (const isa::SourceLine& line : isa::PressurePeaks(
           isa::SourceLines(*function.module, *function.code, function.inspection), kLines)) {
    places.push_back(
        Format("{} ({})", function.Sources().ShortText(line.place), line.live_registers));
  }
  return Format("Live registers peak at {}{}{}.", isa::MostLiveRegisters(function.inspection),
                places.empty() ? "" : ": ", Join(places, ", "));
}

}  // namespace

std::string TitleText(const FunctionReport& function) {
  const std::string& arch = function.code->arch;
  return Printable(arch.empty() ? function.name : Format("{} for {}", function.name, arch));
}

std::string LocationText(const FunctionReport& function, isa::PlaceId place,
                         isa::InstructionIndex instruction) {
  if (place != isa::kNoPlace) return Printable(FromHere(function.Sources().Text(place)));
  const isa::Instruction& own = function.code->instructions[instruction];
  if (function.module->path.empty()) return Format("{:#x}", own.address);
  return Printable(Format("{}:{}", function.module->path, own.text_line));
}

std::string ShortLocationText(const FunctionReport& function, isa::PlaceId place,
                              isa::InstructionIndex instruction) {
  const std::string text = LocationText(function, place, instruction);
  return text.substr(text.rfind('/') + 1);
}

std::string CallersText(const FunctionReport& function, isa::PlaceId place) {
  constexpr size_t kShownAtEachEnd = 2;
  std::vector<std::string> callers;
  for (const isa::PlaceId caller : function.Sources().Callers(place))
    callers.push_back(function.Sources().ShortText(caller));
  if (callers.size() > 2 * kShownAtEachEnd + 1) {
    *callers.erase(callers.begin() + kShownAtEachEnd, callers.end() - kShownAtEachEnd - 1) = "..";
  }
  return Printable(Join(callers, " from "));
}

std::string_view LimiterText(isa::Limiter limiter, const Device& chip) {
  constexpr std::array<std::string_view, 6> kTerms = {
      "", "registers", "SGPRs", "shared memory", "workgroup size", "waves_per_eu"};
  return chip.Word(kTerms[static_cast<size_t>(limiter)]);
}

std::string PercentText(uint64_t part, uint64_t whole) {
  const double percent =
      100 * static_cast<double>(part) / static_cast<double>(std::max<uint64_t>(whole, 1));
  return Format("{:.{}f}%", percent, percent > 0 && percent < 10 ? 1 : 0);
}

std::string StatesText(const std::map<std::string, uint64_t>& states) {
  constexpr size_t kShown = 2;
  std::vector<std::pair<std::string, uint64_t>> ranked(states.begin(), states.end());
  std::ranges::stable_sort(ranked, std::greater(), &std::pair<std::string, uint64_t>::second);
  uint64_t total = 0;
  for (const auto& [state, count] : ranked) total += count;
  std::vector<std::string> parts;
  for (const auto& [state, count] : ranked) {
    if (parts.size() < kShown) parts.push_back(Format("{} {}", state, PercentText(count, total)));
  }
  return Printable(Join(parts, ", "));
}

std::string ResourcesText(const FunctionReport& function) {
  const isa::Inspection& inspection = function.inspection;
  std::string text = UsageText(inspection.resources, *function.chip);
  if (inspection.occupancy) text += " " + OccupancyText(*inspection.occupancy, *function.chip);
  return Paragraph(text + " " + PressureText(function));
}

}  // namespace ridge

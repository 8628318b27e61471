#include "view/text/sections/pc_sampling_report.hpp"

#include "base/format.hpp"
#include "base/text.hpp"

namespace ridge {
namespace {

std::string StallsText(const Hotspot& spot) {
  std::vector<std::string> parts;
  for (const auto& [reason, count] : spot.StallsByCount())
    parts.push_back(Format("{} {}", reason, count));
  return Join(parts, ", ");
}

// Its rows start with the cells that `describe` gives, and go on with the counts.
Table SpotTable(int number, std::string title, std::vector<std::string> headings,
                const std::vector<Hotspot>& spots, bool with_states,
                const std::function<Row(const Hotspot&)>& describe) {
  const size_t blamed = headings.size() + 2;
  headings.insert(headings.end(),
                  {"Samples", "Pct", "Blamed", "Issued", "Stalled", "Stall Reasons"});
  Table table{Format("{}.{}", kPcSamplingBlock, number), std::move(title), std::move(headings)};
  for (const Hotspot& spot : spots) {
    Row& row = table.rows.emplace_back(describe(spot));
    row.insert(row.end(), {IntegerCell(spot.samples), NumberCell(spot.percent),
                           spot.blamed > 0 ? IntegerCell(spot.blamed) : Cell()});
    if (!spot.HasStates()) continue;
    row.insert(row.end(),
               {IntegerCell(spot.issued), IntegerCell(spot.Stalled()), TextCell(StallsText(spot))});
  }
  const bool with_blame = std::ranges::any_of(spots, &Hotspot::blamed);
  table.DropColumns(
      [&](size_t i) { return i == blamed ? !with_blame : i > blamed && !with_states; });
  return table;
}

// Those with the most samples, in the order that was asked for.
std::vector<Hotspot> Shown(std::vector<Hotspot> spots, const Presentation& presentation) {
  if (presentation.sample_rows > 0) spots.resize(std::min(spots.size(), presentation.sample_rows));
  if (presentation.samples_by_offset) std::ranges::stable_sort(spots, {}, &Hotspot::offset);
  return spots;
}

// On NVIDIA GPUs only some launches are sampled, so a kernel's share of the samples means nothing.
void ShowLaunchesForShares(const Analysis& analysis, const std::vector<KernelPcProfile>& profiles,
                           Table& table) {
  std::vector<bool> is_sampled(analysis.workload->dispatches.size());
  for (const PcSamples& samples : analysis.workload->pc_samples)
    is_sampled[samples.dispatch] = true;
  const auto column = std::ranges::find(table.headings, "Pct") - table.headings.begin();
  table.headings[column] = "Launches";
  for (size_t row = 0; row < profiles.size(); ++row) {
    const auto& launches = analysis.kernels[profiles[row].kernel].dispatches;
    const auto sampled =
        std::ranges::count_if(launches, [&](DispatchIndex i) { return is_sampled[i]; });
    table.rows[row][column] = QuantityCell(Format("{} of {}", sampled, launches.size()));
  }
}

Table KernelTable(const Analysis& analysis, const std::vector<KernelPcProfile>& profiles) {
  double total = 0;
  std::vector<Hotspot> spots;
  for (const KernelPcProfile& profile : profiles) {
    total += static_cast<double>(spots.emplace_back(profile.whole).samples);
  }
  for (Hotspot& spot : spots) spot.percent = 100 * static_cast<double>(spot.samples) / total;
  return SpotTable(1, "Samples by Kernel", {"#", "Kernel"}, spots,
                   std::ranges::any_of(spots, &Hotspot::HasStates), [&](const Hotspot& spot) {
                     const KernelAnalysis& kernel =
                         analysis.kernels[profiles[&spot - spots.data()].kernel];
                     return Row{IntegerCell(kernel.row), TextCell(kernel.label)};
                   });
}

Row LineCells(const Hotspot& spot) { return {TextCell(spot.source)}; }

Row InstructionCells(const Hotspot& spot) {
  return {QuantityCell(Format("{:#x}", spot.offset)), OptionalText(spot.instruction),
          OptionalText(spot.source.substr(spot.source.rfind('/') + 1))};
}

}  // namespace

std::vector<Table> PcSamplingTables(const Analysis& analysis, const Presentation& presentation) {
  std::vector<Table> tables = {KernelTable(analysis, *analysis.pc_profiles)};
  if (analysis.workload->devices.front().api == GpuApi::kCuda)
    ShowLaunchesForShares(analysis, *analysis.pc_profiles, tables.front());
  for (const KernelPcProfile& profile : *analysis.pc_profiles) {
    const KernelAnalysis& kernel = analysis.kernels[profile.kernel];
    if (!kernel.is_detailed) continue;
    const auto add = [&](int number, std::string_view what, std::vector<std::string> headings,
                         const std::vector<Hotspot>& all, Row (*describe)(const Hotspot&)) {
      const std::vector<Hotspot> shown = Shown(all, presentation);
      const std::string top =
          shown.size() < all.size() ? Format(" (top {} of {})", shown.size(), all.size()) : "";
      tables.push_back(SpotTable(number,
                                 Format("{} of #{} {}{}", what, kernel.row, kernel.label, top),
                                 std::move(headings), shown, profile.whole.HasStates(), describe));
    };
    if (!profile.lines.empty()) add(2, "Source Lines", {"Source"}, profile.lines, LineCells);
    add(3, "Instructions", {"Offset", "Instruction", "Source"}, profile.instructions,
        InstructionCells);
  }
  return tables;
}

}  // namespace ridge

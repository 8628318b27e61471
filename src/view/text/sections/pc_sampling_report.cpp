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

// Its rows start with cells that tell what was sampled, and go on with the counts.
class SpotTable {
 public:
  SpotTable(int number, std::string title, std::vector<std::string> headings, bool with_states)
      : table_{Format("{}.{}", kPcSamplingBlock, number), std::move(title), std::move(headings)},
        with_states_(with_states) {
    table_.headings.insert(table_.headings.end(), {"Samples", "Pct"});
    if (with_states)
      table_.headings.insert(table_.headings.end(), {"Issued", "Stalled", "Stall Reasons"});
  }

  void Add(Row row, const Hotspot& spot, double percent) {
    row.insert(row.end(), {IntegerCell(spot.samples), NumberCell(percent)});
    if (spot.HasStates()) {
      row.insert(row.end(), {IntegerCell(spot.issued), IntegerCell(spot.Stalled()),
                             TextCell(StallsText(spot))});
    } else if (with_states_) {
      row.resize(table_.headings.size());
    }
    table_.rows.push_back(std::move(row));
  }

  Table Take() { return std::move(table_); }

 private:
  Table table_;
  bool with_states_;
};

// Those with the most samples, in the order that was asked for.
std::vector<Hotspot> Shown(std::vector<Hotspot> spots, const Presentation& presentation) {
  if (presentation.sample_rows > 0) spots.resize(std::min(spots.size(), presentation.sample_rows));
  if (presentation.samples_by_offset) std::ranges::stable_sort(spots, {}, &Hotspot::offset);
  return spots;
}

std::string Title(std::string_view what, const KernelAnalysis& kernel, size_t shown, size_t all) {
  return Format("{} of #{} {}{}", what, kernel.row, kernel.label,
                shown < all ? Format(" (top {} of {})", shown, all) : "");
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
  bool with_states = false;
  for (const KernelPcProfile& profile : profiles) {
    total += static_cast<double>(profile.whole.samples);
    with_states = with_states || profile.whole.HasStates();
  }
  SpotTable table(1, "Samples by Kernel", {"#", "Kernel"}, with_states);
  for (const KernelPcProfile& profile : profiles) {
    const KernelAnalysis& kernel = analysis.kernels[profile.kernel];
    table.Add({IntegerCell(kernel.row), TextCell(kernel.label)}, profile.whole,
              100 * static_cast<double>(profile.whole.samples) / total);
  }
  return table.Take();
}

// Adds the stalls that each row's loads caused, if any did.
Table WithBlame(Table table, const std::vector<Hotspot>& spots) {
  if (std::ranges::all_of(spots, [](const Hotspot& spot) { return spot.blamed == 0; }))
    return table;
  const auto column = std::ranges::find(table.headings, "Pct") - table.headings.begin() + 1;
  table.headings.insert(table.headings.begin() + column, "Blamed");
  for (size_t i = 0; i < spots.size(); ++i) {
    table.rows[i].insert(table.rows[i].begin() + column,
                         spots[i].blamed > 0 ? IntegerCell(spots[i].blamed) : Cell());
  }
  return table;
}

Table LineTable(const KernelAnalysis& kernel, const KernelPcProfile& profile,
                const Presentation& presentation) {
  const std::vector<Hotspot> shown = Shown(profile.lines, presentation);
  SpotTable table(2, Title("Source Lines", kernel, shown.size(), profile.lines.size()), {"Source"},
                  profile.whole.HasStates());
  for (const Hotspot& spot : shown) table.Add({TextCell(spot.source)}, spot, spot.percent);
  return WithBlame(table.Take(), shown);
}

Table InstructionTable(const KernelAnalysis& kernel, const KernelPcProfile& profile,
                       const Presentation& presentation) {
  const std::vector<Hotspot> shown = Shown(profile.instructions, presentation);
  SpotTable table(3, Title("Instructions", kernel, shown.size(), profile.instructions.size()),
                  {"Offset", "Instruction", "Source"}, profile.whole.HasStates());
  for (const Hotspot& spot : shown) {
    const std::string_view file_and_line =
        std::string_view(spot.source).substr(spot.source.rfind('/') + 1);
    table.Add({QuantityCell(Format("{:#x}", spot.offset)), OptionalText(spot.instruction),
               OptionalText(file_and_line)},
              spot, spot.percent);
  }
  return WithBlame(table.Take(), shown);
}

}  // namespace

std::vector<Table> PcSamplingTables(const Analysis& analysis, const Presentation& presentation) {
  std::vector<Table> tables = {KernelTable(analysis, *analysis.pc_profiles)};
  if (analysis.workload->devices.front().api == GpuApi::kCuda)
    ShowLaunchesForShares(analysis, *analysis.pc_profiles, tables.front());
  for (const KernelPcProfile& profile : *analysis.pc_profiles) {
    const KernelAnalysis& kernel = analysis.kernels[profile.kernel];
    if (!kernel.is_detailed) continue;
    if (!profile.lines.empty()) tables.push_back(LineTable(kernel, profile, presentation));
    tables.push_back(InstructionTable(kernel, profile, presentation));
  }
  return tables;
}

}  // namespace ridge

#include "view/tui/browser.hpp"

#include "base/terminal_text.hpp"
#include "view/tui/views.hpp"

namespace ridge::tui {
namespace {

std::string_view WhyNoChanges(const Topic& topic) {
  if (!topic.baseline) {
    return "There is no baseline. B makes the selected kernel the baseline of the others, and b "
           "compares with another workload that was named with -p.";
  }
  if (topic.baseline == topic.shown) return "This is the baseline. Select another kernel.";
  if (topic.baseline->kernel) return "Select a kernel to compare with the baseline.";
  return "This kernel has no partner in the baseline. B makes any kernel the baseline.";
}

}  // namespace

Browser::Browser(ReportStore& store, Normalization normalization, Presentation presentation)
    : store_(store), presentation_(std::move(presentation)) {
  choices_.topic.normalization = normalization;
  if (store.WorkloadCount() > 1) {
    choices_.topic.shown.workload = 1;
    choices_.topic.baseline = Place();
    choices_.tab = View::kChanges;
  }
  ListKernels();
}

void Browser::Resize(Size size) {
  if (size.columns != size_.columns || size.rows != size_.rows) page_.reset();
  size_ = size;
}

size_t Browser::BodyRows() const {
  return std::max(size_.rows, kSmallestSize.rows) - kRowsAbove - kRowsBelow;
}

size_t Browser::ListColumns() const {
  constexpr size_t kNarrowestForBoth = 72;
  if (choices_.overlay) return 0;
  if (choices_.is_zoomed || size_.columns < kNarrowestForBoth) {
    return choices_.side == Side::kKernels ? size_.columns : 0;
  }
  constexpr size_t kBesideLabel = 14;
  size_t wanted = 0;
  for (const KernelAnalysis& kernel : store_.Timings(choices_.topic.shown.workload).kernels) {
    wanted = std::max(wanted, DisplayWidth(kernel.label) + kBesideLabel);
  }
  return std::clamp<size_t>(wanted, 20, size_.columns / 4 + 2);
}

size_t Browser::ListCursor() const {
  return std::ranges::find(listed_, choices_.topic.shown.kernel) - listed_.begin();
}

const Page& Browser::CurrentPage() {
  if (page_) return *page_;
  report_ = store_.Open(choices_.topic);
  // A column goes to the cursor's mark, and one to the line beside the list.
  const size_t list = ListColumns() < size_.columns ? ListColumns() : 0;
  const size_t columns = std::max(size_.columns, kSmallestSize.columns) - list - (list > 0 ? 2 : 1);
  Fill(page_.emplace(Size{columns, BodyRows()}, presentation_));
  viewports_[size_t(CurrentView())].Settle(*page_);
  return *page_;
}

Viewport& Browser::CurrentViewport() {
  CurrentPage();
  return viewports_[size_t(CurrentView())];
}

const Line* Browser::SelectedLine() {
  const std::optional<size_t> cursor = CurrentViewport().Cursor();
  return cursor ? &CurrentPage().Lines()[*cursor] : nullptr;
}

void Browser::Fill(Page& page) const {
  const Report& report = *report_;
  const bool is_one_kernel = choices_.topic.shown.kernel.has_value();
  switch (CurrentView()) {
    case View::kFindings:
      return ShowFindings(report, is_one_kernel, page);
    case View::kBlocks:
      if (!choices_.search.empty()) return ShowMatches(report, choices_.search, page);
      return ShowBlocks(report, choices_.open_blocks, page);
    case View::kMemory:
      return ShowMemoryChart(report, page);
    case View::kRoofline:
      return ShowRoofline(report, page);
    case View::kChanges:
      if (report.comparisons.empty()) return page.AddParagraph(WhyNoChanges(choices_.topic));
      return ShowChanges(report, is_one_kernel, page);
    case View::kExplanation:
      return ShowExplanation(store_.GetCatalog(), report, explained_, page);
    case View::kHelp:
      return ShowHelp(page);
  }
}

void Browser::ListKernels() {
  const Analysis& analysis = store_.Timings(choices_.topic.shown.workload);
  const std::vector<KernelAnalysis>& kernels = analysis.kernels;
  listed_.clear();
  if ((kernels.size() > 1 || analysis.wall_time) && choices_.filter.empty()) listed_.emplace_back();
  for (size_t i = 0; i < kernels.size(); ++i) {
    if (Matches(kernels[i].name, choices_.filter)) listed_.emplace_back(i);
  }
  if (!listed_.empty() && ListCursor() == listed_.size()) choices_.topic.shown.kernel = listed_[0];
}

}  // namespace ridge::tui

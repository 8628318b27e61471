#include "base/terminal_text.hpp"
#include "base/text.hpp"
#include "view/text/format/wording.hpp"
#include "view/tui/browser.hpp"

namespace ridge::tui {
namespace {

constexpr std::array<std::string_view, kTabCount> kTabNames{"Findings", "Blocks", "Memory",
                                                            "Roofline", "Changes"};
constexpr size_t kFigureColumns = 6;

std::string ShareText(const Subject& kernel) {
  if (std::isnan(kernel.percent)) return "?";
  return Format("{}{:.{}f}%", kernel.percent_estimate ? "~" : "", kernel.percent,
                kernel.percent < 9.95 ? 1 : 0);
}

std::string ChangeText(const KernelPair* pair) {
  if (!pair || std::isnan(pair->speedup.value)) return PadLeft(pair ? "?" : "new", kFigureColumns);
  const double ratio = 1 / pair->speedup.value;
  const std::string text =
      ratio < 10 ? Format("{:+}%", std::lround(100 * (ratio - 1))) : Format("{:.0f}x", ratio);
  const Verdict verdict = pair->speedup.verdict;
  const Style style = verdict == Verdict::kFaster   ? Style::kGreen
                      : verdict == Verdict::kSlower ? Style::kRed
                                                    : Style::kDim;
  // A change within the noise has the mark of an estimate.
  return Styled(style, PadLeft(style == Style::kDim ? "~" + text : text, kFigureColumns));
}

// As many of the keys as fit.
std::string KeysText(const std::vector<std::pair<std::string_view, std::string_view>>& keys,
                     size_t room) {
  std::string text;
  for (const auto& [key, action] : keys) {
    const size_t width = key.size() + action.size() + 3;
    if (width > room + 1) break;
    room -= std::min(room, width);
    text += Format(" {} {} ", Styled(Style::kBold, key), action);
  }
  return text;
}

class Composer {
 public:
  explicit Composer(Browser& browser)
      : browser_(browser),
        choices_(browser.GetChoices()),
        timings_(browser.Store().Timings(choices_.topic.shown.workload)),
        size_(browser.GetSize()),
        list_columns_(browser.ListColumns()) {}

  Frame Compose() {
    frame_.push_back(
        {0, 0, size_.columns, " " + ElideEnd(HeadlineText(timings_), size_.columns - 2), true});
    if (list_columns_ > 0) AddKernels();
    if (list_columns_ < size_.columns) AddView();
    AddRule();
    frame_.push_back({size_.rows - 2, 1, size_.columns - 1,
                      ElideEnd(Printable(DetailText()), size_.columns - 2)});
    frame_.push_back({size_.rows - 1, 0, size_.columns, LastLineText()});
    return std::move(frame_);
  }

 private:
  [[nodiscard]] bool IsIn(Side side) const {
    return (choices_.overlay ? Side::kView : choices_.side) == side;
  }

  [[nodiscard]] bool ComparesWorkloads() const {
    return choices_.topic.baseline && !choices_.topic.baseline->kernel;
  }

  void AddKernels() {
    const size_t figure_column = list_columns_ - kFigureColumns - 1;
    frame_.push_back({1, 0, list_columns_,
                      Styled(Style::kDim, PadRight(" Kernels", figure_column) +
                                              (ComparesWorkloads() ? "Change" : "  Time"))});
    const std::vector<std::optional<size_t>>& listed = browser_.Listed();
    if (listed.empty()) frame_.push_back({Browser::kRowsAbove, 0, list_columns_, " None matches."});
    const size_t rows = std::min(browser_.BodyRows(), listed.size());
    const size_t cursor = browser_.ListCursor();
    const size_t top = Moved(cursor, -static_cast<ptrdiff_t>(rows / 2), listed.size() - rows);
    for (size_t y = 0; y < rows; ++y) {
      const Place place{choices_.topic.shown.workload, listed[top + y]};
      const bool is_selected = top + y == cursor;
      const bool is_highlighted = is_selected && IsIn(Side::kKernels);
      const std::string name = (is_selected ? ">" : " ") +
                               NameText(place, figure_column - (ComparesWorkloads() ? 1 : 0));
      // The figure is placed apart, since a name can have characters two columns wide.
      frame_.push_back({Browser::kRowsAbove + y, figure_column, kFigureColumns + 1,
                        FigureText(place), is_highlighted});
      frame_.push_back({Browser::kRowsAbove + y, 0, figure_column + 1,
                        is_selected ? Styled(Style::kBold, name) : name, is_highlighted});
    }
  }

  [[nodiscard]] std::string NameText(const Place& place, size_t width) const {
    if (!place.kernel) return "All together";
    const KernelAnalysis& kernel = timings_.kernels[*place.kernel];
    const std::string row =
        Format("{:>{}} ", kernel.row, std::to_string(timings_.kernels.size() - 1).size());
    return row + ElideMiddle(Printable(kernel.label), width - row.size());
  }

  [[nodiscard]] std::string FigureText(const Place& place) const {
    if (!place.kernel) return "";
    if (choices_.topic.baseline == place)
      return Styled(Style::kCyan, PadLeft("base", kFigureColumns));
    if (ComparesWorkloads()) {
      return ChangeText(browser_.Store().PairOf(place, choices_.topic.baseline->workload));
    }
    return PadLeft(ShareText(timings_.kernels[*place.kernel]), kFigureColumns);
  }

  void AddView() {
    const size_t left = list_columns_ > 0 ? list_columns_ + 1 : 0;
    const size_t width = size_.columns - left;
    for (size_t y = 1; left > 0 && y < size_.rows - Browser::kRowsBelow; ++y) {
      frame_.push_back({y, list_columns_, 1, Styled(Style::kDim, "│")});
    }
    frame_.push_back({1, left, width, TabsText()});
    const std::vector<Line>& lines = browser_.CurrentPage().Lines();
    const Viewport& viewport = browser_.CurrentViewport();
    for (size_t y = 0; y < browser_.BodyRows() && viewport.Top() + y < lines.size(); ++y) {
      const size_t line = viewport.Top() + y;
      const bool is_selected = IsIn(Side::kView) && viewport.Cursor() == line;
      frame_.push_back({Browser::kRowsAbove + y, left, 1, is_selected ? ">" : "", is_selected});
      frame_.push_back({Browser::kRowsAbove + y, left + 1, width - 1, lines[line].text, is_selected,
                        viewport.Left()});
    }
  }

  [[nodiscard]] std::string TabsText() const {
    constexpr size_t kColumnsOfAllNames = 56;
    if (choices_.overlay) {
      return Styled(Style::kBold, choices_.overlay == View::kHelp ? " Keys" : " Explanation");
    }
    std::string text;
    for (size_t i = 0; i < kTabCount; ++i) {
      const bool is_current = View(i) == choices_.tab;
      const bool is_named = is_current || size_.columns >= kColumnsOfAllNames;
      const Style style = !is_current         ? Style::kDim
                          : IsIn(Side::kView) ? Style::kReverse
                                              : Style::kBold;
      text +=
          Styled(style, is_named ? Format(" {} {} ", i + 1, kTabNames[i]) : Format(" {} ", i + 1));
    }
    return text;
  }

  // What the numbers on the screen depend on.
  [[nodiscard]] std::vector<std::string> Settings() const {
    std::string normalization(Name(choices_.topic.normalization));
    std::ranges::replace(normalization, '_', ' ');
    std::vector<std::string> settings{normalization};
    if (const std::optional<Place>& baseline = choices_.topic.baseline) {
      const Analysis& other = browser_.Store().Timings(baseline->workload);
      std::string text = "baseline:";
      if (baseline->kernel) text += " " + other.kernels[*baseline->kernel].label;
      if (&other != &timings_) text += (baseline->kernel ? " in " : " ") + other.name;
      settings.push_back(text);
    }
    const std::optional<size_t> kernel = choices_.topic.shown.kernel;
    if (list_columns_ == 0 || browser_.Listed().empty()) {
      settings.push_back(kernel ? timings_.kernels[*kernel].label : "all kernels");
    }
    if (!choices_.search.empty()) settings.push_back("search: " + choices_.search);
    if (!choices_.filter.empty()) settings.push_back("filter: " + choices_.filter);
    return settings;
  }

  // How much of the view is off the screen.
  [[nodiscard]] std::string PositionText() const {
    if (list_columns_ == size_.columns) return "";
    const Page& page = browser_.CurrentPage();
    const Viewport& viewport = browser_.CurrentViewport();
    std::string text = viewport.Left() > 0 ? " <" : "";
    if (page.Lines().size() > page.Room().rows) {
      text += Format(" {}-{} of {}", viewport.Top() + 1, viewport.Top() + page.Room().rows,
                     page.Lines().size());
    }
    if (viewport.Left() + page.Room().columns < page.Width()) text += " more >";
    return text.empty() ? "" : text + " ";
  }

  void AddRule() {
    constexpr size_t kLongestSetting = 40;
    const size_t row = size_.rows - Browser::kRowsBelow;
    std::string text;
    for (const std::string& setting : Settings()) {
      text += Styled(Style::kDim, "─") +
              Styled(Style::kCyan, " " + ElideMiddle(Printable(setting), kLongestSetting) + " ");
    }
    text += Styled(Style::kDim, Join(std::vector<std::string>(size_.columns, "─"), ""));
    frame_.push_back({row, 0, size_.columns, text});
    const std::string position = PositionText();
    frame_.push_back({row, size_.columns - position.size() - 1, position.size(), position});
  }

  [[nodiscard]] std::string DetailText() const {
    if (IsIn(Side::kKernels)) {
      const std::optional<size_t> kernel = choices_.topic.shown.kernel;
      return kernel ? timings_.kernels[*kernel].name : "Figures over all the selected kernels.";
    }
    const Line* line = browser_.SelectedLine();
    if (!line || line->entries.size() != 1) return "";
    return Format("{}: {}", line->entries.front()->name, line->entries.front()->doc);
  }

  [[nodiscard]] std::string LastLineText() const {
    if (choices_.prompt != Prompt::kNone) {
      const bool is_search = choices_.prompt == Prompt::kSearch;
      return Styled(Style::kBold, is_search ? " Search metrics: " : " Filter kernels: ") +
             Printable(is_search ? choices_.search : choices_.filter) +
             Styled(Style::kReverse, " ");
    }
    if (choices_.overlay) return KeysText({{"Esc", "back"}, {"Arrows", "scroll"}}, size_.columns);
    const Line* line = IsIn(Side::kView) ? browser_.SelectedLine() : nullptr;
    using Hint = std::pair<std::string_view, std::string_view>;
    const Hint own = IsIn(Side::kKernels) ? Hint("f", "filter")
                     : !line
                         ? Hint("z", "zoom")
                         : Hint("Enter", !line->block                                  ? "explain"
                                         : choices_.open_blocks.contains(*line->block) ? "close"
                                                                                       : "open");
    return KeysText({{"?", "help"},
                     {"q", "quit"},
                     {"Tab", "side"},
                     own,
                     {"/", "search"},
                     {"n", "normalise"},
                     {"b", "baseline"},
                     {"[ ]", "kernel"}},
                    size_.columns);
  }

  Browser& browser_;
  const Choices& choices_;
  const Analysis& timings_;
  Size size_;
  size_t list_columns_;
  Frame frame_;
};

}  // namespace

Frame ComposeFrame(Browser& browser) {
  const auto [columns, rows] = browser.GetSize();
  const auto [fewest_columns, fewest_rows] = Browser::kSmallestSize;
  if (columns >= fewest_columns && rows >= fewest_rows) return Composer(browser).Compose();
  return {{0, 0, columns, Format("Needs {}x{}; q quits", fewest_columns, fewest_rows)}};
}

}  // namespace ridge::tui

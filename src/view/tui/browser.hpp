#pragma once

#include <array>
#include <set>

#include "view/tui/report_store.hpp"
#include "view/tui/viewport.hpp"

namespace ridge::tui {

// The first kTabCount are reached by number. The others cover the whole screen until closed.
enum class View : uint8_t { kFindings, kBlocks, kMemory, kRoofline, kChanges, kExplanation, kHelp };
inline constexpr size_t kTabCount = 5;

enum class Side : uint8_t { kKernels, kView };
enum class Prompt : uint8_t { kNone, kSearch, kFilter };

// Everything that the user has chosen.
struct Choices {
  Topic topic;
  View tab = View::kFindings;
  std::optional<View> overlay;
  Side side = Side::kKernels;
  bool is_zoomed = false;
  Prompt prompt = Prompt::kNone;  // Which of the next two is being typed.
  std::string search;
  std::string filter;
  std::set<int> open_blocks{kSpeedOfLightBlock};
};

// Turns keys into choices, and those into the page to show.
class Browser {
 public:
  static constexpr Size kSmallestSize{40, 10};
  // The title and the tabs; the rule, a line of detail and the keys.
  static constexpr size_t kRowsAbove = 2;
  static constexpr size_t kRowsBelow = 3;

  Browser(ReportStore& store, Normalization normalization, Presentation presentation);

  void Resize(Size size);
  // Returns false to quit.
  bool Press(Key key);

  [[nodiscard]] const Choices& GetChoices() const { return choices_; }
  [[nodiscard]] ReportStore& Store() const { return store_; }
  [[nodiscard]] Size GetSize() const { return size_; }
  [[nodiscard]] size_t BodyRows() const;
  // Of the kernel list: 0 if the view has the whole width, and all of it if the list has.
  [[nodiscard]] size_t ListColumns() const;

  // The kernels that pass the filter, after an unset one for the workload as a whole.
  [[nodiscard]] const std::vector<std::optional<size_t>>& Listed() const { return listed_; }
  // Where the shown kernel is among those; their number if it is not.
  [[nodiscard]] size_t ListCursor() const;

  // These analyse and lay out what has changed since they were last called.
  const Page& CurrentPage();
  Viewport& CurrentViewport();
  const Line* SelectedLine();

 private:
  [[nodiscard]] View CurrentView() const { return choices_.overlay.value_or(choices_.tab); }
  void Fill(Page& page) const;
  void ListKernels();

  bool Move(Key key);
  void MoveBy(ptrdiff_t lines);
  void MoveSideways(int direction);
  void MoveInList(ptrdiff_t kernels);
  void Choose(Key key);
  void Type(Key key);
  void Activate();
  void Open(View overlay);
  void GoBack();
  void NextBaseline();
  void PinBaseline();
  void NextWorkload();

  ReportStore& store_;
  Presentation presentation_;
  Size size_;
  Choices choices_;
  std::vector<std::optional<size_t>> listed_;
  std::array<Viewport, size_t(View::kHelp) + 1> viewports_;
  std::shared_ptr<const Report> report_;  // What page_ and explained_ point into.
  std::optional<Page> page_;
  Entries explained_;
};

// The whole screen: title, kernels, view, and the lines below them.
Frame ComposeFrame(Browser& browser);

}  // namespace ridge::tui

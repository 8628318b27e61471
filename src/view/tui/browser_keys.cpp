// What each key does.

#include "view/tui/browser.hpp"

namespace ridge::tui {
namespace {

constexpr ptrdiff_t kAllTheWay = INT32_MAX;

}  // namespace

bool Browser::Press(Key key) {
  if (choices_.prompt != Prompt::kNone) {
    Type(key);
  } else if (Move(key)) {
    return true;
  } else if (choices_.overlay) {
    if (key != kOtherKey) choices_.overlay.reset();
  } else if (key == 'q') {
    return false;
  } else {
    Choose(key);
  }
  page_.reset();
  return true;
}

// Returns whether the key was one for moving.
bool Browser::Move(Key key) {
  const auto screen = static_cast<ptrdiff_t>(BodyRows()) - 1;
  if (key == kUp || key == 'k' || key == kDown || key == 'j') {
    MoveBy(key == kUp || key == 'k' ? -1 : 1);
  } else if (key == kPageUp || key == kPageDown || key == ' ') {
    MoveBy(key == kPageUp ? -screen : screen);
  } else if (key == kHome || key == 'g' || key == kEnd || key == 'G') {
    MoveBy(key == kHome || key == 'g' ? -kAllTheWay : kAllTheWay);
  } else if (key == kLeft || key == 'h' || key == kRight || key == 'l') {
    MoveSideways(key == kLeft || key == 'h' ? -1 : 1);
  } else {
    return false;
  }
  return true;
}

void Browser::MoveBy(ptrdiff_t lines) {
  if (choices_.side == Side::kKernels && !choices_.overlay) return MoveInList(lines);
  if (std::abs(lines) == 1) return CurrentViewport().Step(CurrentPage(), static_cast<int>(lines));
  CurrentViewport().Scroll(CurrentPage(), lines);
}

void Browser::MoveSideways(int direction) {
  const bool is_in_view = choices_.side == Side::kView || choices_.overlay;
  if ((is_in_view && CurrentViewport().Pan(CurrentPage(), direction)) || choices_.overlay) return;
  choices_.side = direction < 0 ? Side::kKernels : Side::kView;
}

void Browser::MoveInList(ptrdiff_t kernels) {
  if (listed_.empty()) return;
  choices_.topic.shown.kernel = listed_[Moved(ListCursor(), kernels, listed_.size() - 1)];
  page_.reset();
}

void Browser::Choose(Key key) {
  Normalization& normalization = choices_.topic.normalization;
  switch (key) {
    case kTab:
      choices_.side = choices_.side == Side::kView ? Side::kKernels : Side::kView;
      return;
    case '[':
    case ']':
      return MoveInList(key == '[' ? -1 : 1);
    case kEnter:
    case 'e':
      return Activate();
    case '/':
      choices_.prompt = Prompt::kSearch;
      choices_.search.clear();
      choices_.tab = View::kBlocks;
      choices_.side = Side::kView;
      return;
    case 'f':
      choices_.prompt = Prompt::kFilter;
      choices_.filter.clear();
      choices_.side = Side::kKernels;
      return ListKernels();
    case 'n':
      normalization = Normalization((size_t(normalization) + 1) % kNormalizationNames.size());
      return;
    case 'b':
      return store_.WorkloadCount() > 1 ? NextBaseline() : PinBaseline();
    case 'B':
      return PinBaseline();
    case 'w':
      return NextWorkload();
    case 'z':
      choices_.is_zoomed = !choices_.is_zoomed;
      return;
    case '?':
      return Open(View::kHelp);
    case kEscape:
      return GoBack();
    default:
      if (key < '1' || key >= '1' + static_cast<Key>(kTabCount)) return;
      choices_.tab = View(key - '1');
      choices_.side = Side::kView;
  }
}

void Browser::Type(Key key) {
  const bool is_search = choices_.prompt == Prompt::kSearch;
  std::string& text = is_search ? choices_.search : choices_.filter;
  if (key == kEnter || key == kEscape || key == kUp || key == kDown)
    choices_.prompt = Prompt::kNone;
  if (key == kEscape) {
    text.clear();
  } else if (key == kBackspace) {
    while (!text.empty() && (text.back() & 0xC0) == 0x80) text.pop_back();
    if (!text.empty()) text.pop_back();
  } else if (key >= ' ' && key < kUp) {
    text += static_cast<char>(key);
  } else {
    return;
  }
  if (is_search) viewports_[size_t(View::kBlocks)] = {};
  ListKernels();
}

void Browser::Activate() {
  if (choices_.side == Side::kKernels) {
    choices_.side = Side::kView;
  } else if (const Line* line = SelectedLine(); line && line->block) {
    if (choices_.open_blocks.erase(*line->block) > 0) return;
    choices_.open_blocks.insert(*line->block);
    page_.reset();
    CurrentViewport().PutCursorOnTop(CurrentPage());
  } else if (line) {
    explained_ = line->entries;
    Open(View::kExplanation);
  }
}

void Browser::Open(View overlay) {
  choices_.overlay = overlay;
  viewports_[size_t(overlay)] = {};
}

void Browser::GoBack() {
  if (choices_.side == Side::kView && choices_.tab == View::kBlocks && !choices_.search.empty()) {
    choices_.search.clear();
    viewports_[size_t(View::kBlocks)] = {};
  } else if (choices_.side == Side::kView) {
    choices_.side = Side::kKernels;
  } else {
    choices_.filter.clear();
    ListKernels();
  }
}

void Browser::NextBaseline() {
  std::optional<Place>& baseline = choices_.topic.baseline;
  size_t next = baseline && !baseline->kernel ? baseline->workload + 1 : 0;
  if (next == choices_.topic.shown.workload) ++next;
  baseline = next < store_.WorkloadCount() ? std::optional(Place{next}) : std::nullopt;
}

void Browser::PinBaseline() {
  auto& [shown, baseline, normalization] = choices_.topic;
  baseline = shown.kernel && baseline != shown ? std::optional(shown) : std::nullopt;
}

// It stays on the same kernel. A workload that was the baseline changes places with the shown one.
void Browser::NextWorkload() {
  auto& [shown, baseline, normalization] = choices_.topic;
  const size_t next = (shown.workload + 1) % store_.WorkloadCount();
  if (next == shown.workload) return;
  const KernelPair* pair = shown.kernel ? store_.PairOf(shown, next) : nullptr;
  if (baseline == Place{next}) baseline = Place{shown.workload};
  shown = {next, pair ? std::optional(pair->baseline) : std::nullopt};
  choices_.filter.clear();
  ListKernels();
}

}  // namespace ridge::tui

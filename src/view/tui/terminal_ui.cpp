#include "view/tui/terminal_ui.hpp"

#include "view/tui/browser.hpp"
#include "view/tui/terminal.hpp"

namespace ridge {

void RequireTerminal() { tui::Terminal::Require(); }

void RunTerminalUi(const Catalog& catalog, std::vector<ReportInput> inputs,
                   const MetricOptions& options, size_t top_count, Presentation presentation) {
  tui::ReportStore store(catalog, std::move(inputs), options, top_count);
  presentation.with_colour = true;
  presentation.columns.clear();
  tui::Browser browser(store, options.normalization, presentation);
  tui::Terminal terminal;
  while (true) {
    browser.Resize(terminal.GetSize());
    // Keys that were typed ahead come first, so that holding one down analyses no kernel it passes.
    std::optional<tui::Key> key = terminal.PendingKey();
    if (!key) {
      terminal.Draw(tui::ComposeFrame(browser));
      key = terminal.NextKey();
    }
    if (!key || !browser.Press(*key)) return;
  }
}

}  // namespace ridge

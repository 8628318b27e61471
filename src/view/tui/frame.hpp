#pragma once

#include "view/tui/browser.hpp"

namespace ridge::tui {

// The whole screen: title, kernels, view, and the lines below them.
Frame ComposeFrame(Browser& browser);

}  // namespace ridge::tui

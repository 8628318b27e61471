#pragma once

#include <string_view>

namespace ridge::collector::cuda {

// Whether a function can wait for others to write to global memory. It reads *news* with a
// volatile, ordered or uncached load, with an atomic whose result is used, or with any load beside
// a fence.
struct Polling {
  bool reads_news = true;
  bool polls = true;          // It does so in a loop.
  bool calls_in_loop = true;  // To an address that its code does not show.
};

// `code` is SASS for `sm`, as in 90. Whatever is not understood gets the answers above.
Polling FindPolling(std::string_view code, unsigned sm);

}  // namespace ridge::collector::cuda

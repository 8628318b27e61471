#pragma once

#include <algorithm>
#include <array>
#include <cstddef>
#include <future>

#include "base/parallel.hpp"

namespace ridge {

// Calls `load(i, item)` and then `take(i, item)` for each i below `count`. Items are taken in order
// on this thread, while other threads load the next few. Each comes back to `load` as `take` left
// it, so that its memory can be used again.
template <typename Item, typename Load, typename Take>
void ReadAhead(size_t count, Load load, Take take) {
  constexpr size_t kBatch = 4;
  std::array<Item, 2 * kBatch> items;
  const bool is_worth_threads = count > items.size() && UsableCores() > 1;
  const auto item = [&](size_t i) -> Item& { return items[i % items.size()]; };
  const auto start = [&](size_t first) {
    return std::async(std::launch::async, [&, first] {
      ParallelFor(std::min(kBatch, count - first),
                  [&](size_t i) { load(first + i, item(first + i)); });
    });
  };
  std::future<void> loading = is_worth_threads ? start(0) : std::future<void>();
  for (size_t i = 0; i < count; ++i) {
    if (!is_worth_threads) {
      load(i, item(0));
    } else if (i % kBatch == 0) {
      loading.get();
      if (i + kBatch < count) loading = start(i + kBatch);
    }
    take(i, item(is_worth_threads ? i : 0));
  }
}

}  // namespace ridge

#include "base/reorder.hpp"

#include <algorithm>
#include <stdexcept>
#include <utility>
#include <vector>

#include <gtest/gtest.h>
#include <rapidcheck/gtest.h>

#include "base/read_ahead.hpp"

namespace ridge {
namespace {

RC_GTEST_PROP(Reorder, BySortedOrderIsAStableSort, (const std::vector<uint8_t>& keys)) {
  std::vector<std::pair<int, size_t>> items;
  for (const uint8_t key : keys) items.emplace_back(key % 8, items.size());
  auto sorted = items;
  std::ranges::sort(sorted);
  Reorder(items, SortedOrder(items, [](const auto& item) { return item.first; }));
  RC_ASSERT(items == sorted);
}

TEST(ReadAhead, TakesInOrderUntilALoadFails) {
  std::vector<size_t> taken;
  const auto load = [](size_t i, size_t& square) {
    if (i == 40) throw std::runtime_error("unreadable");
    square = i * i;
  };
  const auto take = [&](size_t /*i*/, size_t square) { taken.push_back(square); };
  EXPECT_THROW(ReadAhead<size_t>(50, load, take), std::runtime_error);
  ASSERT_EQ(taken.size(), 40);
  for (size_t i = 0; i < taken.size(); ++i) EXPECT_EQ(taken[i], i * i);
}

}  // namespace
}  // namespace ridge

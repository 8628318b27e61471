#pragma once

#include <algorithm>
#include <cstdint>
#include <functional>
#include <iterator>
#include <numeric>
#include <span>
#include <utility>
#include <vector>

// Growing and rearranging long lists with little copying.
namespace ridge {

// Like push_back. Memory that is never touched costs nothing, so a long list grows in large steps.
template <typename T>
T& Push(std::vector<T>& items, T item) {
  constexpr size_t kLong = size_t{1} << 16;
  if (items.size() == items.capacity() && items.size() >= kLong) items.reserve(4 * items.size());
  return items.emplace_back(std::move(item));
}

template <typename T>
void Append(std::vector<T>& to, std::vector<T> from) {
  if (to.empty()) return to.swap(from);
  to.insert(to.end(), std::make_move_iterator(from.begin()), std::make_move_iterator(from.end()));
}

// Where the entries of one table go in another, found when each is first used.
class Renumbering {
 public:
  uint32_t Of(uint32_t number, const auto& add) {
    if (number >= places_.size()) places_.resize(number + 1, kUnplaced);
    if (places_[number] == kUnplaced) places_[number] = add();
    return places_[number];
  }

 private:
  static constexpr uint32_t kUnplaced = UINT32_MAX;
  std::vector<uint32_t> places_;
};

// The indices of `items` in a stable order by `key`. It is quickest where few are far out of place.
template <typename T, typename Key>
std::vector<uint32_t> SortedOrder(const std::vector<T>& items, Key key) {
  constexpr size_t kBlock = 16;
  std::vector<uint32_t> order(items.size());
  std::iota(order.begin(), order.end(), 0);
  const auto key_of = [&](uint32_t i) { return std::invoke(key, items[i]); };
  const auto at = [&](size_t i) { return order.data() + std::min(i, order.size()); };
  for (size_t i = 0; i < order.size(); i += kBlock)
    std::ranges::sort(at(i), at(i + kBlock), {},
                      [&](uint32_t j) { return std::pair(key_of(j), j); });
  for (size_t width = kBlock; width < order.size(); width *= 2) {
    for (size_t i = width; i < order.size(); i += 2 * width) {
      // Only where the two halves overlap is there anything to merge.
      const auto first = std::ranges::upper_bound(at(i - width), at(i), key_of(*at(i)), {}, key_of);
      const auto last =
          std::ranges::lower_bound(at(i), at(i + width), key_of(*at(i - 1)), {}, key_of);
      std::ranges::inplace_merge(first, at(i), last, {}, key_of);
    }
  }
  return order;
}

// Puts item `order[i]` at place i. `order` has each index once.
template <typename T>
void Reorder(std::vector<T>& items, std::span<const uint32_t> order) {
  std::vector<bool> is_placed(items.size());
  for (size_t first = 0; first < items.size(); ++first) {
    for (size_t i = first; !is_placed[i]; i = order[i]) {
      is_placed[i] = true;
      if (order[i] != first) std::swap(items[i], items[order[i]]);
    }
  }
}

}  // namespace ridge

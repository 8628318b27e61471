#include "python/modules.hpp"

#include <algorithm>
#include <deque>
#include <utility>
#include <vector>

namespace ridge::python {
namespace {

constexpr uint64_t kTypeAt = 8;

struct Item {
  uint64_t key = 0;
  uint64_t value = 0;
};

std::vector<Item> ItemsOf(const Layout& layout, const Memory& memory, uint64_t dictionary) {
  constexpr uint64_t kMostItems = 4096;
  const uint64_t keys = memory.Word(dictionary + 32);
  const uint64_t values = memory.Word(dictionary + 40);  // Only where instances share their keys.
  const std::string head = memory.Bytes(keys, 40);
  const bool is_old = layout.minor < 11;
  const uint64_t count = std::min(FieldAt(head.data(), is_old ? 32 : 24), kMostItems);
  // The entries follow a table of indices, which are as narrow as can be.
  const uint64_t slots = FieldAt(head.data(), 8);
  const uint64_t first = is_old ? keys + 40 + slots * (slots <= 0xff ? 1 : 2)
                                : keys + 32 + (uint64_t{1} << (head[9] & 31));
  const size_t hash_bytes = is_old || head[10] == 0 ? 8 : 0;
  const size_t entry_bytes = hash_bytes + sizeof(Item);
  const std::string entries = memory.Bytes(first, count * entry_bytes);
  const std::string shared = memory.Bytes(values + (layout.minor >= 13 ? 8 : 0), count * 8);
  std::vector<Item> items;
  for (size_t i = 0; i < count; ++i) {
    auto item = FieldAt<Item>(entries.data(), i * entry_bytes + hash_bytes);
    if (values != 0) item.value = FieldAt(shared.data(), i * 8);
    if (item.value != 0) items.push_back(item);
  }
  return items;
}

// A module asks for its own __dict__ whenever an attribute is set, so that always exists.
std::vector<Item> ChildrenOf(const Layout& layout, const Memory& memory, uint64_t module) {
  constexpr uint64_t kDictionaryOffsetAt = 288;
  const uint64_t place =
      layout.minor >= 11
          ? module - 24
          : module + memory.Word(memory.Word(module + kTypeAt) + kDictionaryOffsetAt);
  for (const auto& [key, value] : ItemsOf(layout, memory, memory.Word(place))) {
    if (TextOf(layout, memory, key) == "_modules") return ItemsOf(layout, memory, value);
  }
  return {};
}

}  // namespace

std::string ClassNameOf(const Memory& memory, uint64_t object) {
  constexpr uint64_t kNameAt = 24;
  std::string name = memory.Bytes(memory.Word(memory.Word(object + kTypeAt) + kNameAt), 128);
  name.resize(std::min(name.find('\0'), name.size()));
  return name;
}

// Lists and dictionaries of modules are never called, so several may lie between the two.
std::string PathBetween(const Layout& layout, const Memory& memory, uint64_t outer,
                        uint64_t inner) {
  constexpr int kMostSearched = 64;
  std::deque<std::pair<uint64_t, std::vector<uint64_t>>> waiting = {{outer, {}}};
  for (int searched = 0; searched < kMostSearched && !waiting.empty(); ++searched) {
    const auto& [module, keys] = waiting.front();
    for (const auto& [key, child] : ChildrenOf(layout, memory, module)) {
      std::vector<uint64_t>& way = waiting.emplace_back(child, keys).second;
      way.push_back(key);
      if (child != inner) continue;
      std::string path;
      for (const uint64_t step : way) path += "." + TextOf(layout, memory, step);
      return path.substr(1);
    }
    waiting.pop_front();
  }
  return "";
}

}  // namespace ridge::python

#include "view/grafana/vendor_layout.hpp"

#include <functional>

#include "base/text.hpp"

namespace ridge::grafana {
namespace {

template <typename T, typename Key>
void AddNew(const std::vector<T>& more, Key key, std::vector<T>& all) {
  for (const T& item : more) {
    if (std::ranges::count(all, std::invoke(key, item), key) == 0) all.push_back(item);
  }
}

}  // namespace

Layout VendorLayout(const Catalog& catalog, Maker maker) {
  Layout all;
  for (const auto& [arch, definition] : catalog.archs) {
    if (definition.vendor != Name(maker)) continue;
    const Layout own = MakeLayout(catalog, catalog.LineageOf(catalog.DeviceOfArch(arch)), {});
    AddNew(own.blocks, &BlockLayout::id, all.blocks);
    AddNew(own.tables, &TableLayout::id, all.tables);
    for (const TableLayout& table : own.tables) {
      TableLayout& merged = *std::ranges::find(all.tables, table.id, &TableLayout::id);
      AddNew(table.statistics, std::identity(), merged.statistics);
      AddNew(table.entries, &Entry::name, merged.entries);
    }
  }
  std::ranges::sort(all.blocks, {}, &BlockLayout::id);
  std::ranges::sort(all.tables, {}, [](const TableLayout& table) {
    return std::pair(table.block, ParseInteger(Split(table.id, '.').back()));
  });
  return all;
}

}  // namespace ridge::grafana

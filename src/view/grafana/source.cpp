#include "view/grafana/source.hpp"

#include "base/text.hpp"
#include "view/text/charts/memory_layout.hpp"

namespace ridge::grafana {

std::string FieldName(std::string_view text) {
  if (text == "#") return "row";
  std::string name;
  for (const char c : ToLower(text)) {
    if ((c >= 'a' && c <= 'z') || (c >= '0' && c <= '9')) {
      name += c;
    } else if (!name.empty() && !name.ends_with('_')) {
      name += '_';
    }
  }
  if (name.ends_with('_')) name.pop_back();
  return name;
}

std::string ChartFieldName(const Entry& entry) {
  const std::string place = ChartPlaceOf(entry);
  return place.empty() ? "" : FieldName(place + " " + entry.name);
}

}  // namespace ridge::grafana

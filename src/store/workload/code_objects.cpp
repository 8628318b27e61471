#include "store/workload/code_objects.hpp"

#include <algorithm>

namespace ridge {

void AddCodeObject(Workload& workload, CodeObject object) {
  std::vector<CodeObject>& objects = workload.code_objects;
  auto known = std::ranges::lower_bound(objects, object.id, {}, &CodeObject::id);
  if (known == objects.end() || known->id != object.id) {
    known = objects.insert(known, {.id = object.id, .file = std::move(object.file)});
  }
  for (std::string& symbol : object.symbols) {
    const auto place = std::ranges::lower_bound(known->symbols, symbol);
    if (place == known->symbols.end() || *place != symbol) {
      known->symbols.insert(place, std::move(symbol));
    }
  }
}

}  // namespace ridge

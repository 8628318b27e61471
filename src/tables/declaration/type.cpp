#include "tables/declaration/type.hpp"

#include <algorithm>
#include <stdexcept>

#include "base/text.hpp"

namespace ridge::tables {

const Scope& Scope::Find(const char* tag) const {
  for (const Scope* scope = this; scope; scope = scope->outer_) {
    if (scope->tag_ == tag) return *scope;
  }
  throw std::logic_error("a field needs an object that does not enclose it");
}

Record Record::Only(const std::vector<std::string_view>& names) const {
  Record kept{.tag = tag};
  for (Field field : fields) {
    if (field.name.empty()) field.object = std::make_shared<Record>(field.object->Only(names));
    const bool is_kept = field.name.empty() ? !field.object->fields.empty()
                                            : std::ranges::count(names, field.name) > 0;
    if (is_kept) kept.fields.push_back(std::move(field));
  }
  return kept;
}

std::string_view UnitOf(std::string_view name) {
  for (const std::string_view unit : {"ns", "percent", "bytes"}) {
    if (std::ranges::count(Split(name, '_'), unit) > 0) return unit;
  }
  return "";
}

}  // namespace ridge::tables

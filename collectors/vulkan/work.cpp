#include "vulkan/work.hpp"

#include <cctype>

#include "base/text.hpp"

namespace ridge::collector::vulkan {

std::string CounterName(std::string_view prefix, std::string_view drivers_name) {
  std::string name = std::string(prefix) + "__";
  for (const char c : ToLower(drivers_name)) {
    if (std::isalnum(static_cast<unsigned char>(c))) {
      name += c;
    } else if (!name.ends_with('_')) {
      name += '_';
    }
  }
  if (name.ends_with('_')) name.pop_back();
  return name;
}

std::vector<std::string> NamesOf(const Labels& labels) {
  std::vector<std::string> names;
  names.reserve(labels.size());
  for (const std::shared_ptr<Label>& label : labels) names.push_back(label->name);
  return names;
}

record::Shape Work::Shape() const {
  const auto [x, y, z] = command->groups.value_or(Dimensions{});
  const Dimensions& workgroup = command->shader->workgroup;
  record::Shape shape{x, y, z, workgroup[0], workgroup[1], workgroup[2]};
  if (!command->groups || workgroup[0] == 0) shape.work_items = invocations.value_or(0);
  return shape;
}

}  // namespace ridge::collector::vulkan

#include "server/http.hpp"

#include "base/json_writer.hpp"
#include "base/text.hpp"

namespace ridge {
namespace {

int64_t IntegerBetween(std::string_view name, std::string_view text, int64_t lowest,
                       int64_t highest) {
  const std::optional<int64_t> number = ParseInteger(text);
  if (number >= lowest && number <= highest) return *number;
  throw UsageError("{} takes a whole number from {} to {}, not '{}'", name, lowest, highest, text);
}

}  // namespace

void Query::Add(std::string name, std::string value) {
  if (!value.empty()) values_[std::move(name)].push_back(std::move(value));
}

std::vector<std::string> Query::Names() const {
  std::vector<std::string> names;
  names.reserve(values_.size());
  for (const auto& [name, values] : values_) names.push_back(name);
  return names;
}

std::vector<std::string> Query::All(std::string_view name) const {
  const auto found = values_.find(name);
  return found == values_.end() ? std::vector<std::string>() : found->second;
}

std::vector<std::string> Query::List(std::string_view name) const {
  std::vector<std::string> items;
  for (const std::string& value : All(name)) {
    for (const std::string_view item : Split(value, ',')) {
      if (!Trim(item).empty()) items.emplace_back(Trim(item));
    }
  }
  return items;
}

std::optional<std::string> Query::Text(std::string_view name) const {
  const std::vector<std::string> values = All(name);
  if (values.size() > 1) throw UsageError("{} may be given only once", name);
  return values.empty() ? std::nullopt : std::optional(values.front());
}

std::string Query::Required(std::string_view name) const {
  if (const std::optional<std::string> value = Text(name)) return *value;
  throw UsageError("the parameter {} is required", name);
}

std::optional<int64_t> Query::Integer(std::string_view name, int64_t lowest,
                                      int64_t highest) const {
  const std::optional<std::string> text = Text(name);
  if (!text) return std::nullopt;
  return IntegerBetween(name, *text, lowest, highest);
}

std::vector<int64_t> Query::Integers(std::string_view name, int64_t lowest, int64_t highest) const {
  std::vector<int64_t> numbers;
  for (const std::string& item : List(name)) {
    numbers.push_back(IntegerBetween(name, item, lowest, highest));
  }
  return numbers;
}

Response ErrorResponse(Status status, std::string_view message) {
  JsonWriter json;
  json.Object([&] { json.Member("error", message); });
  return {.body = json.Take(), .status = status};
}

}  // namespace ridge

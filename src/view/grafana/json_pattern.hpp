#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "base/json_writer.hpp"

namespace ridge::grafana {

// A piece of a dashboard. Most of one is fixed, so it is written as the JSON that Grafana
// documents, with a `?` for each value or key that is not: Json(R"({"id": ?})", name).
class Json {
 public:
  // A value is a text, a number, a Json or a vector of those.
  template <typename... Values>
  explicit Json(std::string_view pattern, const Values&... values) : text_(pattern) {
    [[maybe_unused]] size_t place = 0;
    ((place = Fill(place, Encoded(values))), ...);
  }

  // Gives an object the members of another, which has some, and none of the same name.
  template <typename... Values>
  Json& Add(std::string_view pattern, const Values&... values) {
    return AddMembers(Json(pattern, values...));
  }

  [[nodiscard]] std::string Indented() const;

 private:
  // Replaces the first `?` from `place` on, and returns where the rest begins.
  size_t Fill(size_t place, const std::string& value);

  Json& AddMembers(const Json& object);

  static std::string Encoded(const Json& json) { return json.text_; }
  static std::string Encoded(const auto& value) {
    JsonWriter json;
    json.Value(value);
    return json.Take();
  }
  template <typename T>
  static std::string Encoded(const std::vector<T>& values) {
    JsonWriter json;
    json.Array(values, [&](const T& value) { json.Verbatim(Encoded(value)); });
    return json.Take();
  }

  std::string text_;
};

}  // namespace ridge::grafana

#pragma once

#include <array>
#include <optional>
#include <string>

#include "base/json_writer.hpp"
#include "tables/declaration/type.hpp"

namespace ridge {

struct Report;

// Adds the fields of `object`, which `shape` describes, to the JSON object that is open.
void WriteFields(const tables::Record& shape, const tables::Scope& object, JsonWriter& json);

// One JSON object. The getters of `shape` may ask for the objects that are `outer`.
template <typename T, typename... Outer>
void WriteObject(const tables::Record& shape, JsonWriter& json, const T& object,
                 const Outer&... outer) {
  [[maybe_unused]] std::array<std::optional<tables::Scope>, sizeof...(Outer)> scopes;
  const tables::Scope* around = nullptr;
  [[maybe_unused]] size_t depth = 0;
  ((around = &scopes[depth++].emplace(outer, around)), ...);
  json.Object([&] { WriteFields(shape, {object, around}, json); });
}

template <typename... Objects>
std::string JsonOf(const tables::Record& shape, const Objects&... objects) {
  JsonWriter json;
  WriteObject(shape, json, objects...);
  return json.Take();
}

void WriteValue(const tables::Value& value, JsonWriter& json);

// docs/output.md describes the schema.
std::string JsonReport(const Report& report);

}  // namespace ridge

#pragma once

#include <string>

#include "base/json_writer.hpp"
#include "tables/declaration/type.hpp"

namespace ridge {

struct Report;

// Adds the fields of `object`, which `shape` describes, to the JSON object that is open.
void WriteFields(const tables::Record& shape, const tables::Scope& object, JsonWriter& json);

// One JSON object. The getters of `shape` may ask for the objects of `outer`.
template <typename T>
std::string JsonOf(const tables::Record& shape, const T& object,
                   const tables::Scope* outer = nullptr) {
  JsonWriter json;
  json.Object([&] { WriteFields(shape, {object, outer}, json); });
  return json.Take();
}

void WriteValue(const tables::Value& value, JsonWriter& json);

// docs/output.md describes the schema.
std::string JsonReport(const Report& report);

}  // namespace ridge

#pragma once

#include <string>

#include "report/json_writer.hpp"
#include "report/report.hpp"

namespace ridge {

void WriteNotes(const std::vector<Note>& notes, JsonWriter& json);

// docs/output.md describes the schema.
std::string JsonReport(const Report& report);

}  // namespace ridge

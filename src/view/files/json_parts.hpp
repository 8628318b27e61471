#pragma once

#include <optional>

#include "base/json_writer.hpp"
#include "tables/report.hpp"

// What the JSON report and the web page's documents have in common. Each adds members to an object
// that is open.
namespace ridge {

// `missing` and `estimate`, where they apply.
void WriteDoubts(std::optional<Missing> missing, const std::optional<Estimate>& estimate,
                 JsonWriter& json);

// Nothing for what was measured.
void WriteEstimate(const std::optional<Estimate>& estimate, JsonWriter& json,
                   std::string_view key = "estimate");

// From `count` to `bottleneck`.
void WriteTimesAndLimit(const Subject& subject, JsonWriter& json);

// `histogram` and, for a job, `ranks`.
void WriteSpreadOfTimes(const Analysis& analysis, JsonWriter& json);

void WriteNotes(const std::vector<Note>& notes, JsonWriter& json);

}  // namespace ridge

#pragma once

#include <cstdint>
#include <span>

#include "base/file.hpp"
#include "tables/sql/query.hpp"

namespace ridge {

enum class RowFormat : uint8_t { kText, kCsv, kJson };

// Runs the query, and gives `write` its result piece by piece. Throws Error.
void WriteQueryResult(sql::Query& query, RowFormat format, const TextSink& write);

// Every table and column, with its type, unit and meaning.
void WriteTableList(std::span<const sql::Source> sources, RowFormat format, const TextSink& write);

}  // namespace ridge

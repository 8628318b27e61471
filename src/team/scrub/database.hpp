#pragma once

#include <cstdint>
#include <functional>
#include <map>
#include <string>
#include <string_view>

#include "tables/sql/connection.hpp"
#include "team/scrub/formats.hpp"

// For the copies of SQLite files.
namespace ridge::team {

// `format` has one %Q for a text, or %w for a name.
std::string Sql(const char* format, const std::string& text);

// Makes the copy, and leaves nothing in it of what `edit` removes.
void EditCopy(const Copying& copying, const std::function<void(const sql::Connection&)>& edit);

// What stays of a column's text. `key` is the row's value in `key_column`, if the table has that.
struct TextRule {
  std::function<std::string(std::string_view text, std::string_view key)> stored;
  std::string key_column;
};
// By a glob for "TABLE.COLUMN".
using TextRules = std::map<std::string, TextRule>;

std::string KeepText(std::string_view text, std::string_view key);

// Numbers stay. Any text or blob that has no rule is emptied.
bool CopyDatabase(const Copying& copying, const TextRules& rules);

}  // namespace ridge::team

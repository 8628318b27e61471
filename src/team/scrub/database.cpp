#include "team/scrub/database.hpp"

#include <algorithm>
#include <memory>
#include <vector>

#include <sqlite3.h>

#include "base/error.hpp"
#include "base/text.hpp"
#include "import/read_only_database.hpp"

namespace ridge::team {
namespace fs = std::filesystem;
namespace {

std::string_view TextOf(sqlite3_value* value) {
  const auto* text = reinterpret_cast<const char*>(sqlite3_value_text(value));
  return {text ? text : "", static_cast<size_t>(sqlite3_value_bytes(value))};
}

struct Edits {
  std::vector<const TextRule*> rules;  // Null empties the text.
  bool has_changed = false;
};

// The SQL function stored(number of the rule, value, key).
void Stored(sqlite3_context* context, int /*count*/, sqlite3_value** arguments) {
  const int type = sqlite3_value_type(arguments[1]);
  if (type != SQLITE_TEXT && type != SQLITE_BLOB)
    return sqlite3_result_value(context, arguments[1]);
  Edits& edits = *static_cast<Edits*>(sqlite3_user_data(context));
  try {
    const TextRule* rule = edits.rules.at(sqlite3_value_int(arguments[0]));
    const std::string_view text = TextOf(arguments[1]);
    const std::string stored = rule ? rule->stored(text, TextOf(arguments[2])) : "";
    edits.has_changed |= stored != text;
    sqlite3_result_text64(context, stored.data(), stored.size(), SQLITE_TRANSIENT, SQLITE_UTF8);
  } catch (const std::exception& error) {
    sqlite3_result_error(context, error.what(), -1);
  }
}

const TextRule* RuleFor(const TextRules& rules, const std::string& column) {
  for (const auto& [pattern, rule] : rules) {
    if (sqlite3_strglob(pattern.c_str(), column.c_str()) == 0) return &rule;
  }
  return nullptr;
}

// One pass, which writes only the rows that have some text.
std::string UpdateOf(ReadOnlyDatabase& database, const std::string& name, const TextRules& rules,
                     Edits& edits) {
  const std::string table = Sql(R"("%w")", name);
  const std::vector<std::string> columns = database.Columns(table);
  std::vector<std::string> settings, cells;
  for (const std::string& column : columns) {
    const TextRule* rule = RuleFor(rules, Format("{}.{}", name, column));
    const bool has_key = rule && std::ranges::count(columns, rule->key_column) > 0;
    const std::string cell = Sql(R"("%w")", column);
    settings.push_back(Format("{0} = stored({1}, {0}, {2})", cell, edits.rules.size(),
                              has_key ? Sql(R"("%w")", rule->key_column) : "NULL"));
    // Text and blobs sort after all numbers.
    cells.push_back(Format("+{} >= ''", cell));
    edits.rules.push_back(rule);
  }
  return Format("UPDATE {} SET {} WHERE {};", table, Join(settings, ", "), Join(cells, " OR "));
}

}  // namespace

std::string Sql(const char* format, const std::string& text) {
  const std::unique_ptr<char, void (*)(void*)> quoted(sqlite3_mprintf(format, text.c_str()),
                                                      sqlite3_free);
  return quoted.get();
}

void EditCopy(const Copying& copying, const std::function<void(const sql::Connection&)>& edit) {
  fs::copy_file(copying.file, copying.copy);
  fs::permissions(copying.copy, fs::perms::owner_write, fs::perm_options::add);
  const std::string job = Format("take what is private out of {}", copying.file.string());
  const sql::Connection database(copying.copy, job.c_str());
  sqlite3_db_config(database.Handle(), SQLITE_DBCONFIG_ENABLE_TRIGGER, 0, nullptr);
  database.Execute("BEGIN");
  edit(database);
  // Without VACUUM, the old text would stay in free pages.
  database.Execute("COMMIT; VACUUM");
}

std::string KeepText(std::string_view text, std::string_view /*key*/) { return std::string(text); }

bool CopyDatabase(const Copying& copying, const TextRules& rules) {
  ReadOnlyDatabase database(copying.file);
  Edits edits;
  std::string updates;
  // The names in sqlite_sequence are those of tables.
  database.ForEachRow(
      "SELECT name FROM sqlite_master WHERE type = 'table' AND name != 'sqlite_sequence'",
      [&](const SqlRow& row) {
        updates += UpdateOf(database, std::string(row.Text(0)), rules, edits);
      });
  database.ForEachRow("PRAGMA freelist_count",
                      [&](const SqlRow& row) { edits.has_changed = row.Or(0) > 0; });
  EditCopy(copying, [&](const sql::Connection& copy) {
    sqlite3_create_function(copy.Handle(), "stored", 3, SQLITE_UTF8 | SQLITE_DIRECTONLY, &edits,
                            Stored, nullptr, nullptr);
    copy.Execute(updates);
  });
  return edits.has_changed;
}

}  // namespace ridge::team

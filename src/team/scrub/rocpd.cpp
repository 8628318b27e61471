#include <vector>

#include "base/format.hpp"
#include "base/text.hpp"
#include "import/read_only_database.hpp"
#include "store/workload/harmless.hpp"
#include "team/scrub/database.hpp"

namespace ridge::team {
namespace {

// A text of a machine, a process or a thread. That of a machine may have to differ in each row.
std::string StoredText(const std::string& column, std::string_view text, int64_t row,
                       const Copying& copying, Privacy privacy) {
  if (column == "environment") return "{}";
  if (privacy == Privacy::kWithPrivate || column == "guid") return std::string(text);
  if (column == "command") return ProgramName(text);
  if (column == "name") return HarmlessThreadName(text, copying.hosts);
  if (column == "machine_id") return std::to_string(row);
  return column == "extdata" ? "{}" : "";
}

std::string Updates(const Copying& copying, Privacy privacy) {
  ReadOnlyDatabase database(copying.file);
  std::vector<std::string> tables;
  database.ForEachRow(
      "SELECT name FROM sqlite_master WHERE type = 'table' AND (name LIKE 'rocpd_info_node%' OR "
      "name LIKE 'rocpd_info_process%' OR name LIKE 'rocpd_info_thread%' OR name IN ('processes', "
      "'threads'))",
      [&](const SqlRow& row) { tables.emplace_back(row.Text(0)); });
  std::string updates;
  for (const std::string& name : tables) {
    const std::string table = Sql(R"("%w")", name);
    for (const std::string& column : database.Columns(name)) {
      const std::string cell = Sql(R"("%w")", column);
      database.ForEachRow(
          Format("SELECT rowid, {0} FROM {1} WHERE typeof({0}) IN ('text', 'blob')", cell, table),
          [&](const SqlRow& row) {
            const int64_t id = row.Integer(0).value_or(0);
            const std::string stored =
                StoredText(ToLower(column), row.Text(1), id, copying, privacy);
            if (stored == row.Text(1)) return;
            updates += Format("UPDATE {} SET {} = {} WHERE rowid = {};", table, cell,
                              Sql("%Q", stored), id);
          });
    }
  }
  return updates;
}

}  // namespace

bool CopyRocpd(const Copying& copying, Privacy privacy) {
  const std::string updates = Updates(copying, privacy);
  if (updates.empty()) return false;
  EditCopy(copying, [&](const sql::Connection& copy) { copy.Execute(updates); });
  return true;
}

}  // namespace ridge::team

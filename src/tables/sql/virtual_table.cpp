#include "tables/sql/virtual_table.hpp"

#include <algorithm>
#include <array>
#include <deque>
#include <map>

#include <sqlite3.h>

#include "base/format.hpp"

namespace ridge::sql {
namespace {

struct Table : sqlite3_vtab {
  const Source& source;
  Shared& shared;
  std::deque<Scan> scans;  // One for each plan that SQLite has considered.

  [[nodiscard]] const std::string& NameOf(int column) const {
    return source.relation.Columns()[column].name;
  }
};

struct Cursor : sqlite3_vtab_cursor {
  Scan* scan = nullptr;
};

Table& TableOf(sqlite3_vtab* table) { return *static_cast<Table*>(table); }
Scan& ScanOf(sqlite3_vtab_cursor* cursor) { return *static_cast<Cursor*>(cursor)->scan; }

int Guarded(sqlite3_vtab* table, const auto& work) {
  try {
    work();
    return SQLITE_OK;
  } catch (...) {
    TableOf(table).shared.failure = std::current_exception();
    return SQLITE_ERROR;
  }
}

// In a long table, these columns have far fewer values than there are rows.
bool IsCategory(std::string_view column) {
  constexpr auto kCategories = std::to_array<std::string_view>(
      {"workload_id", "rank", "pid", "gpu_id", "stream", "track", "kind", "name", "kernel_id",
       "context_id", "step", "unit", "estimated", "disturbed", "duration_is_estimate"});
  return std::ranges::count(kCategories, column) > 0;
}

// Saves SQLite from sorting for a GROUP BY, which is most of such a statement's time.
void PlanOrder(const Table& table, sqlite3_index_info& info, Plan& plan) {
  const std::span keys(info.aOrderBy, info.nOrderBy);
  const auto is_category = [&](const auto& key) {
    return key.iColumn >= 0 && IsCategory(table.NameOf(key.iColumn));
  };
  if (!table.source.is_long || !std::ranges::all_of(keys, is_category)) return;
  for (const auto& key : keys) {
    plan.columns.push_back(key.iColumn);
    plan.descends.push_back(key.desc != 0);
  }
  info.orderByConsumed = 1;
}

void PlanColumns(Table& table, const sqlite3_index_info& info, Plan& plan) {
  const tables::Relation& relation = table.source.relation;
  table.shared.touched.emplace(relation.Name());
  for (int column = 0; column < std::ssize(relation.Columns()); ++column) {
    if ((info.colUsed >> column & 1) == 0) continue;
    table.shared.touched.insert(Format("{}.{}", relation.Name(), table.NameOf(column)));
    if (std::ranges::count(plan.columns, column) == 0) plan.columns.push_back(column);
  }
}

// Empty if a scan has no use for the constraint.
std::string_view ComparisonOf(const Table& table, sqlite3_index_info& info, int number) {
  static const std::map<int, std::string_view> kComparisons{
      {SQLITE_INDEX_CONSTRAINT_EQ, "="}, {SQLITE_INDEX_CONSTRAINT_IS, "IS"},
      {SQLITE_INDEX_CONSTRAINT_LT, "<"}, {SQLITE_INDEX_CONSTRAINT_LE, "<="},
      {SQLITE_INDEX_CONSTRAINT_GT, ">"}, {SQLITE_INDEX_CONSTRAINT_GE, ">="}};
  const auto& constraint = info.aConstraint[number];
  const auto known = kComparisons.find(constraint.op);
  if (!constraint.usable || constraint.iColumn < 0 || known == kComparisons.end() ||
      sqlite3_stricmp(sqlite3_vtab_collation(&info, number), "BINARY") != 0) {
    return "";
  }
  if (!sqlite3_vtab_in(&info, number, -1)) return known->second;
  // Taken one value at a time, a list would start the scan again and again.
  return table.NameOf(constraint.iColumn) == "name" && sqlite3_vtab_in(&info, number, 1) ? "IN"
                                                                                         : "";
}

// Orders the tests as an index wants its columns, and tells SQLite how many rows they leave. Those
// figures make it put a long table in the outer loop, unless only that table has a narrow test.
void PlanTests(const Table& table, sqlite3_index_info& info, Plan& plan) {
  enum Reach : uint8_t { kOneValue, kBetween, kOpen };
  std::vector<std::pair<int, Plan::Test>> tests;
  std::map<int, std::set<char>> sides;  // Of each column's tests.
  for (int i = 0; i < info.nConstraint; ++i) {
    const Plan::Test test{info.aConstraint[i].iColumn, ComparisonOf(table, info, i)};
    if (test.comparison.empty()) continue;
    tests.emplace_back(i, test);
    sides[test.column].insert(test.comparison.front());
  }
  const auto reach = [&](const std::pair<int, Plan::Test>& numbered) {
    const auto& [column, comparison] = numbered.second;
    if (comparison.find_first_of("<>") != 0) return kOneValue;
    return sides[column].size() > 1 ? kBetween : kOpen;
  };
  std::ranges::stable_sort(tests, {}, reach);

  const double all_rows = table.source.is_long ? 1e7 : 1e3;
  double rows = all_rows;
  for (const auto& numbered : tests) {
    const auto& [number, test] = numbered;
    plan.tests.push_back(test);
    info.aConstraintUsage[number].argvIndex = static_cast<int>(plan.tests.size());
    sqlite3_value* constant = nullptr;
    if (test.comparison == "IN" || sqlite3_vtab_rhs_value(&info, number, &constant) == SQLITE_OK)
      continue;
    const std::string& name = table.NameOf(test.column);
    const bool is_broad = reach(numbered) == kOpen || name == "workload_id" || name == "rank";
    const bool is_category = table.source.is_long && IsCategory(name);
    rows = std::min(rows, is_broad ? all_rows / 2 : is_category ? all_rows / 100 : 2);
  }
  info.estimatedRows = static_cast<int64_t>(rows);
  // Each further test is worth a little, so that a scan gets all that can be had.
  info.estimatedCost = rows * (1 + 1.0 / static_cast<double>(1 + tests.size()));
}

int BestIndex(sqlite3_vtab* base, sqlite3_index_info* info) {
  return Guarded(base, [&] {
    Table& table = TableOf(base);
    Plan plan;
    PlanOrder(table, *info, plan);
    PlanColumns(table, *info, plan);
    PlanTests(table, *info, plan);
    info->idxNum = static_cast<int>(table.scans.size());
    table.scans.emplace_back(table.source, std::move(plan), table.shared);
  });
}

int Connect(sqlite3* database, void* table, int, const char* const*, sqlite3_vtab** out, char**) {
  *out = static_cast<Table*>(table);
  return sqlite3_declare_vtab(database, TableOf(*out).source.relation.CreateTableSql().c_str());
}

int Filter(sqlite3_vtab_cursor* cursor, int plan, const char*, int count, sqlite3_value** values) {
  static_cast<Cursor*>(cursor)->scan = &TableOf(cursor->pVtab).scans[plan];
  return Guarded(cursor->pVtab, [&] { ScanOf(cursor).Start({values, values + count}); });
}

int ReadColumn(sqlite3_vtab_cursor* cursor, sqlite3_context* result, int column) {
  const tables::Value value = ScanOf(cursor).At(column);
  if (const auto* integer = std::get_if<int64_t>(&value)) sqlite3_result_int64(result, *integer);
  if (const auto* number = std::get_if<double>(&value)) sqlite3_result_double(result, *number);
  if (const auto* text = std::get_if<std::string_view>(&value))
    sqlite3_result_text64(result, text->data(), text->size(), SQLITE_STATIC, SQLITE_UTF8);
  return SQLITE_OK;
}

constexpr sqlite3_module kModule{
    .xCreate = Connect,
    .xConnect = Connect,
    .xBestIndex = BestIndex,
    .xDisconnect = [](sqlite3_vtab*) { return SQLITE_OK; },
    .xDestroy = [](sqlite3_vtab*) { return SQLITE_OK; },
    .xOpen = [](sqlite3_vtab* table,
                sqlite3_vtab_cursor** out) { return Guarded(table, [&] { *out = new Cursor(); }); },
    .xClose =
        [](sqlite3_vtab_cursor* cursor) {
          delete static_cast<Cursor*>(cursor);
          return SQLITE_OK;
        },
    .xFilter = Filter,
    .xNext =
        [](sqlite3_vtab_cursor* at) { return Guarded(at->pVtab, [&] { ScanOf(at).Advance(); }); },
    .xEof = [](sqlite3_vtab_cursor* cursor) { return int{!ScanOf(cursor).HasRow()}; },
    .xColumn = ReadColumn,
    .xRowid =
        [](sqlite3_vtab_cursor* at, sqlite3_int64* id) {
          return Guarded(at->pVtab, [&] { *id = ScanOf(at).RowId(); });
        }};

}  // namespace

void AddVirtualTable(const Connection& connection, const Source& source, Shared& shared) {
  const std::string name(source.relation.Name());
  sqlite3_create_module_v2(connection.Handle(), name.c_str(), &kModule,
                           new Table{{}, source, shared},
                           [](void* table) { delete static_cast<Table*>(table); });
  connection.Execute(Format("CREATE VIRTUAL TABLE {0} USING {0}", name));
}

}  // namespace ridge::sql

// The manual against the declarations.

#include <set>
#include <string>
#include <vector>

#include <gmock/gmock.h>

#include "base/file.hpp"
#include "base/format.hpp"
#include "base/text.hpp"
#include "support/paths.hpp"
#include "tables/relations.hpp"
#include "tables/results/code.hpp"

namespace ridge::tables {
namespace {

std::string Page(std::string_view name) {
  return ReadSmallFile(test::SourcePath(Format("docs/{}.md", name)));
}

// The names in backticks in the first sentence of a table's line, outside parentheses.
std::vector<std::string> DocumentedColumns(const std::string& page, std::string_view table) {
  const std::string lead = Format("\n| `{}` |", table);
  const size_t start = page.find(lead, page.find("## CSV and SQLite"));
  if (start == std::string::npos) return {};
  std::string line;
  int depth = 0;
  for (size_t i = start + lead.size(); page[i] != '|' && (page[i] != '.' || depth > 0); ++i) {
    depth += (page[i] == '(') - (page[i] == ')');
    if (depth == 0) line += page[i];
  }
  std::vector<std::string> columns;
  bool is_name = false;
  for (const std::string_view part : Split(line, '`')) {
    if (is_name) columns.emplace_back(part);
    if (part.find("ESTIMATE") != std::string_view::npos) {
      columns.insert(columns.end(), {"samples", "spread", "coverage", "time_coverage"});
    }
    is_name = !is_name;
  }
  return columns;
}

void FindUndocumented(const Record& record, const std::string& pages, std::set<std::string>& keys) {
  for (const Field& field : record.fields) {
    if (field.is_column_only) continue;
    const auto has = [&](std::string_view before, std::string_view after) {
      return pages.find(Format("{}{}{}", before, field.name, after)) != std::string::npos;
    };
    // The parts of a GPU's time are listed without their unit.
    const bool is_part =
        field.meaning == "A part of the GPU's time." &&
        pages.find(Format("| `{}` |", field.name.substr(0, field.name.size() - 3))) !=
            std::string::npos;
    if (!field.name.empty() && !is_part && !has("`", "`") && !has("`", "[]`") &&
        !has("\"", "\":")) {
      keys.insert(field.name);
    }
    if (field.object) FindUndocumented(*field.object, pages, keys);
  }
}

TEST(Reference, ListsTheColumnsOfEachTableInOrder) {
  const std::string page = Page("output");
  for (const Relation& relation : ReportRelations()) {
    std::vector<std::string> declared;
    for (const Column& column : relation.Columns()) {
      declared.push_back(column.name);
      EXPECT_NE(column.meaning, "") << relation.Name() << "." << column.name;
    }
    EXPECT_EQ(DocumentedColumns(page, relation.Name()), declared) << relation.Name();
  }
}

TEST(Reference, NamesEveryKeyOfTheReport) {
  std::set<std::string> keys;
  FindUndocumented(ReportShape(), Page("output") + Page("tracing"), keys);
  EXPECT_THAT(keys, testing::IsEmpty());
}

TEST(Reference, NamesEveryKeyOfTheCodeReport) {
  std::set<std::string> keys;
  FindUndocumented(CodeShape(), Page("isa") + Page("output"), keys);
  EXPECT_THAT(keys, testing::IsEmpty());
}

}  // namespace
}  // namespace ridge::tables

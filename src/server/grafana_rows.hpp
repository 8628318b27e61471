#pragma once

#include <functional>
#include <memory>
#include <span>
#include <string>
#include <vector>

#include "server/library.hpp"
#include "server/router.hpp"
#include "tables/declaration/relation.hpp"
#include "tables/results/results.hpp"
#include "tables/table.hpp"

// What the routes for Grafana share. Each answers with an array of flat rows.
namespace ridge {

using RowMaker = std::function<Table(const Query&)>;

// The route takes a report's parameters and `more`. A row has a member for each heading, under its
// grafana::FieldName, which is null where there is no value.
void AddRowsRoute(Router& router, std::string_view name, const std::vector<std::string>& more,
                  const RowMaker& make);

// Adds a row for the object in `scope`, which `relation` describes.
void AddRow(const tables::Relation& relation, const tables::Scope& scope, Table& table);

// A row for each of `objects`, with some fields of their declaration. `columns` are a Relation's.
template <typename T>
Table DeclaredRows(std::span<const T> objects, const tables::Shape<T>& shape,
                   std::string_view columns) {
  const tables::Relation relation("", "", std::make_shared<tables::Record>(shape), "", columns);
  Table table;
  for (const tables::Column& column : relation.Columns()) table.headings.push_back(column.name);
  for (const T& object : objects) AddRow(relation, {object, nullptr}, table);
  return table;
}

// The report that `query` asks for, with one block. Those that show only the selection as a whole
// pass a `top_count` of 0.
std::shared_ptr<const Report> BlockReport(Library& library, const Query& query, int block,
                                          std::optional<size_t> top_count = std::nullopt);

// Why a dashboard for the query's `vendor` cannot show this device's blocks; empty if it can.
std::string VendorMismatch(const Query& query, const Device& device);

}  // namespace ridge

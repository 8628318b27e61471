#pragma once

#include <functional>
#include <string>
#include <vector>

#include "server/library.hpp"
#include "server/router.hpp"
#include "tables/table.hpp"

// What the routes for Grafana share. Each answers with an array of flat rows.
namespace ridge {

using RowMaker = std::function<Table(const Query&)>;

// The route takes a report's parameters and `more`. A row has a member for each heading, under its
// grafana::FieldName, which is null where there is no value.
void AddRowsRoute(Router& router, std::string_view name, const std::vector<std::string>& more,
                  const RowMaker& make);

// The report that `query` asks for, with one block. Those that show only the selection as a whole
// pass a `top_count` of 0.
std::shared_ptr<const Report> BlockReport(Library& library, const Query& query, int block,
                                          std::optional<size_t> top_count = std::nullopt);

// Why a dashboard for the query's `vendor` cannot show this device's blocks; empty if it can.
std::string VendorMismatch(const Query& query, const Device& device);

}  // namespace ridge

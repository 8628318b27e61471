#pragma once

#include <string>
#include <string_view>

#include "metrics/layout.hpp"

// What the dashboards and their routes must agree on. docs/grafana.md lists the routes.
namespace ridge::grafana {

inline constexpr std::string_view kRoutePrefix = "/api/grafana/";

// "sum_ns" for "Sum(ns)". Infinity reads a field's name as a path, so it has no punctuation.
std::string FieldName(std::string_view text);

// The field that holds an entry of the memory chart; empty if it has no place there.
std::string ChartFieldName(const Entry& entry);

}  // namespace ridge::grafana

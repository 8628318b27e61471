#pragma once

#include <string>
#include <vector>

#include <nlohmann/json.hpp>

#include "base/error.hpp"
#include "support/run_ridge.hpp"

namespace ridge::test {

using Json = nlohmann::json;

inline Json AnalyzeAsJson(std::vector<std::string> options) {
  options.insert(options.begin(), {"analyze", "--output-format", "json", "--output-name", "-"});
  const Outcome outcome = RunRidge(options);
  if (outcome.status != 0) throw Error("status {}: {}", outcome.status, outcome.err);
  return Json::parse(outcome.out);
}

// The first metric of a workload, kernel or class with that name or id.
inline Json Metric(const Json& subject, const std::string& name) {
  for (const Json& metric : subject.at("metrics")) {
    if (metric["name"] == name || metric["id"] == name) return metric;
  }
  throw Error("there is no metric {}", name);
}

inline double Avg(const Json& subject, const std::string& name) {
  return Metric(subject, name).at("values").at("avg");
}

}  // namespace ridge::test

#include "view/grafana/variables.hpp"

#include "base/format.hpp"
#include "base/text.hpp"
#include "view/grafana/source.hpp"

namespace ridge::grafana {
namespace {

struct Option {
  std::string text;
  std::string value;
};

std::string NameOf(Side side, const std::string& name) {
  if (side == Side::kCurrent) return name;
  return name == "workload" ? "baseline" : "baseline_" + name;
}

std::string LabelOf(Side side, const std::string& label) {
  return side == Side::kCurrent ? label : "Baseline " + (label == "GPUs" ? label : ToLower(label));
}

// Names and patterns are percent-encoded; GPUs and kernels are numbers, which need only commas.
// `role` is the side that the route is to take them for.
std::string Parameter(Side side, Side role, const std::string& name) {
  const bool is_list = name == "gpu" || name == "kernel_id";
  return Format("{}=${{{}:{}}}", NameOf(role, name), NameOf(side, name),
                is_list ? "csv" : "percentencode");
}

std::string Parameters(Side side, Side role, const std::vector<std::string>& names) {
  std::vector<std::string> parameters;
  parameters.reserve(names.size());
  for (const std::string& name : names) parameters.push_back(Parameter(side, role, name));
  return Join(parameters, "&");
}

std::string AllParameters(Side side, Side role) {
  return Parameters(side, role, {"workload", "gpu", "kernel_id", "dispatch_regex"});
}

Json Variable(const std::string& type, const std::string& name, const std::string& label) {
  return Json(R"({"type": ?, "name": ?, "label": ?})", type, name, label);
}

// It is refreshed when the dashboard loads.
Json QueryVariable(const std::string& name, const std::string& label, const std::string& route) {
  return Variable("query", name, label)
      .Add(R"({"datasource": ?, "refresh": 1,
               "query": {"refId": "variable", "queryType": "infinity", "infinityQuery": ?}})",
           DataSourceReference(),
           InfinityQuery(route, {{"text", "__text"}, {"value", "__value"}}, "variable"));
}

Json WithAll(Json variable) {
  return variable.Add(R"({"multi": true, "includeAll": true, "allValue": ?,
                          "current": {"text": ["All"], "value": ["$__all"]}})",
                      kAllValue);
}

Json ChoiceVariable(const std::string& name, const std::string& label,
                    const std::vector<Option>& options, const std::string& first_value) {
  Json variable = Variable("custom", name, label);
  std::vector<std::string> items;
  for (const auto& [text, value] : options) {
    std::string& item = items.emplace_back();
    for (const char c : Format("{} : {}", text, value))
      item += c == ',' ? "\\," : std::string(1, c);
    if (value == first_value) variable.Add(R"({"current": {"text": ?, "value": ?}})", text, value);
  }
  return variable.Add(R"({"query": ?})", Join(items, ","));
}

void AddSide(Side side, std::vector<Json>& variables) {
  const auto parameters = [&](const std::vector<std::string>& names) {
    return Parameters(side, Side::kCurrent, names);
  };
  variables.push_back(
      QueryVariable(NameOf(side, "workload"), LabelOf(side, "Workload"), "workloads"));
  variables.push_back(WithAll(QueryVariable(NameOf(side, "gpu"), LabelOf(side, "GPUs"),
                                            "gpus?" + parameters({"workload"}))));
  variables.push_back(WithAll(QueryVariable(NameOf(side, "kernel_id"), LabelOf(side, "Kernels"),
                                            "kernels?" + parameters({"workload", "gpu"}))));
  variables.push_back(
      Variable("textbox", NameOf(side, "dispatch_regex"), LabelOf(side, "Dispatches")));
  variables.back().Add(
      R"({"query": "", "description": ?})",
      R"(A regular expression for the whole dispatch id: (1[7-9]|[23]\d|4[0-8]) is 17 to 48.)");
}

}  // namespace

std::vector<Json> Variables(const Layout& layout) {
  std::vector<Json> variables;
  AddSide(Side::kCurrent, variables);

  std::vector<Option> normalizations;
  for (const std::string_view name : kNormalizationNames) {
    normalizations.push_back({Format("per {}", Split(name, '_').back()), std::string(name)});
  }
  variables.push_back(
      ChoiceVariable("normalization", "Counts", normalizations, normalizations.front().value));
  std::vector<Option> counts;
  for (const char* count : {"1", "5", "10", "15", "20", "50", "100"})
    counts.push_back({count, count});
  variables.push_back(ChoiceVariable("top", "Top N", counts, "10"));

  AddSide(Side::kBaseline, variables);
  std::vector<Option> blocks;
  for (const BlockLayout& block : layout.blocks) {
    if (std::ranges::count(layout.tables, block.id, &TableLayout::block) == 0) continue;
    blocks.push_back({Format("{}. {}", block.id, block.title), std::to_string(block.id)});
  }
  variables.push_back(ChoiceVariable(std::string(kCompareVariable), "Panels to compare", blocks,
                                     std::to_string(kSpeedOfLightBlock)));
  variables.back().Add(R"({"multi": true, "includeAll": true})");
  return variables;
}

std::string SelectionParameters(Side side) { return AllParameters(side, Side::kCurrent); }

std::string ComparisonParameters() {
  return SelectionParameters(Side::kCurrent) + "&" +
         AllParameters(Side::kBaseline, Side::kBaseline);
}

}  // namespace ridge::grafana

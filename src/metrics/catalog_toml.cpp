// Turns TOML into catalog definitions. This is the only file that sees toml++.
#include <functional>
#include <initializer_list>
#include <tuple>

#include <toml++/toml.h>

#include "base/error.hpp"
#include "base/parallel.hpp"
#include "base/text.hpp"
#include "metrics/catalog_files.hpp"

namespace ridge {
namespace {

using Node = toml::node;

[[noreturn]] void Fail(const toml::source_region& where, std::string_view message) {
  throw Error("{}:{}: {}", where.path ? *where.path : "", where.begin.line, message);
}

const toml::table& AsTable(const Node& node) {
  if (!node.is_table()) Fail(node.source(), "expected a table");
  return *node.as_table();
}

// A table whose keys must all be among `keys`, so that a misspelt one is not ignored.
const toml::table& AsRecord(const Node& node, std::initializer_list<std::string_view> keys) {
  for (const auto& [key, value] : AsTable(node)) {
    if (std::ranges::find(keys, key.str()) == keys.end()) {
      Fail(value.source(), Format("unknown key '{}'; expected one of {}", key.str(),
                                  Join({keys.begin(), keys.end()}, ", ")));
    }
  }
  return AsTable(node);
}

template <typename T>
T AsValue(const Node& node, std::string_view description) {
  const std::optional<T> value = node.value<T>();
  if (!value) Fail(node.source(), Format("expected {}", description));
  return *value;
}

size_t AsChoice(const Node& node, std::span<const std::string_view> choices) {
  const auto found = std::ranges::find(choices, node.value_or(std::string_view()));
  if (found == choices.end()) {
    Fail(node.source(), "expected one of " + Join({choices.begin(), choices.end()}, ", "));
  }
  return static_cast<size_t>(found - choices.begin());
}

Formula ParseAt(const Node& node, Formula (*parse)(std::string_view)) {
  const std::string text = node.is_number() ? Format("{}", node.value_or(0.0))
                                            : AsValue<std::string>(node, "a formula in quotes");
  try {
    return parse(text);
  } catch (const Error& error) {
    Fail(node.source(), error.what());
  }
}

class Reader {
 public:
  Reader(Catalog& catalog, OnRedefinition on_redefinition)
      : catalog_(catalog), replaces_(on_redefinition == OnRedefinition::kReplace) {}

  void ReadFile(const toml::table& file) {
    AsRecord(file, {"metric", "term", "block", "table", "limit", "facts", "arch", "model",
                    "witness", "roof", "rule", "timeline_rule", "indicator", "slots", "word"});
    Optional(file, "metric", catalog_.metrics);
    Optional(file, "term", catalog_.terms);
    AddEach(file, "limit", catalog_.limits, [](const LimitDefinition& limit) {
      return std::tie(limit.side, limit.name, limit.targets);
    });
    AddEach(file, "roof", catalog_.roofs, &RoofDefinition::name);
    AddEach(file, "indicator", catalog_.indicators, &IndicatorDefinition::metric);
    if (const Node* rules = file.get("rule")) {
      for (const Node& rule : AsList(*rules)) AddRule(rule);
    }
    if (const Node* rules = file.get("timeline_rule")) {
      for (const Node& rule : AsList(*rules)) AddTimelineRule(rule);
    }
    Optional(file, "slots", catalog_.slots);
    Optional(file, "word", catalog_.words);
    Optional(file, "facts", catalog_.facts);
    AddEach(file, "model", catalog_.models,
            [](const ModelDefinition& model) { return std::tie(model.name, model.arch); });
    Optional(file, "witness", catalog_.witnesses);
    if (const Node* archs = file.get("arch")) {
      for (const auto& [name, arch] : AsTable(*archs)) AddArch(name.str(), arch);
    }
    if (const Node* blocks = file.get("block")) {
      for (const Node& block : AsList(*blocks)) AddBlock(block);
    }
    if (const Node* tables = file.get("table")) {
      for (const Node& table : AsList(*tables)) AddTable(table);
    }
  }

 private:
  static const toml::array& AsList(const Node& node) {
    if (!node.is_array()) Fail(node.source(), "expected a list");
    return *node.as_array();
  }

  template <typename T>
  void Optional(const toml::table& record, std::string_view key, T& target) {
    if (const Node* node = record.get(key)) Read(*node, target);
  }

  template <typename T>
  void Required(const toml::table& record, std::string_view key, T& target) {
    if (!record.contains(key)) Fail(record.source(), Format("'{}' is missing", key));
    Optional(record, key, target);
  }

  // Replaces the list's default, where Read would add to it.
  template <typename T>
  void OptionalList(const toml::table& record, std::string_view key, std::vector<T>& target) {
    if (record.contains(key)) target.clear();
    Optional(record, key, target);
  }

  // A user's definition takes the place of the one with its `identity`.
  template <typename T, typename Identity>
  void AddEach(const toml::table& file, std::string_view key, std::vector<T>& list,
               Identity identity) {
    std::vector<T> added;
    Optional(file, key, added);
    for (T& each : added) {
      const auto old = std::ranges::find(list, std::invoke(identity, each), identity);
      (replaces_ && old != list.end() ? *old : list.emplace_back()) = std::move(each);
    }
  }

  static void Read(const Node& node, std::string& text) {
    text = AsValue<std::string>(node, "text in quotes");
  }
  static void Read(const Node& node, bool& flag) { flag = AsValue<bool>(node, "true or false"); }
  static void Read(const Node& node, int& number) { number = AsValue<int>(node, "a whole number"); }
  static void Read(const Node& node, double& number) { number = AsValue<double>(node, "a number"); }
  static void Read(const Node& node, Statistic& statistic) {
    statistic = static_cast<Statistic>(AsChoice(node, kStatisticNames));
  }
  static void Read(const Node& node, Side& side) {
    side = static_cast<Side>(AsChoice(node, {{"compute", "memory"}}));
  }

  static void Read(const Node& node, Formula& formula) { formula = ParseAt(node, ParseFormula); }

  template <typename T>
  void Read(const Node& node, std::vector<T>& list) {
    if (node.is_string()) return Read(node, list.emplace_back());
    for (const Node& element : AsList(node)) Read(element, list.emplace_back());
  }

  template <typename T>
  void Read(const Node& node, ByName<T>& named) {
    for (const auto& [name, value] : AsTable(node)) Read(value, named[std::string(name.str())]);
  }

  template <typename T>
  void Read(const Node& node, PerTarget<T>& field) {
    const auto read_one = [&](std::string_view target, const Node& value) {
      const auto [entry, is_new] = field.values.try_emplace(std::string(target));
      const bool may_repeat = replaces_ || !std::is_same_v<T, Formula>;
      if (!is_new && !may_repeat) Fail(value.source(), Format("defined twice for '{}'", target));
      Read(value, entry->second);
    };
    if (const toml::table* by_target = node.as_table()) {
      for (const auto& [target, value] : *by_target) read_one(target.str(), value);
    } else {
      if (replaces_) field.values.clear();
      read_one(kAllTargets, node);
    }
  }

  void Read(const Node& node, MetricDefinition& metric) {
    const toml::table& record =
        AsRecord(node, {"label", "unit", "doc", "formula", "peak", "normalize", "same_pass"});
    Optional(record, "label", metric.label);
    Optional(record, "unit", metric.unit);
    Optional(record, "doc", metric.doc);
    Optional(record, "formula", metric.formula);
    Optional(record, "peak", metric.peak);
    Optional(record, "normalize", metric.normalize);
    Optional(record, "same_pass", metric.same_pass);
  }

  void Read(const Node& node, RowDefinition& row) {
    if (node.is_string()) return Read(node, row.metric);
    const toml::table& record = AsRecord(node, {"metric", "label", "chart", "only", "except"});
    Required(record, "metric", row.metric);
    Optional(record, "label", row.label);
    Optional(record, "chart", row.chart);
    OptionalList(record, "only", row.only);
    OptionalList(record, "except", row.except);
  }

  void Read(const Node& node, LimitDefinition& limit) {
    const toml::table& record =
        AsRecord(node, {"side", "name", "metric", "for", "essential", "broad"});
    Required(record, "side", limit.side);
    Required(record, "name", limit.name);
    Required(record, "metric", limit.metric);
    OptionalList(record, "for", limit.targets);
    Optional(record, "essential", limit.essential);
    Optional(record, "broad", limit.broad);
  }

  void Read(const Node& node, ModelDefinition& model) {
    const toml::table& record =
        AsRecord(node, {"name", "folder", "arch", "chip_ids", "names", "cu_counts", "facts"});
    Required(record, "name", model.name);
    Optional(record, "folder", model.folder);
    Required(record, "arch", model.arch);
    Optional(record, "chip_ids", model.chip_ids);
    Optional(record, "names", model.names);
    Optional(record, "cu_counts", model.cu_counts);
    Optional(record, "facts", model.facts);
  }

  void Read(const Node& node, RoofDefinition& roof) {
    const toml::table& record = AsRecord(node, {"name", "data_type", "amount", "rate"});
    Required(record, "name", roof.name);
    Optional(record, "data_type", roof.data_type);
    Required(record, "amount", roof.amount);
    Required(record, "rate", roof.rate);
  }

  void Read(const Node& node, IndicatorDefinition& indicator) {
    const toml::table& record = AsRecord(node, {"metric", "noun", "if_zero_beside"});
    Required(record, "metric", indicator.metric);
    Required(record, "noun", indicator.noun);
    Optional(record, "if_zero_beside", indicator.if_zero_beside);
  }

  void Read(const Node& node, SlotsDefinition& slots) {
    const toml::table& record = AsRecord(node, {"for", "blocks"});
    Required(record, "for", slots.targets);
    Required(record, "blocks", slots.blocks);
  }

  // A rule with the name of an earlier one changes the keys that it gives.
  template <typename Rule>
  Rule& RuleNamedIn(const toml::table& record, std::vector<Rule>& rules) {
    std::string name;
    Required(record, "name", name);
    const auto known = std::ranges::find(rules, name, &Rule::name);
    return known == rules.end() ? rules.emplace_back(Rule{name}) : *known;
  }

  void AddTimelineRule(const Node& node) {
    const toml::table& record =
        AsRecord(node, {"name", "share", "at_least", "at_least_if_in_main_phase", "problem",
                        "culprit", "evidence", "advice"});
    TimelineRuleDefinition& rule = RuleNamedIn(record, catalog_.timeline_rules);
    if (const Node* share = record.get("share"))
      rule.share = kTimelineShares[AsChoice(*share, kTimelineShares)];
    Optional(record, "at_least", rule.at_least);
    if (const Node* least = record.get("at_least_if_in_main_phase"))
      Read(*least, rule.at_least_if_in_main_phase.emplace());
    Optional(record, "problem", rule.problem);
    Optional(record, "culprit", rule.culprit);
    Optional(record, "evidence", rule.evidence);
    Optional(record, "advice", rule.advice);
  }

  void AddRule(const Node& node) {
    const toml::table& record =
        AsRecord(node, {"name", "under", "unless", "when", "min_launches", "remaining",
                        "last_resort", "evidence", "problem", "advice", "assumption"});
    RuleDefinition& rule = RuleNamedIn(record, catalog_.rules);
    OptionalList(record, "under", rule.under);
    OptionalList(record, "unless", rule.unless);
    if (const Node* conditions = record.get("when")) {
      rule.conditions.clear();
      for (const Node& each : AsList(*conditions)) {
        rule.conditions.push_back(ParseAt(each, ParseCondition));
      }
    }
    Optional(record, "min_launches", rule.min_launches);
    if (const Node* remaining = record.get("remaining")) Read(*remaining, rule.remaining.emplace());
    Optional(record, "last_resort", rule.is_last_resort);
    OptionalList(record, "evidence", rule.evidence);
    Optional(record, "problem", rule.problem);
    Optional(record, "advice", rule.advice);
    Optional(record, "assumption", rule.assumption);
  }

  void AddArch(std::string_view name, const Node& node) {
    const toml::table& record = AsRecord(node, {"vendor", "lineage", "facts", "also"});
    ArchDefinition arch;
    std::vector<std::string> names{std::string(name)};
    Required(record, "vendor", arch.vendor);
    AsChoice(*record.get("vendor"), {{"amd", "nvidia", "vulkan"}});
    Required(record, "lineage", arch.lineage);
    Optional(record, "facts", arch.facts);
    Optional(record, "also", names);
    if (arch.lineage.empty() || arch.lineage.front() != name) {
      Fail(node.source(), "a lineage starts with the architecture's own name");
    }
    for (const std::string& each : names) catalog_.archs[each] = arch;
  }

  void AddBlock(const Node& node) {
    const toml::table& record = AsRecord(node, {"id", "alias", "title"});
    int id = 0;
    Required(record, "id", id);
    BlockDefinition& block = catalog_.blocks[id];
    Optional(record, "alias", block.alias);
    Required(record, "title", block.title);
  }

  void AddTable(const Node& node) {
    const toml::table& record =
        AsRecord(node, {"id", "title", "for", "statistics", "rows", "per", "style"});
    TableDefinition table;
    std::string id;
    Required(record, "id", id);
    const std::vector<std::string_view> parts = Split(id, '.');
    if (parts.size() != 2 || !ParseInteger(parts[0]) || !ParseInteger(parts[1])) {
      Fail(node.source(), "a table's id is its block and its number, such as \"17.2\"");
    }
    table.block = static_cast<int>(*ParseInteger(parts[0]));
    table.number = static_cast<int>(*ParseInteger(parts[1]));
    Required(record, "title", table.title);
    OptionalList(record, "for", table.targets);
    OptionalList(record, "statistics", table.statistics);
    Required(record, "rows", table.rows);
    if (const Node* per = record.get("per")) {
      table.per = Dimension(AsChoice(
          *per, {{kDimensions[0].keyword, kDimensions[1].keyword, kDimensions[2].keyword}}));
    }
    if (const Node* style = record.get("style")) {
      table.is_memory_chart = AsChoice(*style, {{"table", "memory_chart"}}) == 1;
    }

    const auto is_redefined = [&](const TableDefinition& other) {
      const bool covers_all = replaces_ && !record.contains("for");
      return other.block == table.block && other.number == table.number &&
             (covers_all || other.targets == table.targets);
    };
    if (std::erase_if(catalog_.tables, is_redefined) > 0 && !replaces_) {
      Fail(node.source(), Format("table {} is defined twice", id));
    }
    catalog_.tables.push_back(std::move(table));
  }

  Catalog& catalog_;
  bool replaces_;
};

}  // namespace

void AddToCatalog(Catalog& catalog, std::span<const CatalogFile> files,
                  OnRedefinition on_redefinition) {
  std::vector<toml::table> parsed(files.size());
  ParallelFor(files.size(), [&](size_t i) {
    try {
      parsed[i] = toml::parse(files[i].text, files[i].name);
    } catch (const toml::parse_error& error) {
      Fail(error.source(), error.description());
    }
  });
  Reader reader(catalog, on_redefinition);
  for (const toml::table& file : parsed) reader.ReadFile(file);
}

}  // namespace ridge

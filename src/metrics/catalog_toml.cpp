// Turns TOML into catalog definitions. This is the only file that sees toml++.
#include <array>
#include <functional>
#include <tuple>

#include <toml++/toml.h>

#include "base/error.hpp"
#include "base/parallel.hpp"
#include "base/text.hpp"
#include "metrics/catalog_files.hpp"
#include "select/expression.hpp"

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

const toml::array& AsList(const Node& node) {
  if (!node.is_array()) Fail(node.source(), "expected a list");
  return *node.as_array();
}

// A key of a table, and where its value goes: a variable, or a function that takes the node.
template <typename Target>
struct Key {
  std::string_view name;
  Target target;
  bool is_required = false;
};

template <typename Target>
Key<Target> Optional(std::string_view name, Target&& target) {
  return {name, std::forward<Target>(target)};
}

template <typename Target>
Key<Target> Required(std::string_view name, Target&& target) {
  return {name, std::forward<Target>(target), true};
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

void CheckExpressions(const Node& node, const std::vector<std::string>& patterns) {
  for (const std::string& pattern : patterns) {
    const Expression expression(pattern, Expression::Extent::kPart);
    if (!expression.Fault().empty())
      Fail(node.source(), Format("'{}': {}", pattern, expression.Fault()));
  }
}

class Reader {
 public:
  Reader(Catalog& catalog, OnRedefinition on_redefinition)
      : catalog_(catalog), replaces_(on_redefinition == OnRedefinition::kReplace) {}

  void ReadFile(const toml::table& file) {
    const auto limit_of = [](const LimitDefinition& limit) {
      return std::tie(limit.side, limit.name, limit.targets);
    };
    const auto chip_of = [](const ModelDefinition& model) {
      return std::tie(model.name, model.arch);
    };
    const auto add_archs = [&](const Node& archs) {
      for (const auto& [name, arch] : AsTable(archs)) AddArch(name.str(), arch);
    };
    ReadRecord(file, Optional("metric", catalog_.metrics), Optional("term", catalog_.terms),
               Optional("block", ForEach(&Reader::AddBlock)),
               Optional("table", ForEach(&Reader::AddTable)),
               Optional("limit", AddingTo(catalog_.limits, limit_of)),
               Optional("facts", catalog_.facts), Optional("arch", add_archs),
               Optional("model", AddingTo(catalog_.models, chip_of)),
               Optional("witness", catalog_.witnesses),
               Optional("roof", AddingTo(catalog_.roofs, &RoofDefinition::name)),
               Optional("rule", ForEach(&Reader::AddRule)),
               Optional("timeline_rule", ForEach(&Reader::AddTimelineRule)),
               Optional("indicator", AddingTo(catalog_.indicators, &IndicatorDefinition::metric)),
               Optional("slots", ForEach(&Reader::AddSlots)), Optional("word", catalog_.words),
               Optional("timer_pass", ForEach(&Reader::AddTimerPass)),
               Optional("focus", ForEach(&Reader::AddFocus)),
               Optional("family", ForEach(&Reader::AddFamily)));
  }

 private:
  using NodeReader = std::function<void(const Node&)>;

  // The table may have no other keys, so that a misspelt one is not ignored.
  void ReadRecord(const Node& node, const auto&... keys) {
    const toml::table& record = AsTable(node);
    const std::array names{keys.name...};
    for (const auto& [name, value] : record) {
      if (std::ranges::count(names, name.str()) > 0) continue;
      Fail(value.source(), Format("unknown key '{}'; expected one of {}", name.str(),
                                  Join({names.begin(), names.end()}, ", ")));
    }
    const auto read = [&](const auto& key) {
      if (const Node* value = record.get(key.name)) return Read(*value, key.target);
      if (key.is_required) Fail(record.source(), Format("'{}' is missing", key.name));
    };
    (read(keys), ...);
  }

  NodeReader ForEach(void (Reader::*add)(const Node&)) {
    return [this, add](const Node& list) {
      for (const Node& element : AsList(list)) (this->*add)(element);
    };
  }

  // A user's definition takes the place of the one with its `identity`.
  template <typename T, typename Identity>
  NodeReader AddingTo(std::vector<T>& list, Identity identity) {
    return [this, &list, identity](const Node& node) {
      std::vector<T> added;
      Read(node, added);
      for (T& each : added) {
        const auto old = std::ranges::find(list, std::invoke(identity, each), identity);
        (replaces_ && old != list.end() ? *old : list.emplace_back()) = std::move(each);
      }
    };
  }

  static void Read(const Node& node, const NodeReader& read) { read(node); }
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
  void Read(const Node& node, std::optional<T>& value) {
    Read(node, value.emplace());
  }

  template <typename T>
  void Read(const Node& node, std::vector<T>& list) {
    list.clear();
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
    ReadRecord(node, Optional("label", metric.label), Optional("unit", metric.unit),
               Optional("doc", metric.doc), Optional("formula", metric.formula),
               Optional("peak", metric.peak), Optional("normalize", metric.normalize),
               Optional("same_pass", metric.same_pass));
  }

  void Read(const Node& node, RowDefinition& row) {
    if (node.is_string()) return Read(node, row.metric);
    ReadRecord(node, Required("metric", row.metric), Optional("label", row.label),
               Optional("chart", row.chart), Optional("only", row.only),
               Optional("except", row.except));
  }

  void Read(const Node& node, LimitDefinition& limit) {
    ReadRecord(node, Required("side", limit.side), Required("name", limit.name),
               Required("metric", limit.metric), Optional("for", limit.targets),
               Optional("essential", limit.essential), Optional("broad", limit.broad));
  }

  void Read(const Node& node, ModelDefinition& model) {
    ReadRecord(node, Required("name", model.name), Optional("folder", model.folder),
               Required("arch", model.arch), Optional("chip_ids", model.chip_ids),
               Optional("names", model.names), Optional("cu_counts", model.cu_counts),
               Optional("facts", model.facts));
  }

  void Read(const Node& node, RoofDefinition& roof) {
    ReadRecord(node, Required("name", roof.name), Optional("data_type", roof.data_type),
               Required("amount", roof.amount), Required("rate", roof.rate));
  }

  void Read(const Node& node, IndicatorDefinition& indicator) {
    ReadRecord(node, Required("metric", indicator.metric), Required("noun", indicator.noun),
               Optional("if_zero_beside", indicator.if_zero_beside));
  }

  void AddSlots(const Node& node) {
    SlotsDefinition& slots = catalog_.slots.emplace_back();
    ReadRecord(node, Required("for", slots.targets), Required("blocks", slots.blocks));
  }

  void AddTimerPass(const Node& node) {
    TimerPassDefinition& pass = catalog_.timer_passes.emplace_back();
    ReadRecord(node, Required("for", pass.targets), Required("counters", pass.counters));
    if (std::ranges::any_of(pass.counters, std::ranges::empty))
      Fail(node.source(), "a counter of the timer needs a name");
  }

  // Those of a later file come first.
  void AddFamily(const Node& node) {
    FamilyDefinition family;
    ReadRecord(node, Required("name", family.name), Optional("functions", family.functions),
               Optional("names", family.names));
    // The tests check the built-in ones, which spares every command from compiling them.
    if (replaces_) {
      CheckExpressions(node, family.functions);
      CheckExpressions(node, family.names);
    }
    catalog_.families.insert(catalog_.families.begin() + families_read_++, std::move(family));
  }

  void AddFocus(const Node& node) {
    FocusDefinition& focus = catalog_.focus.emplace_back();
    ReadRecord(node, Required("for", focus.targets), Required("metrics", focus.metrics));
  }

  // A rule with the name of an earlier one changes the keys that it gives.
  template <typename Rule>
  static Rule& RuleNamedIn(const Node& node, std::vector<Rule>& rules) {
    const auto known =
        std::ranges::find(rules, AsTable(node)["name"].value_or(std::string()), &Rule::name);
    return known == rules.end() ? rules.emplace_back() : *known;
  }

  void AddTimelineRule(const Node& node) {
    TimelineRuleDefinition& rule = RuleNamedIn(node, catalog_.timeline_rules);
    const auto share = [&](const Node& name) {
      rule.share = kTimelineShares[AsChoice(name, kTimelineShares)];
    };
    ReadRecord(node, Required("name", rule.name), Optional("share", share),
               Optional("at_least", rule.at_least),
               Optional("at_least_if_in_main_phase", rule.at_least_if_in_main_phase),
               Optional("problem", rule.problem), Optional("culprit", rule.culprit),
               Optional("evidence", rule.evidence), Optional("advice", rule.advice));
  }

  void AddRule(const Node& node) {
    RuleDefinition& rule = RuleNamedIn(node, catalog_.rules);
    const auto when = [&](const Node& conditions) {
      rule.conditions.clear();
      for (const Node& each : AsList(conditions))
        rule.conditions.push_back(ParseAt(each, ParseCondition));
    };
    ReadRecord(node, Required("name", rule.name), Optional("under", rule.under),
               Optional("unless", rule.unless), Optional("when", when),
               Optional("min_launches", rule.min_launches), Optional("remaining", rule.remaining),
               Optional("last_resort", rule.is_last_resort), Optional("evidence", rule.evidence),
               Optional("problem", rule.problem), Optional("advice", rule.advice),
               Optional("assumption", rule.assumption));
  }

  void AddArch(std::string_view name, const Node& node) {
    ArchDefinition arch;
    std::vector<std::string> others;
    ReadRecord(node, Required("vendor", arch.vendor), Required("lineage", arch.lineage),
               Optional("facts", arch.facts), Optional("also", others));
    AsChoice(*AsTable(node).get("vendor"), {{"amd", "nvidia", "vulkan"}});
    if (arch.lineage.empty() || arch.lineage.front() != name) {
      Fail(node.source(), "a lineage starts with the architecture's own name");
    }
    others.emplace_back(name);
    for (const std::string& each : others) catalog_.archs[each] = arch;
  }

  void AddBlock(const Node& node) {
    int id = AsTable(node)["id"].value_or(0);
    BlockDefinition& block = catalog_.blocks[id];
    ReadRecord(node, Required("id", id), Optional("alias", block.alias),
               Required("title", block.title));
  }

  void AddTable(const Node& node) {
    TableDefinition table;
    const auto id = [&](const Node& text) {
      const auto whole = AsValue<std::string>(text, "text in quotes");
      const std::vector<std::string_view> parts = Split(whole, '.');
      if (parts.size() != 2 || !ParseInteger(parts[0]) || !ParseInteger(parts[1])) {
        Fail(node.source(), "a table's id is its block and its number, such as \"17.2\"");
      }
      table.block = static_cast<int>(*ParseInteger(parts[0]));
      table.number = static_cast<int>(*ParseInteger(parts[1]));
    };
    const auto per = [&](const Node& word) {
      table.per = Dimension(AsChoice(
          word, {{kDimensions[0].keyword, kDimensions[1].keyword, kDimensions[2].keyword}}));
    };
    const auto style = [&](const Node& word) {
      table.is_memory_chart = AsChoice(word, {{"table", "memory_chart"}}) == 1;
    };
    ReadRecord(node, Required("id", id), Required("title", table.title),
               Optional("for", table.targets), Optional("statistics", table.statistics),
               Required("rows", table.rows), Optional("per", per), Optional("style", style));

    const auto is_redefined = [&](const TableDefinition& other) {
      const bool covers_all = replaces_ && !AsTable(node).contains("for");
      return other.block == table.block && other.number == table.number &&
             (covers_all || other.targets == table.targets);
    };
    if (std::erase_if(catalog_.tables, is_redefined) > 0 && !replaces_) {
      Fail(node.source(), Format("table {}.{} is defined twice", table.block, table.number));
    }
    catalog_.tables.push_back(std::move(table));
  }

  Catalog& catalog_;
  bool replaces_;
  std::ptrdiff_t families_read_ = 0;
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

#include "collect/plan/counter_choice.hpp"

#include <algorithm>
#include <set>

#include "base/error.hpp"
#include "base/file.hpp"
#include "base/text.hpp"
#include "collect/plan/amd_planner.hpp"
#include "metrics/counter_needs.hpp"
#include "record/amd_counter.hpp"

namespace ridge::collect {
namespace {

std::vector<CounterGroup> GroupsOf(const std::vector<CounterNeed>& needs) {
  std::vector<CounterGroup> groups;
  std::set<std::string> seen;
  for (const CounterNeed& need : needs) {
    if (need.same_pass && !need.counters.empty())
      groups.push_back({need.counters, need.for_summary});
    for (const std::string& counter : need.counters) {
      if (seen.insert(counter).second && !need.same_pass) {
        groups.push_back({{counter}, need.for_summary});
      }
    }
  }
  return groups;
}

}  // namespace

std::vector<CounterGroup> GroupsForBlocks(const Catalog& catalog, const Device& kind,
                                          const std::vector<std::string>& blocks) {
  return GroupsOf(CounterNeeds(catalog, kind, blocks));
}

std::vector<CounterGroup> GroupsForFocus(const Catalog& catalog, const Device& kind) {
  std::vector<CounterGroup> groups = GroupsOf(FocusNeeds(catalog, kind));
  for (CounterGroup& group : groups) group.for_focus = true;
  return groups;
}

std::vector<record::TimerPass> TimerPassesFor(const Catalog& catalog, const Device& kind) {
  std::vector<record::TimerPass> passes;
  for (const TimerPassDefinition& definition : catalog.timer_passes) {
    if (!Specificity(definition.targets, catalog.LineageOf(kind))) continue;
    record::TimerPass& pass = passes.emplace_back();
    for (const std::vector<std::string>& names : definition.counters)
      pass.counters.push_back({names.front(), {names.begin() + 1, names.end()}});
  }
  return passes;
}

std::vector<CounterGroup> GroupsFromFile(const std::filesystem::path& path, GpuApi api) {
  constexpr std::string_view kByteOrderMark = "\xef\xbb\xbf";
  std::string text = ReadSmallFile(path, size_t{1} << 20);
  if (text.starts_with(kByteOrderMark)) text.erase(0, kByteOrderMark.size());
  std::ranges::replace_if(
      text, [](char c) { return std::string_view(",;\t\r\"").find(c) != std::string_view::npos; },
      ' ');
  std::vector<CounterGroup> groups;
  for (const std::string_view line : Split(text, '\n')) {
    CounterGroup group;
    for (const std::string_view word : Split(line.substr(0, line.find('#')), ' ')) {
      // rocprof's input files start each pass with "pmc:".
      if (word.empty() || word == "pmc:") continue;
      group.counters.push_back(api == GpuApi::kRocm ? AmdSpelling(word) : ToLower(word));
    }
    if (!group.counters.empty()) groups.push_back(std::move(group));
  }
  if (groups.empty()) throw Error("{} names no counter", path.string());
  return groups;
}

void DropPlanned(const record::Plan& plan, std::vector<CounterGroup>& groups) {
  std::set<std::string> planned;
  for (const record::Pass& pass : plan.passes) {
    for (const std::string& counter : pass.counters) {
      planned.insert({counter, record::WithoutInstance(counter)});
    }
  }
  std::erase_if(groups, [&](const CounterGroup& group) {
    return std::ranges::all_of(group.counters,
                               [&](const std::string& name) { return planned.contains(name); });
  });
}

}  // namespace ridge::collect

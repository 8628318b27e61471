#include "collect/plan/planner.hpp"

#include <algorithm>
#include <map>
#include <set>

#include "base/error.hpp"

namespace ridge::collect {
namespace {

Counters Union(Counters counters, const Counters& more) {
  for (const std::string& counter : more) {
    if (std::ranges::count(counters, counter) == 0) counters.push_back(counter);
  }
  return counters;
}

// "smsp__warps" of "smsp__warps_issue_stalled_wait.sum". Such counters compete for the same slots.
std::string Stem(const std::string& counter) {
  return counter.substr(0, counter.find_first_of("_.", counter.find("__") + 2));
}

// Each question to the vendor's library takes milliseconds, so a pass that has refused this many
// counters of one stem is offered no more of them.
constexpr int kMostRefusals = 2;

class Packer {
 public:
  explicit Packer(const PassRules& rules) : rules_(rules), passes_{rules.companions.front()} {}

  void Add(const CounterGroup& group) {
    first_open_ = group.for_focus ? 0 : focus_passes_;
    const Counters distinct = Union({}, group.counters);
    if (distinct.size() < 2 || !Place(distinct, rules_.companions)) {
      for (const std::string& counter : distinct) AddAlone(counter);
    }
    if (group.for_focus) focus_passes_ = passes_.size();
    if (group.for_summary) summary_passes_ = passes_.size();
  }

  Planned Finish() && {
    Planned planned{record::Plan{.summary_passes = static_cast<uint32_t>(summary_passes_),
                                 .focus_passes = static_cast<uint32_t>(focus_passes_)},
                    std::move(unknown_)};
    for (Counters& counters : passes_) planned.plan.passes.push_back({std::move(counters)});
    planned.plan.passes.insert(planned.plan.passes.end(), long_passes_.begin(), long_passes_.end());
    return planned;
  }

 private:
  void AddAlone(const std::string& counter) {
    if (!handled_.insert(counter).second) return;
    if (Place({counter}, rules_.companions) || Place({counter}, rules_.lesser_companions)) return;
    const size_t runs = rules_.count_runs({counter});
    if (runs == 0) {
      unknown_.push_back(counter);
    } else if (runs > 1) {
      long_passes_.push_back({{counter}, static_cast<uint32_t>(runs - 1)});
    } else {
      passes_.push_back({counter});
    }
  }

  // A new pass starts with one of `choices`.
  bool Place(const Counters& counters, const std::vector<Counters>& choices) {
    const auto holds_all = [&](const Counters& pass) { return Union(pass, counters) == pass; };
    if (std::ranges::any_of(passes_, holds_all)) return true;
    const auto has_room = [&](const Counters& pass) {
      return rules_.count_runs(Union(pass, counters)) == 1;
    };
    const auto companions = std::ranges::find_if(choices, has_room);
    if (companions == choices.end()) return false;

    size_t pass = companions->front() == rules_.sole_companion ? 0 : first_open_;
    for (; pass < passes_.size(); ++pass) {
      if (passes_[pass].front() != companions->front()) continue;
      int& refusals = refusals_[{pass, Stem(counters.back())}];
      if (refusals == kMostRefusals) continue;
      if (has_room(passes_[pass])) break;
      if (counters.size() == 1) ++refusals;
    }
    if (pass == passes_.size()) passes_.push_back(*companions);
    passes_[pass] = Union(passes_[pass], counters);
    handled_.insert(counters.begin(), counters.end());
    return true;
  }

  const PassRules& rules_;
  std::vector<Counters> passes_;
  std::vector<record::Pass> long_passes_;
  std::set<std::string> handled_;
  std::map<std::pair<size_t, std::string>, int> refusals_;
  Counters unknown_;
  size_t summary_passes_ = 0;
  size_t focus_passes_ = 0;
  size_t first_open_ = 0;  // For the group at hand.
};

}  // namespace

void CheckCounterCount(const std::vector<CounterGroup>& groups) {
  constexpr size_t kMostCounters = 2000;
  size_t counters = 0;
  for (const CounterGroup& group : groups) counters += group.counters.size();
  if (counters > kMostCounters) {
    throw Error("{} counters are more than the limit of {}", counters, kMostCounters);
  }
}

void CheckPassCount(const record::Plan& plan) {
  if (plan.passes.size() > record::kMostPasses) {
    throw Error(
        "these counters take {} passes, more than the limit of {}; add the rest with --append",
        plan.passes.size(), record::kMostPasses);
  }
}

Planned PlanPasses(const std::vector<CounterGroup>& groups, const PassRules& rules) {
  CheckCounterCount(groups);
  Packer packer(rules);
  for (const CounterGroup& group : groups) packer.Add(group);
  Planned planned = std::move(packer).Finish();
  CheckPassCount(planned.plan);
  return planned;
}

}  // namespace ridge::collect

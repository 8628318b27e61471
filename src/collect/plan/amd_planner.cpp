#include "collect/plan/amd_planner.hpp"

#include <algorithm>
#include <map>
#include <set>

#include "base/error.hpp"
#include "import/amd/counter_names.hpp"
#include "record/amd_counter.hpp"
#include "select/counter_instance.hpp"
#include "store/native/record_conversion.hpp"

namespace ridge::collect {
namespace {

using record::AmdCounter;
using Slots = std::map<std::string, int, std::less<>>;  // By hardware block.

// Not a block: a pass accumulates one level at most.
constexpr const char* kAccumulators = "accumulators";

Slots SlotsOf(const Catalog& catalog, const std::string& arch) {
  const Lineage lineage = catalog.LineageOf(Device::Through(GpuApi::kRocm, arch));
  Slots slots;
  for (const SlotsDefinition& each : catalog.slots) {
    if (!Specificity(each.targets, lineage)) continue;
    for (const auto& [block, count] : each.blocks) slots[block] = count;
  }
  if (slots.empty()) {
    throw Error("the counter slots of {} are not known; --no-counters still gives times", arch);
  }
  slots.try_emplace(kAccumulators, 1);
  return slots;
}

using Events = std::set<AmdCounter>;

Events EventsOf(const Counters& counters) {
  Events events;
  for (const std::string& counter : counters) events.insert(AmdCounter::Parse(counter));
  return events;
}

Slots SlotsFor(const Events& events) {
  Slots taken;
  for (const AmdCounter& event : events) {
    taken[event.Block()] += event.accumulates ? 2 : 1;
    if (event.accumulates) ++taken[kAccumulators];
  }
  return taken;
}

class Packer {
 public:
  Packer(Slots slots, const Events& all) : slots_(std::move(slots)), unplaced_(all) {
    for (const auto& [block, taken] : SlotsFor(all)) {
      const size_t needed = (taken + slots_.at(block) - 1) / slots_.at(block);
      passes_.resize(std::max(passes_.size(), needed));
    }
  }

  // Into the pass that lacks the fewest of them, if that leaves room for all other events.
  bool PlaceTogether(const Counters& counters) {
    const Events events = EventsOf(counters);
    Pass* best = nullptr;
    size_t fewest = events.size() + 1;
    for (Pass& pass : passes_) {
      Events joint = pass.events;
      joint.insert(events.begin(), events.end());
      const size_t added = joint.size() - pass.events.size();
      if (added >= fewest || !Fits(joint) || !LeavesRoom(pass, events)) continue;
      best = &pass;
      fewest = added;
    }
    if (!best) return false;
    for (const std::string& counter : counters) Put(counter, *best);
    return true;
  }

  void Place(const std::string& counter) {
    if (!placed_.contains(counter) && !PlaceTogether({counter}))
      Put(counter, passes_.emplace_back());
  }

  [[nodiscard]] uint32_t UsedPasses() const {
    return std::ranges::count_if(passes_, [](const Pass& pass) { return !pass.events.empty(); });
  }

  std::vector<record::Pass> Finish() && {
    std::vector<record::Pass> passes;
    for (Pass& pass : passes_) {
      if (pass.counters.empty()) continue;
      const std::string cycles(record::kAmdCycleCounter);
      pass.events.insert({cycles});
      if (Fits(pass.events)) Put(cycles, pass);
      passes.push_back({std::move(pass.counters)});
    }
    return passes;
  }

 private:
  struct Pass {
    Events events;
    Counters counters;
  };

  [[nodiscard]] bool Fits(const Events& events) const {
    // The SDK files a level's records and those of its accumulated twin under one id.
    const auto has_twin = [&](const AmdCounter& event) {
      return event.accumulates && events.contains({event.event, false});
    };
    return std::ranges::none_of(events, has_twin) &&
           std::ranges::all_of(SlotsFor(events),
                               [&](const auto& use) { return use.second <= slots_.at(use.first); });
  }

  // An event that is read in a second pass takes a slot that another may need.
  [[nodiscard]] bool LeavesRoom(const Pass& target, const Events& events) const {
    Events repeated;
    for (const AmdCounter& event : events) {
      if (!unplaced_.contains(event) && !target.events.contains(event)) repeated.insert(event);
    }
    return std::ranges::all_of(SlotsFor(repeated), [&](const auto& use) {
      int taken = use.second + SlotsFor(unplaced_)[use.first];
      for (const Pass& pass : passes_) taken += SlotsFor(pass.events)[use.first];
      return taken <= slots_.at(use.first) * std::ssize(passes_);
    });
  }

  void Put(const std::string& counter, Pass& pass) {
    if (std::ranges::count(pass.counters, counter) == 0) pass.counters.push_back(counter);
    pass.events.insert(AmdCounter::Parse(counter));
    unplaced_.erase(AmdCounter::Parse(counter));
    placed_.insert(counter);
  }

  const Slots slots_;
  Events unplaced_;
  std::set<std::string> placed_;
  std::vector<Pass> passes_;
};

// Larger pieces first: groups, then the counters that take two slots, then the others.
void PlaceAll(const std::vector<CounterGroup>& groups, bool for_summary, Packer& packer) {
  Counters counters;
  for (const CounterGroup& group : groups) {
    if (group.for_summary != for_summary) continue;
    if (group.counters.size() > 1 && packer.PlaceTogether(group.counters)) continue;
    counters.insert(counters.end(), group.counters.begin(), group.counters.end());
  }
  std::stable_partition(counters.begin(), counters.end(),
                        [](const auto& name) { return AmdCounter::Parse(name).accumulates; });
  for (const std::string& counter : counters) packer.Place(counter);
}

int64_t InstanceCount(const Device& device, Dimension dimension) {
  const auto fact = [&](const char* name) {
    return static_cast<int64_t>(device.Fact(name).value_or(0));
  };
  if (dimension == Dimension::kChannel) return fact("total_l2_chan");
  return fact("se_per_gpu") * (dimension == Dimension::kEngine ? 1 : fact("cu_slots_per_se"));
}

}  // namespace

Planned PlanAmdPasses(const Catalog& catalog, const std::string& arch,
                      const std::vector<CounterGroup>& groups) {
  const Slots slots = SlotsOf(catalog, arch);
  CheckCounterCount(groups);
  Planned planned;
  std::vector<CounterGroup> known = groups;
  Events events;
  for (CounterGroup& group : known) {
    std::erase_if(group.counters, [&](const std::string& counter) {
      if (slots.contains(AmdCounter::Parse(counter).Block())) return false;
      if (std::ranges::count(planned.unknown, counter) == 0) planned.unknown.push_back(counter);
      return true;
    });
    events.merge(EventsOf(group.counters));
  }
  Packer packer(slots, events);
  PlaceAll(known, true, packer);
  planned.plan.summary_passes = packer.UsedPasses();
  PlaceAll(known, false, packer);
  planned.plan.passes = std::move(packer).Finish();
  CheckPassCount(planned.plan);
  return planned;
}

void ListInstances(const record::Device& device, record::Plan& plan) {
  if (device.properties.empty()) return;
  const Device facts = native::FromRecord(device);
  for (record::Pass& pass : plan.passes) {
    Counters listed;
    for (const std::string& name : pass.counters) {
      const std::optional<CounterInstance> all = ParseInstance(name);
      const int64_t count = all && !all->index ? InstanceCount(facts, all->dimension) : 0;
      if (count == 0) listed.push_back(name);
      for (int64_t i = 0; i < count; ++i) {
        listed.push_back(InstanceName({all->counter, all->dimension, i}));
      }
    }
    pass.counters = std::move(listed);
  }
}

std::string AmdSpelling(std::string_view name) {
  const std::string spelling = CanonicalCounterName(name);
  return spelling.empty() ? std::string(name) : spelling;
}

}  // namespace ridge::collect

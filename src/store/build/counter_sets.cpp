#include "store/build/counter_sets.hpp"

#include <algorithm>
#include <bit>
#include <map>
#include <unordered_set>

#include "base/error.hpp"
#include "store/build/limits.hpp"

namespace ridge {
namespace {

constexpr size_t kWordBits = 64;

// A pass cannot hold a dispatch twice: if it has this id already, the launch is from another run.
void MoveNewLaunches(LaunchGroup& from, LaunchGroup& to, std::span<const Dispatch> launches) {
  std::unordered_set<int64_t> ids;
  for (const DispatchIndex index : to.launches) ids.insert(launches[index].id);
  std::erase_if(from.launches, [&](DispatchIndex index) {
    if (ids.contains(launches[index].id)) return false;
    to.launches.push_back(index);
    return true;
  });
}

}  // namespace

bool CounterSet::Insert(CounterIndex counter) {
  if (bits_.size() <= counter / kWordBits) bits_.resize(counter / kWordBits + 1);
  uint64_t& word = bits_[counter / kWordBits];
  const uint64_t bit = uint64_t{1} << (counter % kWordBits);
  const bool is_new = (word & bit) == 0;
  word |= bit;
  return is_new;
}

size_t CounterSet::Size() const {
  size_t size = 0;
  for (const uint64_t word : bits_) size += std::popcount(word);
  return size;
}

bool CounterSet::IsSubsetOf(const CounterSet& other) const {
  return bits_.size() <= other.bits_.size() &&
         std::equal(bits_.begin(), bits_.end(), other.bits_.begin(),
                    [](uint64_t ours, uint64_t theirs) { return (ours & ~theirs) == 0; });
}

std::vector<LaunchGroup> GroupByCounterSet(std::span<const CounterSet> sets,
                                           std::span<const Dispatch> launches,
                                           std::string_view file) {
  std::vector<LaunchGroup> groups;
  std::map<CounterSet, size_t> group_of;
  for (DispatchIndex i = 0; i < sets.size(); ++i) {
    const auto [entry, is_new] = group_of.try_emplace(sets[i], groups.size());
    if (is_new) groups.push_back({sets[i]});
    if (groups.size() > limits::kCounterSets) {
      throw Error("{} has more than the limit of {} different sets of counters", file,
                  limits::kCounterSets);
    }
    groups[entry->second].launches.push_back(i);
  }
  for (LaunchGroup& part : groups) {
    for (LaunchGroup& whole : groups) {
      if (&part == &whole || part.launches.empty() || whole.launches.empty()) continue;
      if (part.counters != CounterSet() && part.counters.IsSubsetOf(whole.counters))
        MoveNewLaunches(part, whole, launches);
    }
  }
  std::erase_if(groups, [](const LaunchGroup& group) { return group.launches.empty(); });
  return groups;
}

}  // namespace ridge

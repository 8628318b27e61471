#include "store/build/run_builder.hpp"

#include <algorithm>
#include <cmath>
#include <numeric>

#include "base/error.hpp"
#include "base/text.hpp"
#include "store/build/limits.hpp"
#include "store/workload/launch_classes.hpp"
#include "store/workload/rearrange.hpp"

namespace ridge {
namespace {

bool RepeatIds(const std::vector<LaunchGroup>& groups, const std::vector<Dispatch>& launches) {
  std::unordered_map<int64_t, const LaunchGroup*> group_of;
  for (const LaunchGroup& group : groups) {
    for (const DispatchIndex index : group.launches) {
      if (group_of.emplace(launches[index].id, &group).first->second != &group) return true;
    }
  }
  return false;
}

// GPUs of different kinds have different counters without any rotation.
bool ShareAGpu(std::span<const LaunchGroup> groups, const std::vector<Dispatch>& launches) {
  std::map<int32_t, const LaunchGroup*> group_of;
  for (const LaunchGroup& group : groups) {
    if (group.counters.Size() == 0) continue;
    for (const DispatchIndex index : group.launches) {
      if (group_of.emplace(launches[index].gpu_id, &group).first->second != &group) return true;
    }
  }
  return false;
}

// Where rounding has made most launches end as they start, the rest only straddle one of its steps,
// and their times become unknown too. `rounded` is how many did.
void ForgetTimesIfRounded(size_t rounded, Workload& workload) {
  if (2 * rounded <= workload.dispatches.size()) return;
  Damage damage;
  for (Dispatch& dispatch : workload.dispatches) {
    if (dispatch.duration_ns > 0) damage.Add(Flaw::kRoundedTimes);
    CopyTimes({}, dispatch);
  }
  damage.Report(workload.name, workload.notes);
}

}  // namespace

RunBuilder::RunBuilder(std::string name, CounterFilter wanted, CounterNamer namer,
                       EventTarget events)
    : wanted_(std::move(wanted)),
      namer_(std::move(namer)),
      target_(events),
      all_{.name = std::move(name)} {}

// Launches mostly come in order, and then need neither a search nor a node of their own.
DispatchIndex RunBuilder::Find(const LaunchKey& key, DispatchIndex if_new) {
  if (in_order_.empty() || in_order_.back().first < key)
    return in_order_.emplace_back(key, if_new).second;
  const auto known =
      std::ranges::lower_bound(in_order_, key, {}, &std::pair<LaunchKey, DispatchIndex>::first);
  return known->first == key ? known->second : out_of_order_.try_emplace(key, if_new).first->second;
}

DispatchIndex RunBuilder::Add(const Launch& launch) {
  const Dispatch dispatch = launch.ToDispatch(interner_);
  const auto next = static_cast<DispatchIndex>(all_.dispatches.size());
  const DispatchIndex index = Find({launch.process_id, launch.id, launch.start_ns, dispatch.kernel,
                                    dispatch.shape, launch.gpu_id},
                                   next);
  if (index == next) {
    all_.dispatches.emplace_back(dispatch).launch = IdOf(launch);
    origins_.push_back({launch.process_id, launch.thread_id, launch.correlation_id});
    sets_.emplace_back();
    rounded_launches_ += launch.has_rounded_times;
  }
  return index;
}

ProcessEvents* RunBuilder::EventsOf(int64_t process_id) {
  if (!TakesEvents()) return nullptr;
  if (const auto known = events_.find(process_id); known != events_.end()) return &known->second;
  const timeline::Process process{process_id != 0 ? static_cast<int32_t>(process_id) : target_.pid,
                                  target_.rank.value_or(0)};
  const auto guest = static_cast<uint32_t>(target_.first_guest.value_or(0) +
                                           (process_id == 0 ? 0 : events_.size()));
  return &events_.try_emplace(process_id, *target_.builder, process, guest).first->second;
}

// The tool's own id is the same in every form of a recording.
uint64_t RunBuilder::IdOf(const Launch& launch) {
  if (!target_.first_guest) return 0;
  const ProcessEvents* events = EventsOf(launch.process_id);
  return record::LaunchId(events ? events->Guest() : *target_.first_guest,
                          static_cast<uint32_t>(launch.id));
}

void RunBuilder::AddRange(const HostSpan& span, std::string_view name, bool is_named) {
  if (ProcessEvents* events = EventsOf(span.process_id)) events->AddRange(span, name);
  if (is_named && TakesDispatches()) ranges_.Add(span, name);
}

bool RunBuilder::EndRanges() {
  places_calls_ = !ranges_.Empty();
  return places_calls_ || TakesEvents();
}

void RunBuilder::AddCall(const HostSpan& span, std::string_view function) {
  if (ProcessEvents* events = EventsOf(span.process_id)) events->AddCall(span, function);
  if (places_calls_) ranges_.AddHostCall(span);
}

bool RunBuilder::AddTraced(const Launch& launch) {
  if (TakesDispatches() && !AddTracedDispatch(launch)) return false;
  if (ProcessEvents* events = EventsOf(launch.process_id)) events->AddKernel(launch, IdOf(launch));
  return true;
}

bool RunBuilder::AddTracedDispatch(const Launch& launch) {
  // A CSV trace does not name its process.
  const int64_t process =
      launch.process_id == 0 && !origins_.empty() ? origins_[0].process_id : launch.process_id;
  if (const auto counted = counted_ids_.find({process, launch.id}); counted != counted_ids_.end()) {
    Dispatch& dispatch = all_.dispatches[counted->second];
    if (std::isnan(dispatch.duration_ns)) CopyTimes(launch.ToDispatch(interner_), dispatch);
    return true;
  }
  const size_t known = all_.dispatches.size();
  const DispatchIndex index = Add(launch);
  origins_[index].process_id = process;
  return index == known;
}

CounterIndex RunBuilder::Counter(std::string_view recorded) {
  if (const auto known = counters_.find(recorded); known != counters_.end()) return known->second;
  if (columns_.size() == limits::kCounters) {
    throw Error("{} has more than the limit of {} counters", all_.name, limits::kCounters);
  }
  std::string name = namer_(recorded);
  const bool wanted = !name.empty() && wanted_(name);
  columns_.push_back({std::move(name), wanted});
  return counters_.emplace(recorded, static_cast<CounterIndex>(columns_.size() - 1)).first->second;
}

bool RunBuilder::SetValue(DispatchIndex launch, CounterIndex counter, double value) {
  if (sets_[launch] == CounterSet()) {
    counted_ids_.try_emplace({origins_[launch].process_id, all_.dispatches[launch].id}, launch);
  }
  if (!sets_[launch].Insert(counter)) return false;
  if (IsWanted(counter)) columns_[counter].readings.push_back({launch, 1, value});
  return true;
}

void RunBuilder::AddInstance(DispatchIndex launch, CounterIndex counter, double value) {
  if (SetValue(launch, counter, value) || !IsWanted(counter)) return;
  std::vector<Reading>& readings = columns_[counter].readings;
  if (readings.back().launch != launch) readings.push_back({launch, 0, 0});
  ++readings.back().instances;
  readings.back().value += value;
}

// Leaves one reading per launch. A sum over an unusual number of instances has lost or repeated
// records and becomes unknown; returns how many did.
size_t RunBuilder::DropPartialSums(std::vector<Reading>& readings) {
  if (!std::ranges::is_sorted(readings, {}, &Reading::launch)) {
    std::ranges::stable_sort(readings, {}, &Reading::launch);
  }
  size_t size = 0;
  for (const Reading& reading : readings) {
    if (size > 0 && readings[size - 1].launch == reading.launch) {
      readings[size - 1].instances += reading.instances;
      readings[size - 1].value += reading.value;
    } else {
      readings[size++] = reading;
    }
  }
  readings.resize(size);
  std::map<uint32_t, size_t, std::greater<>> frequency;
  for (const Reading& reading : readings) ++frequency[reading.instances];
  if (frequency.size() < 2) return 0;
  const auto usual =
      *std::ranges::max_element(frequency, {}, [](const auto& entry) { return entry.second; });
  for (Reading& reading : readings) {
    if (reading.instances != usual.first) reading.value = kUnknown;
  }
  return readings.size() - usual.second;
}

std::vector<Pass> RunBuilder::MakePasses(const std::vector<LaunchGroup>& groups) {
  std::vector<Pass> passes;
  std::vector<std::pair<uint32_t, uint32_t>> pass_and_row(all_.dispatches.size());
  for (const LaunchGroup& group : groups) {
    for (uint32_t row = 0; row < group.launches.size(); ++row) {
      pass_and_row[group.launches[row]] = {static_cast<uint32_t>(passes.size()), row};
    }
    passes.push_back({.name = all_.name, .dispatches = group.launches});
  }
  // Sorting puts two spellings of one counter side by side, so that they fill one column.
  std::ranges::stable_sort(columns_, {}, &Column::name);
  size_t partial_sums = 0;
  for (Column& column : columns_) {
    std::vector<Reading> readings = std::move(column.readings);
    partial_sums += DropPartialSums(readings);
    for (const Reading& reading : readings) {
      const auto [index, row] = pass_and_row[reading.launch];
      Pass& pass = passes[index];
      if (pass.counters.empty() || pass.counters.back().name != column.name) {
        pass.counters.push_back(
            {column.name, std::vector<double>(pass.dispatches.size(), kUnknown)});
      }
      pass.counters.back().values[row] = reading.value;
    }
  }
  if (partial_sums > 0) {
    all_.notes.push_back(
        {"partial_sums",
         Format("{}: {} set aside for covering more or fewer hardware instances than the rest.",
                all_.name, Count(partial_sums, "value"))});
  }
  return passes;
}

Run RunBuilder::MakeRun(std::span<const LaunchGroup> groups, std::span<Pass> passes) const {
  Run run{{.name = all_.name,
           .kernels = all_.kernels,
           .shapes = all_.shapes,
           .range_stacks = all_.range_stacks}};
  std::vector<DispatchIndex> order;
  for (const LaunchGroup& group : groups) {
    order.insert(order.end(), group.launches.begin(), group.launches.end());
    run.counter_count = std::max(run.counter_count, group.counters.Size());
  }
  const auto place = [&](DispatchIndex i) {
    return std::tuple(origins_[i].process_id, all_.dispatches[i].id, i);
  };
  if (!std::ranges::is_sorted(order, {}, place)) std::ranges::sort(order, {}, place);
  run.workload.dispatches.reserve(order.size());
  std::vector<DispatchIndex> new_index(all_.dispatches.size(), kNoDispatch);
  int16_t process = 0;
  for (DispatchIndex i = 0; i < order.size(); ++i) {
    if (i > 0 && origins_[order[i]].process_id != origins_[order[i - 1]].process_id) ++process;
    new_index[order[i]] = i;
    run.workload.dispatches.emplace_back(all_.dispatches[order[i]]).process = process;
  }
  for (Pass& pass : passes) {
    RenumberPass(pass, new_index);
    if (!pass.counters.empty()) run.workload.passes.push_back(std::move(pass));
  }
  if (ShareAGpu(groups, all_.dispatches)) AssignLaunchClasses(run.workload);
  return run;
}

std::vector<Run> RunBuilder::Finish(Runs count) && {
  for (auto& [process, events] : events_) events.Finish(all_.name);
  if (TakesEvents() && !TakesDispatches()) target_.builder->AddNotes(all_.notes);
  ranges_.Assign(origins_, all_);
  ForgetTimesIfRounded(rounded_launches_, all_);
  const std::vector<LaunchGroup> groups = GroupByCounterSet(sets_, all_.dispatches, all_.name);
  std::vector<Pass> passes = MakePasses(groups);
  const bool stacked = count == Runs::kPerhapsSeveral && RepeatIds(groups, all_.dispatches);
  const bool several = std::ranges::count_if(groups, [](const LaunchGroup& group) {
                         return group.counters.Size() > 0;
                       }) > 1;
  std::vector<Run> runs;
  for (size_t i = 0; i < groups.size(); ++i) {
    const std::string name = several ? Format("{}, pass {}", all_.name, i + 1) : all_.name;
    passes[i].name = name;
    if (stacked) runs.emplace_back(MakeRun({&groups[i], 1}, {&passes[i], 1})).workload.name = name;
  }
  if (!stacked) runs.push_back(MakeRun(groups, passes));
  runs[0].workload.notes = std::move(all_.notes);
  return runs;
}

Workload RunBuilder::FinishTable(std::vector<CounterColumn> columns, Damage& damage) && {
  std::vector<DispatchIndex> order(all_.dispatches.size());
  std::iota(order.begin(), order.end(), 0);
  if (!columns.empty())
    all_.passes.push_back({.name = all_.name, .dispatches = order, .counters = std::move(columns)});
  // Profilers write launches as they finish, so rows are not always in the order of their ids.
  const auto identity = [&](DispatchIndex index) {
    const Dispatch& dispatch = all_.dispatches[index];
    return std::tuple(dispatch.id, dispatch.start_ns, dispatch.kernel, dispatch.shape,
                      dispatch.gpu_id);
  };
  std::ranges::stable_sort(order, {}, identity);
  const auto is_same = [&](DispatchIndex a, DispatchIndex b) { return identity(a) == identity(b); };
  order.erase(std::unique(order.begin(), order.end(), is_same), order.end());
  for (size_t i = order.size(); i < all_.dispatches.size(); ++i) damage.Add(Flaw::kDuplicateRow);
  KeepDispatches(all_, order);
  ForgetTimesIfRounded(damage.Number(Flaw::kRoundedTimes), all_);
  return std::move(all_);
}

}  // namespace ridge

#include "store/native/workload_assembly.hpp"

#include <algorithm>
#include <cmath>
#include <set>

#include "base/format.hpp"
#include "base/statistics.hpp"
#include "base/text.hpp"
#include "select/kernel_symbol.hpp"
#include "select/likeness.hpp"
#include "store/native/record_conversion.hpp"
#include "store/workload/code_objects.hpp"
#include "store/workload/launch_classes.hpp"

namespace ridge::native {
namespace {

// The launch's instruction count, if any of its readings has the sentinel.
double InstructionsOf(const record::Launch& launch, const std::vector<Pass>& passes,
                      const std::vector<size_t>& places) {
  for (const record::Reading& reading : launch.readings) {
    const std::vector<CounterColumn>& columns = passes[places[reading.pass]].counters;
    for (size_t i = 0; i < columns.size(); ++i) {
      if (IsSentinel(columns[i].name)) {
        return reading.values[i];
      }
    }
  }
  return kUnknown;
}

// Nothing in the format keeps a plan from naming a counter twice.
void DropRepeatedCounters(Pass& pass) {
  std::set<std::string> seen;
  std::erase_if(pass.counters,
                [&](const CounterColumn& column) { return !seen.insert(column.name).second; });
}

// A pass holds a dispatch at most once, but two runs may have read it.
void DropRepeatedRows(Pass& pass) {
  std::set<DispatchIndex> seen;
  size_t kept = 0;
  for (size_t row = 0; row < pass.dispatches.size(); ++row) {
    if (!seen.insert(pass.dispatches[row]).second) continue;
    pass.dispatches[kept] = pass.dispatches[row];
    for (CounterColumn& column : pass.counters) column.values[kept] = column.values[row];
    ++kept;
  }
  pass.dispatches.resize(kept);
  for (CounterColumn& column : pass.counters) column.values.resize(kept);
}

}  // namespace

void Assembly::Add(std::span<const RecordedRun> runs) {
  if (runs.empty()) return;
  for (const RecordedRun& recorded : runs) AddFacts(recorded);
  const RecordedRun& base = *std::ranges::max_element(runs, {}, &RecordedRun::LaunchCount);
  std::vector<DispatchIndex> process_starts;
  for (const record::ProcessLog& log : base.processes) {
    if (log.kernels.empty()) continue;
    process_starts.push_back(workload_.dispatches.size());
    AddProcess(log, PlacePasses(PassesOf(base.run.plan, log)));
  }
  process_starts.push_back(workload_.dispatches.size());
  for (const RecordedRun& recorded : runs) {
    for (const record::Note& note : recorded.run.notes) AddNote(note);
    if (&recorded != &base) AddRerun(recorded, process_starts);
  }
}

void Assembly::AddFacts(const RecordedRun& recorded) {
  for (const record::ProcessLog& log : recorded.processes) {
    for (const record::Note& note : log.notes) AddNote(note);
    for (const auto& [id, symbols] : log.code_objects) AddCodeObject(workload_, {id, symbols});
    for (const record::Device& stored : log.devices) {
      if (std::ranges::count(workload_.devices, stored.id, &Device::id) > 0) continue;
      Device& device = workload_.devices.emplace_back(FromRecord(stored));
      for (const auto& [name, value] : recorded.run.properties) device.Set(name, value);
    }
  }
  limited_to_blocks_ = limited_to_blocks_ && !recorded.run.blocks.empty();
  std::vector<std::string>& blocks = workload_.profiled_blocks;
  for (const std::string& block : recorded.run.blocks) {
    if (std::ranges::count(blocks, block) == 0) blocks.push_back(block);
  }
  if (!limited_to_blocks_) blocks.clear();
}

// Thousands of ranks may say much the same.
void Assembly::AddNote(const record::Note& note) {
  constexpr size_t kMostPerCode = 3;
  if (std::ranges::count(workload_.notes, note.message, &Note::message) > 0) return;
  const size_t count = ++notes_per_code_[note.code];
  if (count <= kMostPerCode) workload_.notes.push_back({note.code, note.message});
  if (count == kMostPerCode + 1) {
    workload_.notes.push_back({note.code, "More notes of the same kind are left out."});
  }
}

void Assembly::AddProcess(const record::ProcessLog& log, const std::vector<size_t>& passes) {
  std::vector<uint32_t> stacks = {0};
  for (const record::RangeStack& stack : log.range_stacks) {
    const auto [entry, is_new] = stack_indices_.emplace(stack.names, workload_.range_stacks.size());
    if (is_new) workload_.range_stacks.push_back(stack.names);
    stacks.push_back(entry->second);
  }
  std::vector<std::optional<KernelIndex>> kernels(log.kernels.size());
  std::vector<std::optional<ShapeIndex>> shapes(log.shapes.size());
  const auto process = static_cast<int16_t>(processes_per_rank_[log.process->rank]++);
  const uint32_t first_site = AddSampleSites(log);

  for (const record::Launch& launch : log.launches) {
    auto& kernel = kernels[launch.kernel];
    auto& shape = shapes[launch.shape];
    if (!kernel) kernel = interner_.Kernel(log.kernels[launch.kernel].symbol);
    if (!shape) shape = interner_.Shape(FromRecord(log.shapes[launch.shape]));
    const auto index = static_cast<DispatchIndex>(workload_.dispatches.size());
    const uint64_t start_ns = static_cast<uint64_t>(log.process->start_ns) + launch.start_ns;
    workload_.dispatches.push_back(
        {.id = index,
         .start_ns = static_cast<int64_t>(start_ns),
         .end_ns = static_cast<int64_t>(start_ns + launch.duration_ns),
         .duration_ns = launch.duration_ns > 0 ? static_cast<double>(launch.duration_ns) : kUnknown,
         .arguments_hash = launch.arguments_hash,
         .kernel = *kernel,
         .shape = *shape,
         .ranges = stacks[launch.ranges],
         .gpu_id = launch.gpu,
         .rank = log.process->rank,
         .process = process});
    numbers_.push_back(launch.uncountable ? 0 : launch.number);
    buffer_hashes_.push_back(launch.buffers_hash);
    disturbed_.push_back(launch.disturbed);
    instructions_.push_back(InstructionsOf(launch, workload_.passes, passes));
    for (const record::Reading& reading : launch.readings) {
      AddReading(passes[reading.pass], index, reading);
    }
    AddSamples(launch, index, first_site);
  }
}

void Assembly::AddRerun(const RecordedRun& rerun, std::span<const DispatchIndex> process_starts) {
  const std::vector<size_t> passes = PlacePasses(rerun.run.plan.passes);
  size_t unmatched = 0;
  for (const record::ProcessLog& log : rerun.processes) {
    if (log.kernels.empty()) continue;
    std::map<std::pair<std::string_view, uint64_t>, DispatchIndex> twins;
    if (process_starts.size() > 1) {
      for (DispatchIndex i = process_starts[0]; i < process_starts[1]; ++i) {
        twins[{workload_.kernels[workload_.dispatches[i].kernel].name, numbers_[i]}] = i;
      }
      process_starts = process_starts.subspan(1);
    }
    if (!log.passes.empty()) continue;  // It read the same in the first run.
    const uint32_t first_site = AddSampleSites(log);
    for (const record::Launch& launch : log.launches) {
      if (launch.readings.empty() && launch.samples.empty()) continue;
      const std::string name = KernelNameFromSymbol(log.kernels[launch.kernel].symbol);
      const auto twin = twins.find({name, launch.number});
      const double instructions = InstructionsOf(launch, workload_.passes, passes);
      if (twin == twins.end() ||
          workload_.dispatches[twin->second].shape !=
              interner_.Shape(FromRecord(log.shapes[launch.shape])) ||
          !kSimilarInstructions.Allows(instructions, instructions_[twin->second])) {
        ++unmatched;
        continue;
      }
      if (!std::isnan(instructions)) instructions_[twin->second] = instructions;
      // A launch that the first run counted with patched code has no time of its own.
      double& duration_ns = workload_.dispatches[twin->second].duration_ns;
      if (std::isnan(duration_ns) && launch.duration_ns > 0) {
        duration_ns = static_cast<double>(launch.duration_ns);
      }
      for (const record::Reading& reading : launch.readings) {
        AddReading(passes[reading.pass], twin->second, reading);
      }
      AddSamples(launch, twin->second, first_site);
    }
  }
  if (unmatched > 0) {
    AddNote({"runs_disagree",
             Format("Left out {} of another run: the launch with the same number had another "
                    "shape or instruction count, or did not happen.",
                    Count(unmatched, "counted launch"))});
  }
}

std::vector<size_t> Assembly::PlacePasses(const std::vector<record::Pass>& passes) {
  std::vector<size_t> places;
  for (const record::Pass& planned : passes) {
    const auto [entry, is_new] = pass_indices_.emplace(planned.counters, workload_.passes.size());
    places.push_back(entry->second);
    if (!is_new) continue;
    Pass& pass = workload_.passes.emplace_back();
    pass.name = Format("pass {}", workload_.passes.size());
    for (const std::string& counter : planned.counters) pass.counters.push_back({counter});
  }
  return places;
}

void Assembly::AddReading(size_t pass, DispatchIndex dispatch, const record::Reading& reading) {
  Pass& target = workload_.passes[pass];
  target.dispatches.push_back(dispatch);
  for (size_t i = 0; i < reading.values.size(); ++i) {
    target.counters[i].values.push_back(reading.values[i]);
  }
}

uint32_t Assembly::AddSampleSites(const record::ProcessLog& log) {
  const auto first = static_cast<uint32_t>(workload_.sample_sites.size());
  for (const record::SampleSite& site : log.sample_sites)
    workload_.sample_sites.push_back(FromRecord(site));
  return first;
}

void Assembly::AddSamples(const record::Launch& launch, DispatchIndex dispatch,
                          uint32_t first_site) {
  for (const auto& [site, count] : launch.samples)
    workload_.pc_samples.push_back({dispatch, first_site + site, count});
}

// A class with no undisturbed launch keeps the times that the counters gave, and lends them to its
// launches with patched code, which have none.
void Assembly::ReplaceDisturbedTimes() {
  std::vector<std::vector<double>> undisturbed(workload_.class_count);
  std::vector<std::vector<double>> counted(workload_.class_count);
  for (size_t i = 0; i < workload_.dispatches.size(); ++i) {
    const Dispatch& dispatch = workload_.dispatches[i];
    if (std::isnan(dispatch.duration_ns)) continue;
    (disturbed_[i] ? counted : undisturbed)[dispatch.launch_class].push_back(dispatch.duration_ns);
  }
  std::vector<double> typical(workload_.class_count, kUnknown);
  for (size_t c = 0; c < typical.size(); ++c) {
    std::vector<double>& times = undisturbed[c].empty() ? counted[c] : undisturbed[c];
    if (!times.empty()) typical[c] = Median(times);
  }
  for (size_t i = 0; i < workload_.dispatches.size(); ++i) {
    Dispatch& dispatch = workload_.dispatches[i];
    const uint32_t c = dispatch.launch_class;
    if (!disturbed_[i] || std::isnan(typical[c])) continue;
    if (std::isnan(dispatch.duration_ns) || !undisturbed[c].empty()) {
      dispatch.duration_ns = typical[c];
      dispatch.duration_from_class = true;
    }
  }
}

Workload Assembly::Finish() {
  // The launcher's plan was for another API, or for a driver that it did not know.
  if (std::ranges::count(workload_.devices, Vendor::kVulkan, &Device::vendor) ==
      std::ssize(workload_.devices)) {
    std::erase_if(workload_.passes, [](const Pass& pass) { return pass.dispatches.empty(); });
  }
  for (Pass& pass : workload_.passes) {
    DropRepeatedCounters(pass);
    DropRepeatedRows(pass);
  }
  AssignLaunchClasses(workload_, buffer_hashes_);
  ReplaceDisturbedTimes();
  std::ranges::sort(workload_.devices, {}, &Device::id);
  return std::move(workload_);
}

}  // namespace ridge::native

#include "store/native/rank_totals.hpp"

#include <algorithm>
#include <array>
#include <cmath>
#include <functional>
#include <map>
#include <numeric>

#include "record/chunk_file.hpp"
#include "record/codec.hpp"
#include "select/timer_columns.hpp"
#include "store/native/inventory.hpp"
#include "store/native/joined_runs.hpp"
#include "store/native/layout.hpp"
#include "store/native/record_conversion.hpp"
#include "store/workload/launch_totals.hpp"
#include "store/workload/notes.hpp"

namespace ridge::native {
namespace fs = std::filesystem;
namespace {

struct ClassTotals {
  KernelIndex kernel = 0;
  double launches = 0;
  double time_ns = 0;
};

struct Sample {
  double sum = 0;
  double count = 0;
};

// Fills in the kernels' times, and returns those of the classes.
std::vector<ClassTotals> AddTimes(const Workload& rank, record::RankTotals& totals) {
  std::vector<ClassTotals> classes(std::max(rank.class_count, 1U));
  LaunchTotals times;
  for (const Dispatch& dispatch : rank.dispatches) {
    times.Add(dispatch);
    if (std::isnan(dispatch.duration_ns)) continue;
    ClassTotals& own = classes[dispatch.launch_class];
    own = {dispatch.kernel, own.launches + 1, own.time_ns + dispatch.duration_ns};
  }
  for (KernelIndex i = 0; i < rank.kernels.size(); ++i)
    totals.kernels.emplace_back(times.Stored(i)).name = rank.kernels[i].name;
  return classes;
}

void AddCounter(const std::string& name, const std::vector<Sample>& samples,
                const std::vector<ClassTotals>& classes, record::RankTotals& totals) {
  totals.counters.push_back(name);
  for (record::KernelTotals& kernel : totals.kernels) {
    kernel.sums.push_back(0);
    kernel.covered_ns.push_back(0);
    kernel.samples.push_back(0);
    kernel.covered_launches.push_back(0);
  }
  for (size_t i = 0; i < classes.size(); ++i) {
    if (samples[i].count == 0 || classes[i].launches == 0) continue;
    record::KernelTotals& kernel = totals.kernels[classes[i].kernel];
    const double weight = IsRatioCounter(name) ? classes[i].time_ns : classes[i].launches;
    kernel.sums.back() += samples[i].sum / samples[i].count * weight;
    kernel.covered_ns.back() += classes[i].time_ns;
    // A replayed launch may have counted it in several passes.
    kernel.samples.back() += static_cast<uint64_t>(std::min(samples[i].count, classes[i].launches));
    kernel.covered_launches.back() += static_cast<uint64_t>(classes[i].launches);
  }
}

// Adds up, per kernel, the times and the `wanted` counters of one rank.
record::RankTotals TotalsOf(const Workload& rank, const CounterFilter& wanted) {
  record::RankTotals totals{
      .rank = rank.dispatches.front().rank, .notes = rank.notes, .has_bases = true};
  for (const Device& device : rank.devices) totals.devices.push_back(ToRecord(device));
  const std::vector<ClassTotals> classes = AddTimes(rank, totals);

  std::map<std::string, std::vector<Sample>> samples;
  for (const Pass& pass : rank.passes) {
    for (const CounterColumn& column : pass.counters) {
      if (IsQualifierColumn(column.name)) continue;
      std::vector<Sample>& by_class = samples[column.name];
      if (!wanted(column.name)) continue;
      by_class.resize(classes.size());
      for (size_t row = 0; row < pass.dispatches.size(); ++row) {
        if (std::isnan(column.values[row])) continue;
        Sample& sample = by_class[rank.dispatches[pass.dispatches[row]].launch_class];
        sample = {sample.sum + column.values[row], sample.count + 1};
      }
    }
  }
  for (const auto& [name, by_class] : samples) {
    if (by_class.empty()) {
      totals.omitted_counters.push_back(name);
    } else {
      AddCounter(name, by_class, classes, totals);
    }
  }
  return totals;
}

record::RankTotals AddUpRecords(const fs::path& rank_folder, const CounterFilter& wanted) {
  const Workload rank = ReadRank(rank_folder);
  if (!rank.dispatches.empty() && !rank.devices.empty()) return TotalsOf(rank, wanted);
  record::RankTotals losses{.rank = NumberOf(rank_folder), .notes = rank.notes};
  std::erase_if(losses.notes, std::not_fn(IsAboutLoss));
  return losses;
}

bool IsSound(const record::RankTotals& totals) {
  const size_t bases = totals.has_bases ? totals.counters.size() : 0;
  return !totals.devices.empty() &&
         std::ranges::all_of(totals.kernels, [&](const record::KernelTotals& kernel) {
           return kernel.bins.size() == kernel.bin_counts.size() &&
                  kernel.sums.size() == totals.counters.size() &&
                  kernel.covered_ns.size() == totals.counters.size() &&
                  kernel.samples.size() == bases && kernel.covered_launches.size() == bases;
         });
}

// Totals that do not say what was measured still give the time that each counter covers.
void AssumeNothingMeasured(record::RankTotals& totals) {
  for (record::KernelTotals& kernel : totals.kernels) {
    const uint64_t timed = std::reduce(kernel.bin_counts.begin(), kernel.bin_counts.end());
    kernel.borrowed_times = timed;
    kernel.samples.resize(totals.counters.size());
    for (const double covered_ns : kernel.covered_ns) {
      // The two times were added up in different orders.
      const double share = covered_ns / kernel.total_ns;
      const bool is_part = share >= 0 && share < 1 - 1e-9;
      kernel.covered_launches.push_back(
          is_part ? static_cast<uint64_t>(share * static_cast<double>(timed)) : timed);
    }
  }
}

void NoteLostRecords(const RankAudit& audit, record::RankTotals& totals) {
  for (const RunAudit& run : audit.runs) {
    for (const auto& [code, message] : run.losses) {
      totals.notes.push_back({code, message + " This summary is from the rank's stored totals."});
    }
  }
}

}  // namespace

bool IsRatioCounter(std::string_view counter) {
  return std::ranges::any_of(std::array{".pct", ".per_", ".ratio"}, [&](std::string_view mark) {
    return counter.find(mark) != std::string_view::npos;
  });
}

void WriteRankTotals(const fs::path& rank_folder, const CounterFilter& wanted) {
  const record::RankTotals totals = AddUpRecords(rank_folder, wanted);
  if (totals.devices.empty()) return;
  record::ChunkWriter(RunFolders(rank_folder).back() / kTotalsFile).Append(record::Encode(totals));
}

record::RankTotals ReadRankTotals(const fs::path& rank_folder, const CounterFilter& wanted) {
  const RankAudit audit = AuditRank(rank_folder);
  const fs::path file = audit.runs.empty() ? "" : audit.runs.back().folder / kTotalsFile;
  if (audit.losses.empty() && fs::exists(file)) {
    record::RankTotals totals;
    const record::FileEnd end = record::ReadChunks(
        file, [&](std::string_view chunk) { record::DecodeInto(chunk, totals); });
    if (end == record::FileEnd::kWhole && IsSound(totals) &&
        std::ranges::none_of(totals.omitted_counters, wanted)) {
      if (!totals.has_bases) AssumeNothingMeasured(totals);
      NoteLostRecords(audit, totals);
      return totals;
    }
  }
  return AddUpRecords(rank_folder, wanted);
}

}  // namespace ridge::native

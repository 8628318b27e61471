#include "store/native/job_totals.hpp"

#include <algorithm>
#include <map>
#include <numeric>
#include <set>
#include <unordered_map>

#include "base/format.hpp"
#include "base/parallel.hpp"
#include "base/quantile_sketch.hpp"
#include "store/native/rank_totals.hpp"
#include "store/native/record_conversion.hpp"

namespace ridge::native {
namespace {

TimeGaps GapsOf(const record::KernelTotals& kernel) {
  const uint64_t timed = std::reduce(kernel.bin_counts.begin(), kernel.bin_counts.end());
  return {kernel.borrowed_times, kernel.launches - std::min(timed, kernel.launches)};
}

// The totals of any number of ranks.
class Sum {
 public:
  void Add(const record::RankTotals& rank) {
    for (const record::Device& device : rank.devices) {
      devices_.try_emplace({device.arch, device.model}, device);
    }
    std::set<std::string_view> codes;
    for (const record::Note& note : rank.notes) {
      if (!codes.insert(note.code).second) continue;
      ++notes_.try_emplace(note.code, NoteCount{rank.rank, note.message}).first->second.ranks;
    }
    if (rank.devices.empty()) return;
    lacks_bases_ |= !rank.has_bases;
    std::vector<size_t> columns;
    for (const std::string& counter : rank.counters) {
      columns.push_back(counters_.try_emplace(counter, counters_.size()).first->second);
    }
    RankTime& time = ranks_.emplace_back(RankTime{rank.rank});
    for (const record::KernelTotals& kernel : rank.kernels) {
      time.count += kernel.launches;
      time.total_ns += kernel.total_ns;
      time.gaps += GapsOf(kernel);
      AddKernel(kernel, columns);
    }
  }

  [[nodiscard]] std::optional<Workload> ToWorkload() const {
    if (devices_.size() != 1) return std::nullopt;
    Workload workload{.devices = {FromRecord(devices_.begin()->second)}, .shapes = {{}}};
    JobTotals& totals =
        workload.totals.emplace(JobTotals{.ranks = ranks_, .lacks_bases = lacks_bases_});
    Pass& pass = workload.passes.emplace_back(Pass{.name = "the ranks' totals"});
    for (const auto& [name, column] : counters_) pass.counters.push_back({name});
    totals.bases.resize(pass.counters.size());
    for (const KernelSum& kernel : kernels_) {
      if (kernel.launches == 0) continue;
      const auto index = static_cast<KernelIndex>(workload.kernels.size());
      workload.kernels.push_back({kernel.name});
      workload.dispatches.push_back(
          {.duration_ns = kernel.total_ns > 0 ? kernel.total_ns : kUnknown, .kernel = index});
      totals.kernels.push_back({kernel.launches, kernel.durations.Quantile(0.5), kernel.gaps});
      pass.dispatches.push_back(index);
      for (size_t i = 0; i < pass.counters.size(); ++i) {
        CounterColumn& column = pass.counters[i];
        const size_t place = counters_.at(column.name);
        const CounterSum sum =
            place < kernel.counters.size() ? kernel.counters[place] : CounterSum();
        column.values.push_back(ValueOf(sum, column.name, kernel.total_ns));
        totals.bases[i].push_back(sum.basis);
      }
    }
    for (const auto& [code, note] : notes_) {
      const std::string others = note.ranks > 1 ? Format(" and {} more", note.ranks - 1) : "";
      workload.notes.push_back(
          {code, Format("Rank {}{}: {}", note.first_rank, others, note.message)});
    }
    return workload;
  }

 private:
  struct CounterSum {
    double sum = 0;
    JobTotals::Basis basis;
  };
  struct KernelSum {
    std::string name;
    size_t launches = 0;
    double total_ns = 0;
    QuantileSketch durations;
    TimeGaps gaps;
    std::vector<CounterSum> counters;
  };
  struct NoteCount {
    int first_rank = 0;
    std::string message;
    size_t ranks = 0;
  };

  void AddKernel(const record::KernelTotals& added, const std::vector<size_t>& columns) {
    const auto [entry, is_new] = kernel_indices_.try_emplace(added.name, kernels_.size());
    if (is_new) kernels_.push_back({added.name});
    KernelSum& kernel = kernels_[entry->second];
    kernel.launches += added.launches;
    kernel.total_ns += added.total_ns;
    kernel.gaps += GapsOf(added);
    for (size_t i = 0; i < added.bins.size(); ++i) {
      kernel.durations.AddBin(added.bins[i], added.bin_counts[i]);
    }
    kernel.counters.resize(counters_.size());
    for (size_t i = 0; i < columns.size(); ++i) {
      auto& [sum, basis] = kernel.counters[columns[i]];
      sum += added.sums[i];
      basis.samples += added.samples[i];
      basis.launches += added.covered_launches[i];
      basis.time_ns += added.covered_ns[i];
    }
  }

  // A count is scaled from the time that it covers to all of the kernel's, which keeps rates right.
  static double ValueOf(const CounterSum& counter, const std::string& name, double total_ns) {
    if (counter.basis.time_ns == 0) return kUnknown;
    return counter.sum / counter.basis.time_ns * (IsRatioCounter(name) ? 1 : total_ns);
  }

  std::map<std::pair<std::string, std::string>, record::Device> devices_;
  std::map<std::string, NoteCount> notes_;
  std::map<std::string, size_t> counters_;
  std::unordered_map<std::string, size_t> kernel_indices_;
  std::vector<KernelSum> kernels_;
  std::vector<RankTime> ranks_;
  bool lacks_bases_ = false;
};

// Which counters are wanted depends on the GPU, which the first rank with a launch tells.
std::optional<CounterFilter> FilterFor(std::span<const std::filesystem::path> rank_folders,
                                       const ImportOptions& options) {
  for (const std::filesystem::path& folder : rank_folders) {
    const auto totals = ReadRankTotals(folder, [](std::string_view) { return false; });
    if (!totals.devices.empty()) return options.wanted_totals(FromRecord(totals.devices.front()));
  }
  return std::nullopt;
}

}  // namespace

std::optional<Workload> MergeRankTotals(std::span<const std::filesystem::path> rank_folders,
                                        const ImportOptions& options) {
  const std::optional<CounterFilter> wanted = FilterFor(rank_folders, options);
  if (!wanted) return std::nullopt;
  Sum sum;
  // A batch at a time, so that memory does not grow with the job.
  std::vector<record::RankTotals> batch;
  for (; !rank_folders.empty(); rank_folders = rank_folders.subspan(batch.size())) {
    batch.resize(std::min(rank_folders.size(), 16 * UsableCores()));
    ParallelFor(batch.size(),
                [&](size_t i) { batch[i] = ReadRankTotals(rank_folders[i], *wanted); });
    for (const record::RankTotals& rank : batch) sum.Add(rank);
  }
  return sum.ToWorkload();
}

}  // namespace ridge::native

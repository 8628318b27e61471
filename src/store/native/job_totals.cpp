#include "store/native/job_totals.hpp"

#include <algorithm>
#include <map>
#include <numeric>
#include <set>
#include <unordered_map>

#include "base/format.hpp"
#include "base/parallel.hpp"
#include "store/native/rank_totals.hpp"
#include "store/native/record_conversion.hpp"
#include "store/workload/launch_totals.hpp"

namespace ridge::native {
namespace {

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
    std::vector<std::vector<CounterSum>*> columns;
    columns.reserve(rank.counters.size());
    for (const std::string& counter : rank.counters) columns.push_back(&counters_[counter]);
    for (const record::KernelTotals& kernel : rank.kernels) {
      if (kernel.launches == 0) continue;
      const auto [entry, is_new] = kernel_indices_.try_emplace(kernel.name, kernels_.size());
      if (is_new) kernels_.push_back({kernel.name});
      times_.Add(rank.rank, entry->second, kernel);
      for (size_t i = 0; i < columns.size(); ++i) {
        columns[i]->resize(kernels_.size());
        auto& [sum, basis] = (*columns[i])[entry->second];
        sum += kernel.sums[i];
        basis.samples += kernel.samples[i];
        basis.launches += kernel.covered_launches[i];
        basis.time_ns += kernel.covered_ns[i];
      }
    }
  }

  [[nodiscard]] std::optional<Workload> ToWorkload() const {
    if (devices_.size() != 1) return std::nullopt;
    Workload workload{.devices = {FromRecord(devices_.begin()->second)}, .kernels = kernels_};
    times_.StoreIn(workload);
    workload.totals->lacks_bases = lacks_bases_;
    Pass& pass = workload.passes.emplace_back(Pass{.name = "the ranks' totals"});
    pass.dispatches.resize(kernels_.size());
    std::iota(pass.dispatches.begin(), pass.dispatches.end(), 0);
    for (const auto& [name, sums] : counters_) {
      CounterColumn& column = pass.counters.emplace_back(CounterColumn{name});
      std::vector<JobTotals::Basis>& bases = workload.totals->bases.emplace_back();
      for (size_t i = 0; i < kernels_.size(); ++i) {
        const CounterSum sum = i < sums.size() ? sums[i] : CounterSum();
        column.values.push_back(ValueOf(sum, name, workload.dispatches[i].duration_ns));
        bases.push_back(sum.basis);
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
  struct NoteCount {
    int first_rank = 0;
    std::string message;
    size_t ranks = 0;
  };

  // A count is scaled from the time that it covers to all of the kernel's, which keeps rates right.
  static double ValueOf(const CounterSum& counter, const std::string& name, double total_ns) {
    if (counter.basis.time_ns == 0) return kUnknown;
    return counter.sum / counter.basis.time_ns * (IsRatioCounter(name) ? 1 : total_ns);
  }

  std::map<std::pair<std::string, std::string>, record::Device> devices_;
  std::map<std::string, NoteCount> notes_;
  std::map<std::string, std::vector<CounterSum>> counters_;  // By kernel.
  std::unordered_map<std::string, KernelIndex> kernel_indices_;
  std::vector<Kernel> kernels_;
  LaunchTotals times_;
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

#include "import/totals/totals_builder.hpp"

#include <cmath>

#include "base/error.hpp"
#include "store/build/limits.hpp"
#include "store/workload/only_totals.hpp"

namespace ridge {

void CheckTotalsSize(const std::filesystem::path& path, size_t bytes) {
  if (bytes <= kTotalsFileBytes) return;
  throw Error("{} is larger than the limit of {} MiB for a file of totals", path.string(),
              kTotalsFileBytes >> 20);
}

TotalsBuilder::TotalsBuilder() {
  workload_.totals.emplace().ranks.emplace_back();
  interner_.Shape({});
}

bool TotalsBuilder::Add(const TotalsRow& row) {
  constexpr double kMostLaunches = 1e11;  // So that no file's sum overflows.
  if (row.kernel.empty() || !(row.launches >= 1 && row.launches <= kMostLaunches) ||
      row.launches != std::floor(row.launches)) {
    return false;
  }
  const auto time = [](double ns) {
    return ns > 0 && ns < static_cast<double>(limits::kLatestNs) ? ns : kUnknown;
  };
  const auto count = static_cast<size_t>(row.launches);
  const double total_ns = time(row.total_ns);
  const TimeGaps gaps{.untimed = std::isnan(total_ns) ? count : 0};
  workload_.dispatches.push_back({.id = std::ssize(workload_.dispatches),
                                  .duration_ns = total_ns,
                                  .kernel = interner_.Kernel(row.kernel),
                                  .ranges = row.ranges,
                                  .gpu_id = row.gpu_id});
  const auto of_one = [&](double ns) { return count == 1 ? total_ns : time(ns); };
  workload_.totals->kernels.push_back(
      {count, of_one(row.median_ns), gaps, of_one(row.min_ns), of_one(row.max_ns)});
  RankTime& all = workload_.totals->ranks[0];
  all.count += count;
  all.total_ns += std::fmax(total_ns, 0);
  all.gaps += gaps;
  return true;
}

Workload TotalsBuilder::Finish(std::string_view remedy) && {
  if (workload_.devices.empty()) workload_.devices.emplace_back();
  workload_.notes.insert(
      workload_.notes.begin(),
      Note{std::string(kOnlyTotalsNote),
           Format("The file has only each kernel's totals, so there are no single launches, idle "
                  "times, metrics or findings. {}.",
                  remedy)});
  return std::move(workload_);
}

}  // namespace ridge

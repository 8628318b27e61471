#include "store/workload/only_totals.hpp"

#include <algorithm>

#include "base/error.hpp"

namespace ridge {

bool HasOnlyTotals(const Workload& workload) {
  return workload.totals && std::ranges::count(workload.notes, kOnlyTotalsNote, &Note::code) > 0;
}

void RequireSingleLaunches(const Workload& workload, std::string_view purpose) {
  if (!HasOnlyTotals(workload)) return;
  throw Error(
      "{} has only each kernel's totals, and {} needs single launches; give a trace or a profile "
      "of the program",
      workload.source.string(), purpose);
}

void AppendTotals(Workload& job, const Workload& rank) {
  if (job.dispatches.empty()) job.totals.emplace();
  if (!job.totals || !rank.totals || rank.dispatches.empty()) {
    throw Error("only some ranks beside {} have single launches; give -p one of them",
                rank.source.string());
  }
  std::ranges::copy(rank.totals->kernels, std::back_inserter(job.totals->kernels));
  job.totals->ranks.emplace_back(rank.totals->ranks[0]).rank = rank.dispatches[0].rank;
}

}  // namespace ridge

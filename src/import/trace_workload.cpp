#include "import/trace_workload.hpp"

#include <algorithm>
#include <cmath>
#include <map>
#include <utility>

#include "base/quantile_sketch.hpp"
#include "base/reorder.hpp"
#include "store/native/record_conversion.hpp"
#include "store/timeline/dispatches.hpp"

namespace ridge {
namespace {

using timeline::Event;

// Each kernel's launches taken together, in place of a dispatch for each.
class KernelTotals {
 public:
  void Add(const Dispatch& dispatch) {
    if (dispatch.kernel >= kernels_.size()) kernels_.resize(dispatch.kernel + 1);
    Sum& kernel = kernels_[dispatch.kernel];
    RankTime& rank = ranks_[dispatch.rank];
    ++kernel.count;
    ++rank.count;
    kernel.gaps.Add(dispatch);
    rank.gaps.Add(dispatch);
    if (std::isnan(dispatch.duration_ns)) return;
    kernel.total_ns += dispatch.duration_ns;
    rank.total_ns += dispatch.duration_ns;
    kernel.durations.Add(dispatch.duration_ns);
  }

  void StoreIn(Workload& workload) const {
    JobTotals& totals = workload.totals.emplace();
    workload.shapes = {{}};
    workload.range_stacks = {{}};
    for (KernelIndex i = 0; i < kernels_.size(); ++i) {
      const Sum& sum = kernels_[i];
      workload.dispatches.push_back(
          {.duration_ns = sum.total_ns > 0 ? sum.total_ns : kUnknown, .kernel = i});
      totals.kernels.push_back({sum.count, sum.durations.Quantile(0.5), sum.gaps});
    }
    for (const auto& [rank, time] : ranks_)
      totals.ranks.push_back({rank, time.count, time.total_ns, time.gaps});
  }

 private:
  struct Sum {
    size_t count = 0;
    double total_ns = 0;
    QuantileSketch durations;
    TimeGaps gaps;
  };
  std::vector<Sum> kernels_;
  std::map<int, RankTime> ranks_;
};

void AddDispatches(const timeline::Timeline& trace, bool totals_suffice, Workload& workload) {
  constexpr size_t kMostReadWhole = size_t{1} << 18;
  timeline::DispatchReader reader(trace.GetTables(), workload);
  std::optional<KernelTotals> totals;
  trace.ReadInOrder({}, [&](std::span<const Event> events) {
    for (const Event& event : events) {
      if (totals && event.kind != timeline::EventKind::kKernel) continue;
      const std::optional<Dispatch> dispatch = reader.Add(event);
      if (dispatch && totals) totals->Add(*dispatch);
      if (dispatch && !totals) Push(workload.dispatches, *dispatch);
    }
    if (!totals_suffice || workload.dispatches.size() <= kMostReadWhole) return;
    totals.emplace();
    for (const Dispatch& earlier : std::exchange(workload.dispatches, {})) totals->Add(earlier);
  });
  if (!totals) return;
  totals->StoreIn(workload);
  workload.notes.push_back({"launches_totalled",
                            "The trace is long, so only each kernel's totals were kept. Any "
                            "filter, such as --launches 1-, reads every launch."});
}

}  // namespace

Workload WorkloadOfTrace(std::shared_ptr<const timeline::Timeline> trace,
                         const ImportOptions& options) {
  const timeline::Tables& tables = trace->GetTables();
  Workload workload{.name = trace->GetFacts().name};
  for (const record::Device& device : tables.Devices()) {
    workload.devices.push_back(native::FromRecord(device));
  }
  std::ranges::sort(workload.devices, {}, &Device::id);
  if (workload.devices.empty()) workload.devices.emplace_back();
  for (const auto& [code, message] : tables.Notes()) workload.notes.push_back({code, message});

  if (std::ranges::count(tables.Tracks(), timeline::TrackKind::kQueue, &timeline::Track::kind) >
      0) {
    AddDispatches(*trace, options.long_trace_as_totals, workload);
  }
  workload.timeline = std::move(trace);
  return workload;
}

}  // namespace ridge

#include "import/trace_workload.hpp"

#include <algorithm>
#include <cmath>
#include <map>
#include <utility>

#include "base/quantile_sketch.hpp"
#include "store/native/record_conversion.hpp"
#include "store/timeline/launch_tracker.hpp"
#include "store/workload/interner.hpp"

namespace ridge {
namespace {

using timeline::Event;
using timeline::EventKind;

// Remembers what each number of a timeline has become.
template <typename Make>
uint32_t Converted(std::vector<std::optional<uint32_t>>& known, uint32_t number, Make make) {
  if (number >= known.size()) known.resize(number + 1);
  if (!known[number]) known[number] = make();
  return *known[number];
}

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

class DispatchReader {
 public:
  DispatchReader(const timeline::Tables& tables, bool totals_suffice, Workload& workload)
      : tables_(tables), totals_suffice_(totals_suffice), workload_(workload) {}

  void Add(const Event& event) {
    if (event.kind == EventKind::kKernel) return AddKernel(event);
    if (totals_) return;
    if (event.kind == EventKind::kRange) launches_.AddRange(event);
    if (IsApiCall(event.kind)) launches_.AddCall(event);
  }

  void Finish() const {
    if (!totals_) return;
    totals_->StoreIn(workload_);
    workload_.notes.push_back({"launches_totalled",
                               "The trace is long, so only each kernel's totals were kept. Any "
                               "filter, such as --launches 1-, reads every launch."});
  }

 private:
  void AddKernel(const Event& kernel) {
    constexpr size_t kMostReadWhole = size_t{1} << 18;
    const timeline::Track& queue = tables_.Tracks()[kernel.track];
    const int32_t rank = tables_.Processes()[queue.process].rank;
    Dispatch dispatch{
        .id = std::ssize(workload_.dispatches),
        .start_ns = kernel.begin_ns,
        .end_ns = kernel.End(),
        .duration_ns = kernel.duration_ns > 0 ? static_cast<double>(kernel.duration_ns) : kUnknown,
        .kernel = Converted(kernels_, kernel.name,
                            [&] { return interner_.Kernel(tables_.Names()[kernel.name]); }),
        .gpu_id = queue.gpu,
        .rank = rank,
        .duration_from_class = kernel.duration_ns > 0 && (kernel.flags & timeline::kEstimated)};
    if (totals_) return totals_->Add(dispatch);
    dispatch.shape = ShapeOf(kernel);
    dispatch.ranges = RangesOf(kernel);
    dispatch.process = static_cast<int16_t>(
        Converted(processes_, queue.process, [&] { return processes_per_rank_[rank]++; }));
    workload_.dispatches.push_back(dispatch);
    if (totals_suffice_ && workload_.dispatches.size() > kMostReadWhole) {
      totals_.emplace();
      for (const Dispatch& earlier : std::exchange(workload_.dispatches, {})) totals_->Add(earlier);
    }
  }

  uint32_t ShapeOf(const Event& kernel) {
    return Converted(shapes_, kernel.detail, [&] {
      return interner_.Shape(kernel.detail ? native::FromRecord(tables_.Shapes()[kernel.detail])
                                           : LaunchShape{});
    });
  }

  uint32_t RangesOf(const Event& kernel) {
    const uint32_t stack = launches_.LaunchOf(kernel).ranges;
    if (stack == 0) return 0;
    return Converted(stacks_, stack, [&] {
      std::vector<std::string>& names = workload_.range_stacks.emplace_back();
      for (uint32_t i = stack; i != 0; i = launches_.Stacks()[i].parent) {
        names.push_back(tables_.Names()[launches_.Stacks()[i].name]);
      }
      std::ranges::reverse(names);
      return workload_.range_stacks.size() - 1;
    });
  }

  const timeline::Tables& tables_;
  bool totals_suffice_;
  Workload& workload_;
  Interner interner_{workload_};
  timeline::LaunchTracker launches_{tables_};
  std::vector<std::optional<uint32_t>> kernels_, shapes_, stacks_, processes_;
  std::map<int32_t, uint32_t> processes_per_rank_;
  std::optional<KernelTotals> totals_;
};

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
    DispatchReader reader(tables, options.long_trace_as_totals, workload);
    trace->ReadInOrder({}, [&](std::span<const Event> events) {
      for (const Event& event : events) reader.Add(event);
    });
    reader.Finish();
  }
  workload.timeline = std::move(trace);
  return workload;
}

}  // namespace ridge

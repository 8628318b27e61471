#include "store/timer/attribution.hpp"

#include <algorithm>
#include <cmath>
#include <ranges>
#include <set>
#include <string>
#include <tuple>

#include "base/error.hpp"
#include "base/format.hpp"
#include "base/parallel.hpp"
#include "record/chunk_file.hpp"
#include "record/codec.hpp"
#include "record/timer_slot.hpp"
#include "record/trace.hpp"
#include "select/timer_columns.hpp"
#include "store/native/layout.hpp"
#include "store/timer/timer_pass.hpp"

namespace ridge::timer {
namespace {

// Bursts that are shared out together: by pass, GPU, counters and interval.
using Tier = std::tuple<uint32_t, uint64_t, std::vector<std::string>, uint64_t>;

struct Listed {
  uint64_t offset = 0;
  int64_t begin_ns = 0;
  int64_t end_ns = 0;
  size_t samples = 0;
};

bool IsSound(const record::Burst& burst) {
  constexpr uint64_t kLongestSampleNs = 1'000'000'000;
  const std::set<std::string_view> names(burst.counters.begin(), burst.counters.end());
  return burst.values.size() == burst.counters.size() * burst.lengths_ns.size() &&
         names.size() == burst.counters.size() && !names.empty() &&
         burst.counters.front() == kActivityCounter && burst.begin_ns > 0 &&
         burst.begin_ns < int64_t{1} << 61 &&
         std::ranges::all_of(burst.lengths_ns,
                             [](uint64_t ns) { return ns > 0 && ns < kLongestSampleNs; });
}

class Attribution {
 public:
  Attribution(Recording recording, Workload& workload)
      : recording_(std::move(recording)), workload_(workload) {}

  void Run() {
    ListBursts();
    ListWork();
    for (auto tier = tiers_.begin(); tier != tiers_.end();) {
      const auto& [number, gpu, counters, interval_ns] = tier->first;
      TimerPass pass(workload_, counters);
      // The finest first, as their rates then help with the coarser ones.
      for (const auto end = tiers_.upper_bound({number, gpu, counters, UINT64_MAX}); tier != end;
           ++tier)
        AddTier(work_.at(gpu), std::get<3>(tier->first), tier->second, pass);
      Pass finished = pass.Finish();
      finished.name = Format("timer pass {}", number + 1);
      if (!finished.dispatches.empty()) workload_.passes.push_back(std::move(finished));
    }
    AddNotes();
  }

 private:
  void ListBursts() {
    record::ChunkReader reader(recording_.file);
    bool is_sound = true;
    for (std::string chunk; reader.Next() && reader.Load(chunk);) {
      const auto burst = record::Decode<record::Burst>(chunk);
      if (burst.lengths_ns.empty()) continue;
      if (!(is_sound = IsSound(burst))) break;
      if (std::ranges::max(burst.ValuesOf(0)) == 0) continue;
      tiers_[{burst.pass, burst.gpu, burst.counters, burst.interval_ns}].push_back(
          {reader.Offset(), burst.begin_ns, burst.EndNs(), burst.lengths_ns.size()});
    }
    if (is_sound && reader.End() != record::FileEnd::kCorrupt) return;
    workload_.notes.push_back({"corrupt_file", Format("{} is corrupt; only its sound part is used.",
                                                      native::NameInWorkload(recording_.file))});
  }

  void ListWork() {
    std::map<uint64_t, std::vector<Work>>& lists = recording_.transfers;
    for (DispatchIndex i = 0; i < workload_.dispatches.size(); ++i) {
      const Dispatch& launch = workload_.dispatches[i];
      const uint32_t guest = record::GuestOf(launch.launch);
      const auto gpu = recording_.gpus.find({guest, launch.gpu_id});
      if (gpu == recording_.gpus.end() || launch.disturbed || launch.end_ns <= launch.start_ns)
        continue;
      lists[gpu->second].push_back({launch.start_ns, launch.end_ns,
                                    kFirstClass + launch.launch_class, i,
                                    uint64_t{guest} << 32 | static_cast<uint32_t>(launch.stream)});
    }
    for (const auto& [tier, bursts] : tiers_)
      work_.try_emplace(std::get<1>(tier), std::move(lists[std::get<1>(tier)]));
  }

  void AddTier(const WorkList& work, uint64_t interval_ns, const std::vector<Listed>& bursts,
               TimerPass& pass) {
    constexpr size_t kSamplesInBatch = 32'768;
    // Coarse samples are nearly all of a long run's, and tell nothing of short launches.
    const int64_t shortest_ns =
        interval_ns >= record::kCoarseIntervalNs ? 4 * record::kCoarseIntervalNs : 0;
    const auto is_of_use = [&](const Work& one) {
      return one.launch != Work::kNoLaunch && one.LengthNs() >= shortest_ns &&
             !pass.HasPlenty(one.kind);
    };
    const KnownRates known = pass.Known();
    std::vector<uint64_t> batch;
    size_t samples = 0;
    shift_ns_ = 0;
    for (const Listed& burst : bursts) {
      if (std::ranges::any_of(work.Around(burst.begin_ns, burst.end_ns), is_of_use)) {
        batch.push_back(burst.offset);
        samples += burst.samples;
      }
      if (batch.empty() || (samples < kSamplesInBatch && &burst != &bursts.back())) continue;
      Shares shares = ShareOut(Fit(std::exchange(batch, {}), work), work, known);
      samples = 0;
      interrupted_ += shares.interrupted;
      shared_out_ += shares.launches.size();
      for (Share& share : shares.launches) {
        if (share.work.LengthNs() >= shortest_ns) pass.Add(std::move(share));
      }
    }
  }

  std::vector<FittedBurst> Fit(const std::vector<uint64_t>& offsets, const WorkList& work) {
    std::vector<FittedBurst> bursts(offsets.size());
    ParallelFor(offsets.size(), [&](size_t i) {
      record::ChunkReader reader(recording_.file, offsets[i]);
      std::string chunk;
      if (!reader.Next() || !reader.Load(chunk))
        throw Error("{} changed while it was read", recording_.file.string());
      bursts[i].burst = record::Decode<record::Burst>(chunk);
      bursts[i].fit = FitClock(bursts[i].burst, work, shift_ns_);
      bursts[i].lacks_own_work = recording_.omits_work;
    });
    shift_ns_ = bursts.back().fit.shift_ns;
    for (const ClockFit& fit : bursts | std::views::transform(&FittedBurst::fit)) {
      active_ns_ += fit.active_ns;
      if (fit.ShowsUnknownWork()) unexplained_ns_ += fit.unexplained_ns;
    }
    return bursts;
  }

  void AddNotes() {
    const bool has_unknown = !recording_.omits_work && unexplained_ns_ > 0.02 * active_ns_;
    if (!has_unknown && interrupted_ <= 2 + shared_out_ / 10) return;
    workload_.notes.push_back(
        {"shared_gpu",
         "Another process used the GPU too. Launches that it interrupted have no samples, and the "
         "figures of any that ran beside its work are marked as shared."});
  }

  Recording recording_;
  Workload& workload_;
  std::map<Tier, std::vector<Listed>> tiers_;
  std::map<uint64_t, WorkList> work_;
  int64_t shift_ns_ = 0;
  double active_ns_ = 0;
  double unexplained_ns_ = 0;
  size_t interrupted_ = 0;
  size_t shared_out_ = 0;
};

}  // namespace

void AddTimerPasses(Recording recording, Workload& workload) {
  if (!recording.file.empty()) Attribution(std::move(recording), workload).Run();
}

}  // namespace ridge::timer

#include "support/synthetic_job.hpp"

#include "base/parallel.hpp"
#include "record/chunk_file.hpp"
#include "record/codec.hpp"
#include "store/native/inventory.hpp"
#include "store/native/layout.hpp"
#include "store/native/rank_totals.hpp"

namespace ridge::test {
namespace {

constexpr size_t kFillerCounters = 14;  // To make up the number that a real summary reads.

record::Run MakeRun() {
  record::Run run{.plan = {.passes = {{{"dram__bytes_read.sum", "dram__bytes_write.sum"}},
                                      {{"sm__inst_executed.avg.pct_of_peak_sustained_elapsed"}}}}};
  for (size_t i = 0; i < kFillerCounters; ++i) {
    run.plan.passes[1].counters.push_back(Format("filler__{}.sum", i));
  }
  return run;
}

record::ProcessLog MakeLog(const SyntheticJob& job, int rank) {
  record::ProcessLog log{
      .process = record::Process{.rank = rank},
      .devices = {{0, "nvidia", "sm_90", "H100", {{"cu_per_gpu", "132"}, {"hbm_bw", "4000"}}}},
      .shapes = {{132, 1, 1, 256, 1, 1}},
      .finished = true};
  for (uint32_t k = 0; k < job.kernels; ++k) {
    log.kernels.push_back({Format("void kernel_{}<{}>(float*)", k, std::string(200, 'T'))});
  }
  for (uint32_t i = 0; i < job.steps * job.kernels; ++i) {
    const uint32_t step = i / job.kernels;
    const uint32_t kernel = i % job.kernels;
    const uint64_t duration_ns = uint64_t{1000} * (kernel + 1) * (rank + 1 == job.ranks ? 2 : 1);
    record::Launch& launch = log.launches.emplace_back(record::Launch{
        .sequence = i, .kernel = kernel, .number = step + 1, .duration_ns = duration_ns});
    if (step == 0) launch.readings = {{0, {1000 * static_cast<double>(duration_ns), 0}}};
    if (step == 1) launch.readings = {{1, std::vector(1 + kFillerCounters, 50.0 + rank % 2)}};
  }
  return log;
}

}  // namespace

void SyntheticJob::Write(const std::filesystem::path& folder, const CounterFilter& totalled) const {
  std::filesystem::create_directories(folder);
  native::WriteManifest(folder, {"job", ranks, true});
  ParallelFor(ranks, [&](size_t index) {
    const int rank = static_cast<int>(index);
    const std::filesystem::path run = native::RunFolder(native::RankFolder(folder, rank), 0);
    std::filesystem::create_directories(run);
    record::ChunkWriter(run / native::kRunFile).Append(record::Encode(MakeRun()));
    record::ChunkWriter(run / "process-0.rec").Append(record::Encode(MakeLog(*this, rank)));
    native::WriteInventory(run);
    if (totalled) native::WriteRankTotals(run.parent_path(), totalled);
  });
}

}  // namespace ridge::test

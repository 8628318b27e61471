#include <gmock/gmock.h>

#include "analysis/open_workload.hpp"
#include "base/quantile_sketch.hpp"
#include "record/chunk_file.hpp"
#include "record/codec.hpp"
#include "store/native/layout.hpp"
#include "store/native/rank_totals.hpp"
#include "support/analysis_helpers.hpp"
#include "support/paths.hpp"
#include "support/synthetic_job.hpp"

namespace ridge {
namespace {
namespace fs = std::filesystem;

constexpr test::SyntheticJob kJob{.ranks = 10};

bool Every(std::string_view /*counter*/) { return true; }

Analysis Summarize(const fs::path& folder, bool from_totals) {
  const Catalog& catalog = test::BuiltInCatalog();
  const OpenOptions options{.block_tokens = {"0"}, .totals_suffice = from_totals};
  Analysis analysis =
      AnalyzeTiming(std::make_shared<Workload>(OpenWorkload(catalog, folder, options)), {}, 10);
  AddMetrics(catalog, {.block_tokens = {"0"}}, analysis);
  EXPECT_EQ(analysis.workload->totals.has_value(), from_totals);
  return analysis;
}

// Nine ranks run kernel 1 five times for 2 us, and the tenth for 4 us.
void ExpectKnownAnswers(const Analysis& analysis) {
  const KernelAnalysis& top = analysis.kernels.at(0);
  EXPECT_EQ(top.short_name, "kernel_1");
  EXPECT_EQ(top.timing.count, 50);
  EXPECT_EQ(top.timing.total_ns, 110000);
  EXPECT_NEAR(top.timing.median_ns, 2000, 10);
  EXPECT_DOUBLE_EQ(top.percent, 200.0 / 3);
  EXPECT_DOUBLE_EQ(top.bottleneck.memory.percent, 25);
  // One of each rank's five launches counted that.
  ASSERT_TRUE(top.bottleneck.memory.estimate);
  EXPECT_EQ(top.bottleneck.memory.estimate->samples, 10);
  EXPECT_EQ(top.bottleneck.memory.estimate->coverage, 1);
  EXPECT_EQ(analysis.timing.count, 100);
  EXPECT_EQ(analysis.rank_balance.ranks.at(0).rank, 9);
  EXPECT_DOUBLE_EQ(analysis.rank_balance.ImbalancePercent(), 100 * (2 / 1.1 - 1));
}

TEST(JobTotals, GiveTheSummaryWithoutTheRecords) {
  const test::TempFolder folder;
  kJob.Write(folder.Path(), Every);
  ExpectKnownAnswers(Summarize(folder.Path(), false));
  for (int rank = 0; rank < kJob.ranks; ++rank) {
    fs::remove(folder.Path() / Format("rank-{}/run-0/process-0.rec", rank));
  }
  const Analysis merged = Summarize(folder.Path(), true);
  ExpectKnownAnswers(merged);
  // Odd ranks, the slow one among them, have 6 of the 11 parts of the time.
  EXPECT_DOUBLE_EQ(merged.kernels[0].bottleneck.compute.percent, 50 + 6.0 / 11);
}

TEST(JobTotals, ARankWithoutSoundOnesIsReadFromItsRecords) {
  const test::TempFolder folder;
  kJob.Write(folder.Path(), Every);
  fs::remove(folder.Path() / "rank-9/run-0/totals.rec");
  fs::resize_file(folder.Path() / "rank-3/run-0/totals.rec", 50);
  ExpectKnownAnswers(Summarize(folder.Path(), true));
}

TEST(JobTotals, ThatLackACounterAreNotUsed) {
  const test::TempFolder folder;
  kJob.Write(folder.Path(), [](std::string_view counter) { return counter.starts_with("sm__"); });
  ExpectKnownAnswers(Summarize(folder.Path(), true));
}

// The last rank ran each kernel once, for twice as long, and so never counted the second pass.
void WriteJobWithBriefRank(const fs::path& job) {
  const test::TempFolder brief;
  kJob.Write(job, Every);
  test::SyntheticJob{.ranks = 10, .steps = 1}.Write(brief.Path(), Every);
  fs::remove_all(job / "rank-9");
  fs::rename(brief.Path() / "rank-9", job / "rank-9");
}

TEST(JobTotals, SayWhatShareTheyRestOn) {
  const test::TempFolder job;
  WriteJobWithBriefRank(job.Path());
  for (const bool from_totals : {false, true}) {
    const Estimate estimate =
        Summarize(job.Path(), from_totals).kernels.at(0).bottleneck.compute.estimate.value();
    EXPECT_EQ(estimate.samples, 9);
    EXPECT_DOUBLE_EQ(estimate.coverage, 45.0 / 46);
    EXPECT_DOUBLE_EQ(estimate.time_coverage, 45.0 / 47);
  }
}

TEST(JobTotals, OfTheFirstReleaseSufficeAndPassForNoMeasurement) {
  const test::TempFolder job;
  WriteJobWithBriefRank(job.Path());
  for (const fs::path& rank : native::RankFolders(job.Path())) {
    record::RankTotals totals = native::ReadRankTotals(rank, Every);
    totals.has_bases = false;
    for (record::KernelTotals& kernel : totals.kernels)
      kernel.samples = kernel.covered_launches = {};
    fs::remove(rank / "run-0/process-0.rec");
    fs::remove(rank / "run-0/totals.rec");
    record::ChunkWriter(rank / "run-0/totals.rec").Append(record::Encode(totals));
  }
  const Analysis analysis = Summarize(job.Path(), true);
  const KernelAnalysis& top = analysis.kernels.at(0);
  EXPECT_EQ(top.timing.total_ns, 45 * 2000 + 4000);
  EXPECT_TRUE(top.timing.estimate);
  EXPECT_EQ(top.bottleneck.memory.estimate.value().time_coverage, 1);
  EXPECT_DOUBLE_EQ(top.bottleneck.compute.estimate.value().time_coverage, 45.0 / 47);
  EXPECT_TRUE(analysis.workload->totals.value().lacks_bases);
}

TEST(QuantileSketch, IsWithinHalfAPercent) {
  QuantileSketch sketch;
  for (int value = 1; value <= 100001; ++value) sketch.Add(value);
  EXPECT_NEAR(sketch.Quantile(0.5), 50001, 250);
  EXPECT_NEAR(sketch.Quantile(0.01), 1001, 5);
  EXPECT_LT(sketch.Bins().size(), 1200);
}

}  // namespace
}  // namespace ridge

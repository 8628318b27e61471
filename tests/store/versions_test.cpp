// What each version of the format stored. All are recordings of one Vulkan program, which launches
// "grow" and "work" in turn, the n-th "work" with 64 n invocations.

#include <algorithm>
#include <memory>
#include <string>
#include <vector>

#include <gmock/gmock.h>

#include "analysis/analysis.hpp"
#include "analysis/program/summary.hpp"
#include "import/import.hpp"
#include "support/paths.hpp"
#include "support/run_ridge.hpp"

namespace ridge {
namespace {

using testing::ElementsAre;
using testing::StartsWith;

struct Stored {
  const char* fixture;
  double first_ns;
  double last_ns;
  bool has_counters;
  uint64_t events;  // 0 if it has no timeline.
  double kernels_ns;
};

class Version : public testing::TestWithParam<Stored> {};

TEST_P(Version, OpensWhole) {
  const Stored& stored = GetParam();
  const auto workload = std::make_shared<Workload>(
      ImportWorkload(test::SourcePath(std::string("tests/fixtures/") + stored.fixture)));
  EXPECT_EQ(workload->name, stored.fixture);
  EXPECT_EQ(workload->devices.at(0).model, "llvmpipe");
  ASSERT_EQ(workload->dispatches.size(), 12);
  EXPECT_EQ(workload->dispatches.front().duration_ns, stored.first_ns);
  const Dispatch& last = workload->dispatches.back();
  EXPECT_EQ(last.duration_ns, stored.last_ns);
  EXPECT_EQ(workload->kernels[last.kernel].name, "work");
  EXPECT_EQ(workload->shapes[last.shape].grid_size, 384);

  std::vector<double> invocations(12);
  for (const Pass& pass : workload->passes) {
    const CounterColumn* column = pass.Find("vulkan__invocations");
    for (size_t row = 0; column && row < pass.dispatches.size(); ++row)
      invocations[pass.dispatches[row]] = column->values[row];
  }
  EXPECT_EQ(workload->passes.empty(), !stored.has_counters);
  if (stored.has_counters) {
    EXPECT_THAT(invocations, ElementsAre(2, 64, 2, 128, 2, 192, 2, 256, 2, 320, 2, 384));
  }

  const Analysis analysis = AnalyzeTiming(workload, {}, 1);
  EXPECT_EQ(analysis.timing.total_ns, stored.kernels_ns);
  ASSERT_EQ(analysis.wall_time != nullptr, stored.events > 0);
  if (stored.events == 0) return;
  EXPECT_EQ(analysis.wall_time->event_count, stored.events);
  EXPECT_EQ(analysis.wall_time->gpu_uses[timeline::Use::kKernels], stored.kernels_ns);
}

INSTANTIATE_TEST_SUITE_P(
    Recorded, Version,
    testing::Values(Stored{"profile-v1", 163'880'295, 17'586, true, 12, 288'841'513},
                    Stored{"merge-v1", 29'421'622, 21'712, true, 0, 30'052'762},
                    Stored{"profile-v2", 2'478'356, 53'219, true, 45, 21'091'892},
                    Stored{"trace-v2", 973'111, 28'903, false, 43, 1'650'170},
                    Stored{"merge-v2", 973'111, 28'903, true, 43, 1'650'170}));

TEST(RecordedDecodeLoop, OpensWithItsIdleGpu) {
  SKIP_WITHOUT_SHARED_DATA();
  const test::Outcome outcome =
      test::RunRidge({"analyze", "-p", test::SharedPath("field/recordings/decode")});
  EXPECT_THAT(outcome.out, StartsWith("python3: the GPU is nearly always idle"));
  EXPECT_LE(std::ranges::count(outcome.out + outcome.err, '\n'), 45);
}

}  // namespace
}  // namespace ridge

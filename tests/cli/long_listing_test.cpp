#include <algorithm>
#include <string>

#include <gmock/gmock.h>

#include "support/paths.hpp"
#include "support/run_ridge.hpp"
#include "support/synthetic_trace.hpp"

namespace ridge::test {
namespace {

TEST(Listing, StreamsTheLaunchesOfATraceThatIsTooLongToHold) {
  constexpr int kSteps = 540;
  const TempFolder folder;
  const std::string trace = folder.Path() / "trace";
  SyntheticTrace{kSteps}.Write(trace);
  const auto dispatches = [](const Outcome& outcome) {
    return outcome.out.substr(outcome.out.find("0.2 Dispatch List"));
  };

  const Outcome streamed = RunRidge({"analyze", "-p", trace, "--list-stats"});
  ASSERT_THAT(streamed.err, testing::HasSubstr("The trace is long"));
  constexpr int kHeadingLines = 3;
  EXPECT_EQ(std::ranges::count(dispatches(streamed), '\n'),
            kHeadingLines + kSteps * SyntheticTrace::kKernelsPerStep);
  const Outcome held = RunRidge({"analyze", "-p", trace, "--list-stats", "--launches", "1-"});
  EXPECT_TRUE(dispatches(streamed) == dispatches(held));
}

}  // namespace
}  // namespace ridge::test

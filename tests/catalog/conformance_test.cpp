#include <gmock/gmock.h>

#include "support/paths.hpp"
#include "support/run_ridge.hpp"

namespace ridge {
namespace {

TEST(Conformance, EveryValueOfRocprofComputeIsReproduced) {
  SKIP_WITHOUT_SHARED_DATA();
  const test::Outcome outcome =
      test::RunProgram({test::SharedPath("conformance/check"), test::BuildPath("ridge")});
  EXPECT_EQ(outcome.status, 0) << outcome.out << outcome.err;
  EXPECT_THAT(outcome.out, testing::EndsWith("69044 passed, 0 failed\n"));
}

}  // namespace
}  // namespace ridge

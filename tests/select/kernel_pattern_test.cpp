#include "select/kernel_pattern.hpp"

#include <gmock/gmock.h>

#include "select/dispatch_ids.hpp"
#include "support/errors.hpp"

namespace ridge {
namespace {
using testing::ElementsAre;
using testing::HasSubstr;

std::optional<bool> Matches(const std::string& pattern, const std::string& name) {
  return KernelPattern(pattern).Matches(name);
}

TEST(KernelPattern, IsPartOfANameAsTypedOrAsAnExpression) {
  const std::string name = "void gemm<64>(float*, int)";
  for (const char* pattern :
       {"gemm", "(float*", R"(^void g.*<\d+>)", "(?i)GEMM", "conv|gemm", R"(int\)$)",
        R"(\Q(float*)", "[[:digit:]]{2}", "(?P<n>64)", R"([\w-.]+<)"}) {
    EXPECT_EQ(Matches(pattern, name), true) << pattern;
  }
  for (const char* pattern : {"GEMM", "^gemm", "gemm$", "(double*", "x)|(gemm"}) {
    EXPECT_EQ(Matches(pattern, name), false) << pattern;
  }
}

TEST(KernelPattern, AnswersWhereBacktrackingAloneWouldNot) {
  const std::string name = std::string(40, 'a') + "!" + std::string(3000, 'b') + "gemm";
  EXPECT_EQ(Matches("(a+)+$", name), false);
  EXPECT_EQ(Matches("(.*)*x", name), false);
  EXPECT_EQ(Matches(".*b.*b.*b.*b.*x", name), false);
  EXPECT_EQ(Matches("(a*)*x|gemm", name), true);
  EXPECT_EQ(Matches(".+conv", name), false);
}

TEST(KernelFilter, GivesUpOnAPatternThatWouldNeverEnd) {
  const std::string name = std::string(60, 'a') + "!x";
  const KernelFilter filter({R"((a*)*\1x)"}, {});
  EXPECT_FALSE(filter.Takes(name));
  const std::vector<std::string_view> rows{name};
  EXPECT_THAT(test::ErrorOf([&] { std::ignore = filter.ChooseAmong(rows); }),
              HasSubstr("takes too long"));
}

TEST(KernelFilter, NumbersAreRowsOnlyInAFinishedRecording) {
  const KernelFilter filter({"1", "copy"}, {"slow"});
  const std::vector<std::string_view> rows{"gemm_128", "relu", "copy", "slow_copy"};
  EXPECT_THAT(filter.ChooseAmong(rows), ElementsAre(false, true, true, false));
  EXPECT_TRUE(filter.Takes("gemm_128"));
  EXPECT_FALSE(filter.Takes("relu"));
}

TEST(DispatchIds, AnExpressionMatchesTheWholeId) {
  const DispatchIds ids({}, {R"((1[7-9]|[23]\d|4[0-8]))", "1|10"});
  for (int id = 0; id < 200; ++id)
    EXPECT_EQ(ids.Contains(id), (id >= 17 && id <= 48) || id == 1 || id == 10) << id;
}

}  // namespace
}  // namespace ridge

// The stated limits that are cheap to reach: an input at one is read, and one past it refused.

#include "store/build/limits.hpp"

#include <gmock/gmock.h>

#include "base/format.hpp"
#include "import/import.hpp"
#include "support/errors.hpp"
#include "support/paths.hpp"

namespace ridge::test {
namespace {

using testing::HasSubstr;

const std::string kHeader = "Dispatch_ID,Kernel_Name,Grid_Size";
const std::string kLongHeader = kHeader + ",Counter_Name,Counter_Value\n";

// `write` makes an input of some size.
void ExpectLimit(size_t limit, const std::string& refusal, auto write) {
  const TempFolder at;
  write(at, limit);
  EXPECT_NO_THROW(ImportWorkload(at.Path()));
  const TempFolder past;
  write(past, limit + 1);
  EXPECT_THAT(ErrorOf([&] { ImportWorkload(past.Path()); }), HasSubstr(refusal));
}

std::string Repeated(size_t count, fmt::format_string<size_t&> pattern) {
  std::string text;
  for (size_t i = 0; i < count; ++i) text += Format(pattern, i);
  return text;
}

TEST(Limits, Line) {
  ExpectLimit(limits::kLineBytes, "line 3 is longer", [](const TempFolder& folder, size_t bytes) {
    folder.Write("pmc_perf.csv", kHeader + "\n0,k,64\n" + std::string(bytes, ' ') + "\n");
  });
}

TEST(Limits, Columns) {
  ExpectLimit(limits::kCounters, "16384 columns", [](const TempFolder& folder, size_t count) {
    folder.Write("pmc_perf.csv", kHeader + Repeated(count - 3, ",C{}") + "\n0,k,64" +
                                     Repeated(count - 3, ",{}") + "\n");
  });
}

TEST(Limits, Counters) {
  ExpectLimit(limits::kCounters, "16384 counters", [](const TempFolder& folder, size_t count) {
    folder.Write("pmc_perf.csv", kLongHeader + Repeated(count, "0,k,64,C{},1\n"));
  });
}

TEST(Limits, SetsOfCounters) {
  ExpectLimit(limits::kCounterSets, "1024 different sets",
              [](const TempFolder& folder, size_t count) {
                folder.Write("pmc_perf.csv", kLongHeader + Repeated(count, "{0},k,64,C{0},1\n"));
              });
}

TEST(Limits, NestingOfJson) {
  ExpectLimit(limits::kNesting, "nested deeper", [](const TempFolder& folder, size_t depth) {
    folder.Write("a.json", R"([{"ph":"i","ts":1,"a":)" + std::string(depth - 2, '[') +
                               std::string(depth - 2, ']') + "}]");
  });
}

TEST(Limits, ValuesInAJsonRecord) {
  ExpectLimit(limits::kRecordValues, "1048576 values", [](const TempFolder& folder, size_t count) {
    std::string text = R"([{"ph":"i","ts":1)";
    for (size_t i = 2; i < count; ++i) text += R"(,"a":1)";
    folder.Write("a.json", text + "}]");
  });
}

TEST(Limits, DepthOfTheSearch) {
  ExpectLimit(limits::kSearchDepth, "no recording", [](const TempFolder& folder, size_t depth) {
    folder.Write(Repeated(depth, "d{}/") + "pmc_perf.csv", kHeader + "\n0,k,64\n");
  });
}

}  // namespace
}  // namespace ridge::test

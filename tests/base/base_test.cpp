#include <atomic>
#include <vector>

#include <gmock/gmock.h>

#include "base/file.hpp"
#include "base/parallel.hpp"
#include "base/statistics.hpp"
#include "base/terminal_text.hpp"
#include "base/text.hpp"
#include "support/errors.hpp"
#include "support/paths.hpp"

namespace ridge {
namespace {
namespace fs = std::filesystem;
using test::ErrorOf;
using testing::ElementsAre;
using testing::HasSubstr;

TEST(Text, NumbersMustFillTheText) {
  EXPECT_EQ(ParseNumber(" 1.5e3\r"), 1500);
  EXPECT_EQ(ParseInteger("9007199254740993"), 9007199254740993);
  for (const char* text : {"", "12x", "nan", "inf", "1,5"}) EXPECT_FALSE(ParseNumber(text)) << text;
}

TEST(TerminalText, CutsBetweenCodePoints) {
  EXPECT_EQ(ElideEnd("größenwahn", 6), "größ..");
  EXPECT_EQ(ElideMiddle("abcdefghijklmnop", 12), "abcdefg..nop");
  EXPECT_THAT(Wrap("one two threefourfive", 8), ElementsAre("one two", "threefou", "rfive"));
}

TEST(TerminalText, WideCharactersTakeTwoColumns) {
  EXPECT_EQ(DisplayWidth("矩阵乘法_k─"), 11);
  EXPECT_EQ(CountCharacters("矩阵乘法_k─"), 7);
  EXPECT_EQ(PadRight("矩阵", 5), "矩阵 ");
  EXPECT_EQ(ElideEnd("矩阵乘法", 7), "矩阵..");
  EXPECT_EQ(ElideMiddle("一二三四五六七八", 12), "一二三..八");
  EXPECT_THAT(Wrap("矩阵乘法", 5), ElementsAre("矩阵", "乘法"));
  EXPECT_THAT(Wrap("矩阵", 1), ElementsAre("矩", "阵"));
}

TEST(TerminalText, ControlCharactersAreReplaced) {
  EXPECT_EQ(Printable("a\x1b[31m\nµ\xc2\x9b"), "a?[31m?µ?");
}

TEST(Statistics, QuantilesInterpolate) {
  std::vector<double> values{40, 10, 30, 20};
  EXPECT_EQ(Quantile(values, 0.25), 17.5);
  EXPECT_EQ(Median(values), 25);
  EXPECT_EQ(Quantile(values, 1), 40);
}

TEST(Parallel, VisitsEachIndexOnceAndRethrows) {
  std::atomic<size_t> sum = 0;
  ParallelFor(101, [&](size_t i) { sum += i; });
  EXPECT_EQ(sum, 5050);
  EXPECT_EQ(ErrorOf([] { ParallelFor(9, [](size_t i) { throw Error("at {}", i); }); }), "at 0");
}

TEST(Publish, KeepsTheOldFileUnlessAskedAndSuccessful) {
  const test::TempFolder folder;
  const fs::path target = folder.Write("report.txt", "old");
  const auto write = [](const fs::path& path) { WriteFile(path, "new"); };
  const auto fail = [&](const fs::path& path) {
    write(path);
    throw Error("disk full");
  };
  EXPECT_THAT(ErrorOf([&] { Publish(target, IfExists::kRefuse, write); }),
              HasSubstr("--overwrite"));
  EXPECT_EQ(ErrorOf([&] { Publish(target, IfExists::kReplace, fail); }), "disk full");
  EXPECT_EQ(ReadSmallFile(target), "old");
  Publish(target, IfExists::kReplace, write);
  EXPECT_EQ(ReadSmallFile(target), "new");
  EXPECT_EQ(std::distance(fs::directory_iterator(folder.Path()), {}), 1);
}

TEST(File, InsideMeansWholeComponents) {
  EXPECT_TRUE(IsInside("/a/b/c", "/a/b/"));
  EXPECT_TRUE(IsInside("/a/b", "/a/b"));
  EXPECT_FALSE(IsInside("/a/bc", "/a/b"));
}

}  // namespace
}  // namespace ridge

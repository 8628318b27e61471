// What holds for any table, however it was saved or damaged.

#include <numeric>
#include <random>

#include <gmock/gmock.h>
#include <rapidcheck.h>

#include "base/error.hpp"
#include "base/text.hpp"
#include "import/csv/csv_row.hpp"
#include "import/import.hpp"
#include "store/workload/faults.hpp"
#include "support/imported.hpp"

namespace ridge::test {
namespace {

namespace fs = std::filesystem;

size_t Below(size_t limit) { return *rc::gen::resize(100, rc::gen::inRange<size_t>(0, limit)); }

std::string Quoted(std::string_view text) {
  std::string quoted = "\"";
  for (const char c : text) quoted.append(c == '"' ? 2 : 1, c);
  return quoted + '"';
}

TEST(Numbers, GroupingAndDecimalMarks) {
  using enum DecimalMark;
  EXPECT_EQ(PlainNumber("1,234,567.5", kUnclear), "1234567.5");
  EXPECT_EQ(PlainNumber("1.234.567,5", kPoint), "1234567.5");
  EXPECT_EQ(PlainNumber("12,34,567", kPoint), "1234567");
  EXPECT_EQ(PlainNumber("1\u202F234,5", kUnclear), "1234.5");
  EXPECT_EQ(PlainNumber("1,62068E+14", kUnclear), "1.62068E+14");
  EXPECT_EQ(PlainNumber("1,234", kPoint), "1234");
  EXPECT_EQ(PlainNumber("1,234", kComma), "1.234");
  EXPECT_EQ(PlainNumber("1,234", kUnclear), std::nullopt);
  EXPECT_EQ(PlainNumber("1,2,3", kPoint), std::nullopt);
}

TEST(Numbers, TimestampsKeepEveryDigitAndKnowTheirResolution) {
  EXPECT_EQ(ParseTimestamp("13386742234691895.25")->ns, 13386742234691895);
  EXPECT_EQ(ParseTimestamp("13386742234691895.25")->fraction, 0.25);
  EXPECT_EQ(ParseTimestamp("1.62068E+14")->resolution_ns, 1e9);
  EXPECT_EQ(ParseTimestamp("1.3386742234691896e+16")->resolution_ns, 1);
  EXPECT_FALSE(ParseTimestamp("18446744073709551615"));
}

TEST(Properties, TheFastDigitParserAgreesWithTheLibrary) {
  EXPECT_TRUE(rc::check([] {
    std::string text(Below(18), '0');
    for (char& c : text) c = static_cast<char>(Below(30) == 0 ? Below(256) : '0' + Below(10));
    const std::string padded = text + "12345678";
    const bool is_digits = !text.empty() && text.size() <= 16 &&
                           text.find_first_not_of("0123456789") == std::string::npos;
    RC_ASSERT(ParseDigits({padded.data(), text.size()}) == (is_digits ? std::stoll(text) : -1));
  }));
}

TEST(Properties, ARowSplitsIntoTheCellsItWasMadeOf) {
  EXPECT_TRUE(rc::check([] {
    std::vector<std::string> cells(1 + Below(20));
    std::vector<std::string> written;
    for (std::string& cell : cells) {
      for (size_t length = Below(40); length > 0; --length) cell += "ab,;\"("[Below(6)];
      written.push_back(cell.find_first_of(",\"") == std::string::npos ? cell : Quoted(cell));
    }
    const std::string line = Join(written, ",");
    const std::string padded = line + "\",\"," + std::string(CsvRow::kPadding, ',');
    Damage damage;
    CsvRow row({}, damage);
    RC_ASSERT(row.Split({padded.data(), line.size()}));
    RC_ASSERT(row.Size() == cells.size());
    for (size_t i = 0; i < cells.size(); ++i) RC_ASSERT(row.Text(i) == cells[i]);
  }));
}

// A random program, with what a profiler would measure for each launch.
struct Program {
  explicit Program(size_t launches) : random(Below(1 << 30)) {
    for (size_t i = 0; i < launches; ++i) {
      kernels.push_back(random() % 3);
      durations.push_back(static_cast<double>(1 + random() % 100'000));
      waves.push_back(static_cast<double>(random() >> (11 + random() % 53)));
    }
  }

  [[nodiscard]] std::string Table(const std::vector<size_t>& order, bool is_long,
                                  std::string_view separator = ",",
                                  std::string_view line_end = "\n") const {
    std::vector<std::string> cells = {"Dispatch_ID",   "Kernel_Name",
                                      "Grid_Size",     "Start_Timestamp",
                                      "End_Timestamp", is_long ? "Counter_Value" : "SQ_WAVES"};
    if (is_long) cells.insert(cells.end() - 1, "Counter_Name");
    std::string text = Join(cells, separator).append(line_end);
    for (const size_t i : order) {
      const uint64_t start = (uint64_t{1} << 60) + i * 1'000'001;
      cells = {std::to_string(i),
               Format("\"k{}<a, b>(c; d)\"", kernels[i]),
               "64",
               std::to_string(start),
               std::to_string(start + static_cast<uint64_t>(durations[i])),
               Format("{:.0f}", waves[i])};
      if (is_long) cells.insert(cells.end() - 1, "SQ_WAVES");
      text += Join(cells, separator).append(line_end);
    }
    return text;
  }

  std::vector<size_t> Order(bool shuffled) {
    std::vector<size_t> order(kernels.size());
    std::iota(order.begin(), order.end(), 0);
    if (shuffled) std::ranges::shuffle(order, random);
    return order;
  }

  std::mt19937_64 random;
  std::vector<size_t> kernels;
  std::vector<double> durations, waves;
};

TEST(Properties, NeitherRowOrderNorTheWayOfSavingChangesAWorkload) {
  EXPECT_TRUE(rc::check([] {
    // Some tables span several blocks, and batches of them.
    Program program(Below(25) == 0 ? 60'000 : 1 + Below(50));
    const std::string separator(1, ",;\t"[Below(3)]);
    const char* line_end = std::array{"\n", "\r\n", "\r", "\n\n"}[Below(4)];
    std::string text = program.Table(program.Order(true), Below(2) == 0, separator, line_end);
    if (Below(2) == 0) text = ToLower(text);
    if (Below(2) == 0) text = Format("My profile{}{}", line_end, text);
    if (Below(2) == 0) text = "\xEF\xBB\xBF" + text;
    const TempFolder folder;
    const Workload workload = ImportWorkload(folder.Write("pmc_perf.csv", text));
    RC_ASSERT(Durations(workload) == program.durations);
    RC_ASSERT(Values(workload, "SQ_WAVES") == program.waves);
  }));
}

TEST(Properties, ATableCutAnywhereGivesNoWrongNumber) {
  EXPECT_TRUE(rc::check([] {
    Program program(2 + Below(4));
    const std::string text = program.Table(program.Order(false), Below(2) == 0);
    const TempFolder folder;
    const Workload workload =
        ImportWorkload(folder.Write("pmc_perf.csv", text.substr(0, text.size() - Below(60))));
    RC_ASSERT(workload.dispatches.size() + 1 >= program.waves.size());
    for (size_t i = 0; i < workload.dispatches.size(); ++i) {
      const double waves = Values(workload, "SQ_WAVES")[i];
      RC_ASSERT(waves == program.waves[i] ||
                (waves == kNone && !Notes(workload, "cut_off").empty()));
      RC_ASSERT(Durations(workload)[i] == program.durations[i]);
    }
  }));
}

TEST(Properties, RowsLostFromOnePassNeverMisplaceTheRest) {
  EXPECT_TRUE(rc::check([] {
    Program program(2 + Below(30));
    const TempFolder folder;
    folder.Write("timestamps.csv", program.Table(program.Order(true), false));
    std::vector<size_t> kept = program.Order(true);
    kept.resize(1 + Below(kept.size()));
    const Workload workload =
        ImportWorkload(folder.Write("pmc_perf.csv", program.Table(kept, false)));
    RC_ASSERT(workload.dispatches.size() == kept.size());
    for (const Dispatch& dispatch : workload.dispatches)
      RC_ASSERT(dispatch.duration_ns == program.durations[dispatch.id]);
  }));
}

class DamagedSample : public testing::TestWithParam<const char*> {};

TEST_P(DamagedSample, GivesASoundWorkloadOrAnError) {
  EXPECT_TRUE(rc::check([] {
    const Sample sample(GetParam());
    std::vector<std::string> files;
    for (const fs::directory_entry& entry : fs::directory_iterator(sample.Path())) {
      if (entry.is_regular_file()) files.push_back(entry.path().filename());
    }
    std::ranges::sort(files);
    for (size_t edits = 1 + Below(4); edits > 0; --edits) {
      const std::string& file = files[Below(files.size())];
      std::string text = sample.Read(file);
      const std::string inserted = Below(2) == 0 ? text.substr(Below(text.size() + 1), Below(90))
                                                 : std::string(1, "\",\n-.e9{"[Below(8)]);
      sample.Write(file, text.replace(Below(text.size() + 1), Below(8), inserted));
    }
    try {
      RC_ASSERT(FirstFault(ImportWorkload(sample.Path())).empty());
    } catch (const Error& error) {
      RC_ASSERT(std::string_view(error.what()).find(sample.Path().string()) !=
                std::string_view::npos);
    }
  }));
}

INSTANTIATE_TEST_SUITE_P(Properties, DamagedSample,
                         testing::Values("synthetic-mi200", "formats/long", "formats/collector",
                                         "formats/rocprof", "formats/rocprofv3-csv",
                                         "formats/rocprofv3-json", "formats/ncu-details",
                                         "formats/ncu-raw"));

}  // namespace
}  // namespace ridge::test

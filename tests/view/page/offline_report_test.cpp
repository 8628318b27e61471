#include <map>
#include <string>
#include <vector>

#include <gmock/gmock.h>
#include <yaml-cpp/binary.h>
#include <zlib.h>

#include "support/paths.hpp"
#include "support/report_json.hpp"
#include "support/synthetic_trace.hpp"
#include "view/page/built_in_page.hpp"

namespace ridge::test {
namespace {

class OfflinePage : public testing::Test {
 protected:
  void SetUp() override {
    if (BuiltInPage().empty()) GTEST_SKIP() << "Ridge was built without its web page";
  }

  // Those of the one workload.
  Json Documents(const std::vector<std::string>& filters = {}) {
    std::vector<std::string> arguments{"analyze",       "-p", workload_, "--output-format", "html",
                                       "--output-name", "-"};
    arguments.insert(arguments.end(), filters.begin(), filters.end());
    const std::string page = RunRidge(arguments).out;
    constexpr std::string_view kSlot = R"(<script id="report" type="application/octet-stream">)";
    const size_t begin = page.find(kSlot) + kSlot.size();
    const auto deflated = YAML::DecodeBase64(page.substr(begin, page.find('<', begin) - begin));
    std::vector<Bytef> text(size_t{32} << 20);
    uLongf size = text.size();
    EXPECT_EQ(uncompress(text.data(), &size, deflated.data(), deflated.size()), Z_OK);
    return Json::parse(text.data(), text.data() + size)["workloads"][0];
  }

  TempFolder folder_;
  std::filesystem::path workload_ = folder_.Path() / "synthetic";
};

TEST_F(OfflinePage, OfALongTraceHasTheTimesOfAllLaunchesAndEstimatedMetrics) {
  SyntheticTrace{.steps = 530}.Write(workload_);
  const Json excerpt = Documents();
  const Json whole = Documents({"--launches", "1-"});
  EXPECT_EQ(excerpt["dispatches"]["total"], 530 * SyntheticTrace::kKernelsPerStep);
  EXPECT_TRUE(excerpt["dispatches"] == whole["dispatches"]);
  for (const char* key :
       {"recorded", "total_ns", "min_ns", "max_ns", "histogram", "top_dispatches"}) {
    EXPECT_EQ(excerpt["overview"].at(key), whole["overview"].at(key)) << key;
  }
  const Json& top = excerpt["overview"]["kernels"][0];
  EXPECT_EQ(top["max_ns"], whole["overview"]["kernels"][0]["max_ns"]);

  size_t estimates = 0;
  for (const Json& table : excerpt["metrics"]["per_kernel"]) {
    for (const Json& cell : table["subjects"][1]["cells"]) {
      if (cell.is_string()) continue;
      EXPECT_EQ(cell.at("estimate")["coverage"], 1000 / top["count"].get<double>());
      ++estimates;
    }
  }
  EXPECT_GT(estimates, 5);
}

// The second and third of its four steps are counted.
TEST_F(OfflinePage, OfAProfileHasItsWholeTimelineAndMarksWhatCountingDisturbed) {
  SyntheticTrace{.steps = 4, .as = SyntheticTrace::As::kProfile}.Write(workload_);
  const Json documents = Documents();
  EXPECT_EQ(documents["overview"]["has_counters"], true);
  const Json& window = documents["timeline"]["window"];
  std::map<std::string, size_t> slices;
  for (const Json& track : window["tracks"]) {
    for (const Json& row : track.value("rows", Json::array())) {
      for (const size_t name : row["name"]) {
        ++slices[window["kinds"][name].get<std::string>() + " " +
                 window["doubts"][name].get<std::string>()];
      }
    }
  }
  EXPECT_THAT(slices, testing::IsSupersetOf(std::map<std::string, size_t>{{"kernel ", 992},
                                                                          {"kernel disturbed", 992},
                                                                          {"pause disturbed", 2},
                                                                          {"copy ", 4},
                                                                          {"range ", 12}}));
}

}  // namespace
}  // namespace ridge::test

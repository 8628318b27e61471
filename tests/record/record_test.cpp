// The stored format, on synthetic data.

#include <cmath>

#include <gmock/gmock.h>

#include "base/file.hpp"
#include "import/import.hpp"
#include "record/chunk_file.hpp"
#include "record/codec.hpp"
#include "record/hash.hpp"
#include "record/records.hpp"
#include "store/native/layout.hpp"
#include "store/native/native.hpp"
#include "support/errors.hpp"
#include "support/paths.hpp"
#include "support/workload_builder.hpp"

namespace ridge {
namespace {

namespace fs = std::filesystem;
using testing::ElementsAre;
using testing::HasSubstr;

// A run of three chunks with one launch each.
class Recording : public testing::Test {
 protected:
  Recording() {
    fs::create_directories(file_.parent_path());
    native::WriteManifest(folder_.Path(), {"test"});
    record::ChunkWriter(file_.parent_path() / native::kRunFile)
        .Append(record::Encode(record::Run{.plan = {.passes = {{{"a__x.sum"}}}}}));
    record::ChunkWriter writer(file_);
    record::ProcessLog log{record::Process{}, {{0, "nvidia", "sm_90", "H100"}}, {{"k"}}, {{}}};
    for (uint64_t i = 0; i < 3; ++i) {
      log.launches = {{.sequence = i, .duration_ns = 100 + i, .readings = {{0, {5}}}}};
      log.finished = i == 2;
      // Field 1000, a text, is a record of some later version.
      writer.Append(record::Encode(std::exchange(log, {})) + "\xc2\x3e\x02hi");
      ends_.push_back(fs::file_size(file_));
    }
    bytes_ = ReadSmallFile(file_);
  }

  Workload ReadWith(const std::string& bytes) {
    WriteFile(file_, bytes);
    return ImportWorkload(folder_.Path());
  }

  test::TempFolder folder_;
  fs::path file_ = folder_.Path() / "rank-0/run-0/process-0.rec";
  std::vector<size_t> ends_;
  std::string bytes_;
};

TEST_F(Recording, SkipsUnknownRecords) {
  const Workload workload = ReadWith(bytes_);
  EXPECT_EQ(workload.dispatches.at(2).duration_ns, 102);
  EXPECT_THAT(workload.passes.at(0).counters.at(0).values, ElementsAre(5, 5, 5));
  EXPECT_TRUE(workload.notes.empty());
}

TEST_F(Recording, CutAnywhereGivesTheWholeChunks) {
  for (size_t size = ends_[0]; size < bytes_.size(); ++size) {
    const Workload workload = ReadWith(bytes_.substr(0, size));
    EXPECT_EQ(workload.dispatches.size(), size < ends_[1] ? 1U : 2U);
    EXPECT_EQ(workload.notes.at(0).code, "partial_recording");
  }
  EXPECT_THAT(test::ErrorOf([&] { ReadWith(bytes_.substr(0, 10)); }), HasSubstr("ends early"));
}

TEST_F(Recording, AnyChangedByteIsNoticed) {
  for (size_t at = ends_[0]; at < ends_[1]; ++at) {
    std::string bytes = bytes_;
    bytes[at] ^= 4;
    const Workload workload = ReadWith(bytes);
    EXPECT_EQ(workload.dispatches.size(), 1U);
    EXPECT_EQ(workload.notes.at(0).code, "corrupt_file");
  }
}

TEST_F(Recording, TooNewIsNotCorrupt) {
  bytes_[4] = record::kFormatVersion + 1;
  const uint64_t hash = record::Hash(std::string_view(bytes_).substr(0, 40));
  bytes_.replace(40, sizeof hash, reinterpret_cast<const char*>(&hash), sizeof hash);
  EXPECT_THAT(test::ErrorOf([&] { ReadWith(bytes_); }), HasSubstr("install a newer Ridge"));
  const auto error_with_manifest = [&](const char* text) {
    folder_.Write(native::kManifestFile, text);
    return test::ErrorOf([&] { ImportWorkload(folder_.Path()); });
  };
  EXPECT_THAT(error_with_manifest(R"({"format": "ridge-workload", "version": 7})"),
              HasSubstr("version 7"));
  EXPECT_THAT(error_with_manifest(R"({"format": "ridge-wor)"), HasSubstr("is corrupt"));
}

TEST_F(Recording, ACounterThatIsPlannedTwiceIsReadOnce) {
  const fs::path run = file_.parent_path() / native::kRunFile;
  fs::remove(run);
  fs::remove(file_);
  record::ChunkWriter(run).Append(
      record::Encode(record::Run{.plan = {.passes = {{{"a__x.sum", "a__x.sum", "a__y.sum"}}}}}));
  record::ProcessLog log{record::Process{}, {{0, "nvidia"}}, {{"k"}}, {{}}};
  log.launches = {{.duration_ns = 5, .readings = {{0, {5, 5, 7}}}}};
  record::ChunkWriter(file_).Append(record::Encode(log));
  const Pass pass = ImportWorkload(folder_.Path()).passes.at(0);
  ASSERT_EQ(pass.counters.size(), 2U);
  EXPECT_THAT(pass.counters[0].values, ElementsAre(5));
  EXPECT_THAT(pass.counters[1].values, ElementsAre(7));
}

TEST_F(Recording, LaunchesThatReferToNothingOrNeverEndAreLeftOut) {
  fs::remove(file_);
  record::ChunkWriter(file_).Append(record::Encode(
      record::ProcessLog{record::Process{},
                         {{0, "nvidia"}},
                         {{"k"}},
                         {{}},
                         {},
                         {{.kernel = 1},
                          {.ranges = 1},
                          {.duration_ns = UINT64_MAX},
                          {.duration_ns = 5, .readings = {{1, {5}}, {0, {5, 6}}}}}}));
  const Workload workload = ImportWorkload(folder_.Path());
  EXPECT_EQ(workload.dispatches.size(), 1U);
  EXPECT_TRUE(workload.passes.at(0).dispatches.empty());
  EXPECT_EQ(workload.notes.at(0).code, "corrupt_file");
}

TEST(AssembledWorkload, IsStoredWhole) {
  constexpr int kLaunches = 70'000;  // More than one chunk's.
  test::WorkloadBuilder builder("gfx942", "merged");
  for (int i = 0; i < kLaunches; ++i)
    builder.Launch(i % 2 ? "a" : "b", 10 + i, {{"SQ_WAVES", i}}).InClass(i % 2);
  builder.Counted(1, {{"TCC_HIT[3]", kUnknown}}).Fact("num_xcd", 8);
  Workload& before = builder.Get();
  before.range_stacks.push_back({"outer", ""});
  before.shapes.at(0).agprs = 12;
  before.profiled_blocks = {"lds"};
  before.notes = {{"code", "Message."}};
  before.passes[1].duration_ns = {77};
  builder.Latest().ranges = 1;
  builder.Latest().id = -4;
  builder.Latest().rank = 3;
  builder.Latest().arguments_hash = ~uint64_t{0};

  const test::TempFolder folder;
  WriteNativeWorkload(before, folder.Path() / "w");
  const Workload after = ImportWorkload(folder.Path());
  EXPECT_EQ(after.name, "merged");
  EXPECT_EQ(after.devices.at(0).arch, "gfx942");
  EXPECT_EQ(after.devices.at(0).Fact("num_xcd"), 8);
  EXPECT_EQ(after.class_count, 2U);
  EXPECT_EQ(after.range_stacks, before.range_stacks);
  EXPECT_EQ(after.profiled_blocks, before.profiled_blocks);
  EXPECT_EQ(after.notes.at(0).message, "Message.");
  EXPECT_EQ(after.shapes.at(0).agprs, 12);
  EXPECT_TRUE(std::isnan(after.shapes.at(0).sgprs));
  const Dispatch& last = after.dispatches.at(kLaunches - 1);
  EXPECT_EQ(std::tuple(last.id, last.rank, last.ranges, last.arguments_hash, last.duration_ns),
            std::tuple(-4, 3, 1U, ~uint64_t{0}, 10.0 + kLaunches - 1));
  EXPECT_EQ(after.passes.at(0).dispatches, before.passes[0].dispatches);
  EXPECT_EQ(after.passes.at(0).counters.at(0).values, before.passes[0].counters[0].values);
  EXPECT_THAT(after.passes.at(1).duration_ns, ElementsAre(77));
  EXPECT_TRUE(std::isnan(after.passes.at(1).Find("TCC_HIT[3]")->values.at(0)));

  fs::resize_file(folder.Path() / "w/workload.rec", 1000);
  EXPECT_THAT(test::ErrorOf([&] { ImportWorkload(folder.Path()); }), HasSubstr("cut off"));
}

TEST(AssembledWorkload, ThatBreaksAPromiseOfTheModelIsCorrupt) {
  const auto error_after = [](void (*spoil)(Workload&)) {
    test::WorkloadBuilder builder("gfx942", "merged");
    builder.Launch("a", 10, {{"SQ_WAVES", 1}});
    spoil(builder.Get());
    const test::TempFolder folder;
    WriteNativeWorkload(builder.Get(), folder.Path());
    return test::ErrorOf([&] { ImportWorkload(folder.Path()); });
  };
  EXPECT_EQ(error_after([](Workload&) {}), "no error");
  EXPECT_THAT(error_after([](Workload& w) { w.dispatches[0].duration_ns = -1; }),
              HasSubstr("corrupt"));
  EXPECT_THAT(error_after([](Workload& w) { w.class_count = UINT32_MAX; }), HasSubstr("corrupt"));
}

}  // namespace
}  // namespace ridge

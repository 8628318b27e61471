// What the store is given of command lines, host names and environments.
#include "base/file.hpp"
#include "support/errors.hpp"
#include "support/private_text.hpp"
#include "team/scrub/scrub.hpp"
#include "team/store_test.hpp"

namespace ridge::test {
namespace {
namespace fs = std::filesystem;
using testing::HasSubstr;
using testing::IsEmpty;
using testing::Not;

class PrivateText : public Store {
 protected:
  // Every document, and every file as it is stored, decompressed.
  std::string Everything() {
    std::string bytes;
    const auto add = [&](const mongo::Field& document) { bytes += document.bytes; };
    mongo::Connection connection = Server().Connect();
    connection.Find({"workload_names", "names"}, mongo::Document().Text("name", Database()), {},
                    add);
    for (const std::string& collection : connection.Collections(Database()))
      connection.Find({Database(), collection}, {}, {}, add);
    return bytes + AllBytesOf(Export({"--with-private"}));
  }

  const fs::path in_ = scratch_.Path() / "in";
};

TEST_F(PrivateText, IsNotStoredAndTheReportStaysTheSame) {
  for (const std::string& name : WritePrivateRecordings(in_)) {
    SCOPED_TRACE(name);
    const auto before = FilesIn(in_ / name);
    ASSERT_THAT(Import(in_ / name), Says("Imported"));
    EXPECT_TRUE(FilesIn(in_ / name) == before);
    EXPECT_EQ(Report(Stored()), Report(in_ / name));
    const std::string stored = Everything();
    EXPECT_THAT(PrivateTextIn(stored), IsEmpty());
    EXPECT_EQ(stored.find(Mongod::kPassword), std::string::npos);
    EXPECT_THAT(Import(in_ / name), Says("holds this recording already"));
    ASSERT_THAT(Ridge({"database", "--remove", "-w", Database()}), Says("Removed"));
  }
}

TEST_F(PrivateText, ThatWasStoredOnRequestLeavesOnlyOnRequest) {
  for (const std::string& name : WritePrivateRecordings(in_)) {
    SCOPED_TRACE(name);
    ASSERT_THAT(Import(in_ / name, {"--with-private"}), Says("Imported"));
    const std::string stored = Everything();
    EXPECT_THAT(PrivateTextIn(stored), Not(IsEmpty()));
    EXPECT_EQ(stored.find("HOME_TOKEN"), std::string::npos);
    const fs::path exported = Export();
    EXPECT_THAT(PrivateTextIn(AllBytesOf(exported) + Report(Stored())), IsEmpty());
    EXPECT_THAT(Report(exported), Not(HasSubstr("corrupt")));
    ASSERT_THAT(Ridge({"database", "--remove", "-w", Database()}), Says("Removed"));
  }
}

TEST(Scrubber, RefusesARecordingThatItCannotClean) {
  using namespace std::string_view_literals;
  const TempFolder folder;
  const auto copy = [&](const char* name, std::string_view contents, Privacy privacy) {
    return team::Scrubber(privacy).Copy(folder.Write(name, contents), folder.Path() / "copy", true);
  };
  const auto refusal = [&](const char* name, std::string_view contents, Privacy privacy) {
    return ErrorOf([&] { copy(name, contents, privacy); });
  };
  for (const Privacy privacy : {Privacy::kShared, Privacy::kWithPrivate}) {
    EXPECT_THAT(refusal("a", "NVIDIA Tegra Profiler Report 1.", privacy), HasSubstr("nsys export"));
  }
  EXPECT_THAT(refusal("unknown", "\1\0"sv, Privacy::kShared), HasSubstr("--with-private"));
  EXPECT_FALSE(copy("unknown", "\1\0"sv, Privacy::kWithPrivate));
  EXPECT_THAT(
      refusal("t.json", R"([{"ph": "i", "name": "\q"}, {"ph": "i", "ts": 1}])", Privacy::kShared),
      HasSubstr("no valid JSON on line 1"));
}

TEST_F(PrivateText, OfATraceThatRidgeRanGoesWithoutANoteOfDamage) {
  Words command = {"trace", "--with-private", "--output-directory", in_, "--", "true"};
  command.insert(command.end(), PrivateArguments().begin(), PrivateArguments().end());
  ASSERT_EQ(RunRidge(command).status, 0);
  ASSERT_THAT(Import(in_), Says("Imported"));
  EXPECT_THAT(PrivateTextIn(Everything()), IsEmpty());
  EXPECT_EQ(Report(Stored()), Report(in_));
}

TEST(Scrubber, KeepsTheGpuOfRocprofsTrace) {
  const TempFolder folder;
  const fs::path copy = folder.Path() / "results.json";
  ASSERT_TRUE(
      team::Scrubber(Privacy::kShared)
          .Copy(SourcePath("tests/fixtures/formats/rocprof-chrome/results.json"), copy, true));
  EXPECT_THAT(ReadSmallFile(copy), AllOf(HasSubstr("gfx90a"), Not(HasSubstr("SomeCPU"))));
}

TEST_F(PrivateText, OfAnXPlaneIsNotStored) {
  fs::create_directories(in_);
  const std::string encode =
      "sed 's/Compute,Memset/MemcpyOther,swordfish/; s/memset_details/memalloc_details/' "
      "\"$1/fixtures/formats/xplane/node.textproto\" | "
      "protoc --encode=Space -I \"$1/import\" xplane_subset.proto > wombat17.xplane.pb";
  ASSERT_EQ(RunProgram({"sh", "-c", encode, "sh", SourcePath("tests")}, in_).status, 0);
  ASSERT_THAT(Import(in_), Says("Imported"));
  const std::string stored = Everything();
  EXPECT_THAT(PrivateTextIn(stored), IsEmpty());
  EXPECT_THAT(stored, Not(HasSubstr("hunter2")));
  EXPECT_THAT(stored, HasSubstr("Stream #13"));
  EXPECT_THAT(Report(Stored()), HasSubstr("input_reduce_fusion"));
  EXPECT_EQ(Report(Stored()), Report(in_));
}

TEST_F(PrivateText, BeyondTheDamageInAFileIsNotStoredAndTheDamageStillShows) {
  WritePrivateRecordings(in_);
  const fs::path file = *fs::directory_iterator(*fs::directory_iterator(in_ / "json"));
  const std::string whole = ReadSmallFile(file);
  WriteFile(file, whole.substr(0, whole.rfind(']')) + R"(, {"\metadata": "swordfish"}]})");
  ASSERT_THAT(Import(file), Says("Imported"));
  EXPECT_THAT(PrivateTextIn(Everything()), IsEmpty());
  EXPECT_THAT(Report(Stored()), HasSubstr("cut_off"));
}

}  // namespace
}  // namespace ridge::test

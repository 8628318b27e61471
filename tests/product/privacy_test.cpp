// Tokens planted in a program's environment and arguments. tests/team does the same for the
// database.
#include "base/file.hpp"
#include "record/chunk_file.hpp"
#include "rocm/scripted_rocm_machine.hpp"

namespace ridge::test {
namespace {
namespace fs = std::filesystem;

class Privacy : public ScriptedRocmMachine {
 protected:
  // The files below `out` that hold the text, Ridge's compressed ones too.
  [[nodiscard]] std::vector<std::string> FilesWith(std::string_view text) const {
    std::vector<std::string> names;
    for (const fs::path& file : fs::recursive_directory_iterator(Path("out"))) {
      if (!fs::is_regular_file(file)) continue;
      std::string contents = ReadSmallFile(file);
      if (file.extension() == ".rec") {
        record::ReadChunks(file, [&](std::string_view payload) { contents += payload; });
      }
      if (contents.find(text) != std::string::npos) names.push_back(file.filename());
    }
    return names;
  }
};

TEST_F(Privacy, NoWorkloadReportOrExportHoldsAPlantedToken) {
  const Outcome outcome = Shell(R"(
    set -e
    export SERVICE_TOKEN=planted1 UNREMARKABLE=planted2
    program=(sh -c 'exec scripted_hip_program launch=k,30' plain-argument --api-key planted3
             --password=planted4 https://me:planted5@example.com/x planted6a7b8c9d0e1f2a3b4c)
    mkdir out && cd out
    ridge profile --no-roof -d profiled -- "${program[@]}" >profile.log 2>&1
    ridge trace --output-directory traced -- "${program[@]}" >trace.log 2>&1
    ridge merge profiled profiled -o merged
    ridge export -p profiled --format rocprof-compute --with-private -o folder
    for w in profiled traced; do
      for format in txt csv json db; do
        ridge analyze -p $w --output-format $format --output-name $w-report
      done
      ridge analyze -p $w --output-format html --output-name $w-private --with-private
      for format in perfetto chrome dispatches; do
        ridge export -p $w --format $format --with-private -o $w.$format
      done
    done)");
  ASSERT_EQ(outcome.status, 0) << outcome.err;
  EXPECT_THAT(FilesWith("planted"), testing::IsEmpty());
  EXPECT_THAT(FilesWith("plain-argument"),
              testing::IsSupersetOf({"run.rec", "workload.rec", "profiled-report.json"}));
}

}  // namespace
}  // namespace ridge::test

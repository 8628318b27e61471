// Each file and folder of a recording is emptied, cut or deleted in turn, and the loss must be
// told. New recordings are made on the stand-in for ROCm; those of the first release are recorded.
#include <gmock/gmock.h>

#include "base/error.hpp"
#include "base/file.hpp"
#include "collectors/rocm/scripted_rocm_machine.hpp"
#include "record/chunk_file.hpp"
#include "store/workload/notes.hpp"

namespace ridge::test {
namespace {
namespace fs = std::filesystem;

using testing::HasSubstr;

class Loss : public ScriptedRocmMachine {
 protected:
  Loss() {
    folder_.Write("a", "TA_A");
    folder_.Write("b", "TA_B");
    folder_.Write("knows", "knows=GRBM_GUI_ACTIVE,TA_A,TA_B");
    // Two processes, each with several chunks.
    folder_.Write("program",
                  "for i in 1 2; do scripted_hip_program @knows launch=k,3 sync sleep=250 "
                  "launch=k,3 sync $@; done");
  }

  void Run(const std::string& command) {
    last_ = Shell(command);
    ASSERT_EQ(last_.status, 0) << last_.err;
  }

  void RunJob(int ranks, const std::string& command) {
    Run(Format("for r in $(seq {} -1 0); do PMI_RANK=$r PMI_SIZE={} ridge {} || exit; done",
               ranks - 1, ranks, command));
  }

  // The notes on lost data, or the error if nothing is left to read.
  static std::string LossesOf(const fs::path& workload) {
    try {
      std::string text;
      for (const Note& note : ImportWorkload(workload).notes) {
        if (IsAboutLoss(note)) text += note.message + "\n";
      }
      return text;
    } catch (const Error& error) {
      return error.what();
    }
  }

  // Cuts the file or, with no size, deletes it, in a fresh copy that is named `damaged`.
  std::string LossesAfter(const fs::path& workload, const fs::path& name,
                          std::optional<uintmax_t> size = {}) const {
    const fs::path copy = Path("damaged");
    fs::remove_all(copy);
    fs::copy(workload, copy, fs::copy_options::recursive);
    for (const fs::path& entry : fs::recursive_directory_iterator(copy))
      fs::permissions(entry, fs::perms::owner_write, fs::perm_options::add);
    if (size) {
      fs::resize_file(copy / name, *size);
    } else {
      EXPECT_GT(fs::remove_all(copy / name), 0) << name;
    }
    return LossesOf(copy);
  }

  // At the start of each chunk, and just inside it.
  static std::vector<uintmax_t> Cuts(const fs::path& file) {
    std::vector<uintmax_t> cuts;
    for (record::ChunkReader reader(file); reader.Next();)
      cuts.insert(cuts.end(), {reader.Offset(), reader.Offset() + 1});
    return cuts;
  }

  void ExpectEveryLossIsTold(size_t least_files) const {
    const fs::path workload = Path("w");
    ASSERT_EQ(LossesOf(workload), "");
    size_t files = 0;
    for (const fs::path& entry : fs::recursive_directory_iterator(workload)) {
      const fs::path name = entry.lexically_relative(workload);
      const bool is_file = entry.extension() == ".rec";
      if (*name.begin() == "code" || entry.filename() == "totals.rec") {
        EXPECT_EQ(LossesAfter(workload, name), "") << name;
      } else if (*name.begin() == "inventory" && exists(workload / "rank-0/finished")) {
        EXPECT_EQ(LossesAfter(workload, name), "") << "as when ranks are copied one by one";
        files += is_file;
      } else if (is_file || fs::is_directory(entry)) {
        const std::string told = *name.begin() == "inventory" ? "inventory" : name.string();
        EXPECT_THAT(LossesAfter(workload, name), HasSubstr(told));
        if (!is_file) continue;
        ++files;
        for (const uintmax_t size : Cuts(entry))
          EXPECT_THAT(LossesAfter(workload, name, size), HasSubstr(told)) << size;
      }
    }
    EXPECT_GE(files, least_files);
  }
};

TEST_F(Loss, InAProfileWithAnAppendedRun) {
  Run("ridge profile -d w --no-roof --counters a -- bash program");
  Run("ridge profile -d w --no-roof --counters b --append -- bash program");
  ExpectEveryLossIsTold(8);
}

TEST_F(Loss, InAJob) {
  RunJob(3, "profile -d w --no-roof --counters a -- scripted_hip_program @knows launch=k,3");
  ExpectEveryLossIsTold(9);
}

TEST_F(Loss, InATrace) {
  Run("ridge trace -p w -- scripted_hip_program hipGraphLaunch=k,20000 hipDeviceSynchronize");
  ASSERT_GT(Cuts(Path("w/rank-0/run-0/events-0.rec")).size(), 4);
  ExpectEveryLossIsTold(3);
}

TEST_F(Loss, InTheTraceOfAJob) {
  RunJob(2, "trace -p w -- scripted_hip_program hipLaunchKernel=k hipDeviceSynchronize");
  ExpectEveryLossIsTold(6);
}

TEST_F(Loss, InARingBuffer) {
  folder_.Write("step", "hipGraphLaunch=k,100\nhipDeviceSynchronize\nsleep=300");
  Run("ridge trace -p w --ring-buffer 1 -- scripted_hip_program $(yes @step | head -9)");
  ASSERT_FALSE(exists(Path("w/rank-0/run-0/events-0.rec")));
  ExpectEveryLossIsTold(4);
}

TEST_F(Loss, InAJobThatIsSummarisedFromItsTotals) {
  RunJob(10, "profile -d w --no-roof --counters a -- scripted_hip_program @knows launch=k,3");
  EXPECT_THAT(last_.out, HasSubstr("30 launches"));
  for (const char* name : {"rank-4", "rank-4/run-0", "rank-4/run-0/process-0.rec"}) {
    LossesAfter(Path("w"), name);
    Run("ridge analyze -p damaged");
    const bool has_totals = exists(Path("damaged/rank-4/run-0/totals.rec"));
    EXPECT_THAT(last_.out, HasSubstr(has_totals ? "30 launches" : "27 launches"));
    EXPECT_THAT(last_.err, HasSubstr(Format("{} is missing", name)));
  }
}

TEST_F(Loss, OfALaterRunThatWasKilledUntilItIsResumed) {
  const std::string profile = "ridge profile -d w --no-roof ";
  Run(profile + "--counters a -- scripted_hip_program @knows launch=j launch=k");
  const std::string killed = "-- scripted_hip_program @knows launch=j sync sleep=500 kill";
  EXPECT_EQ(Shell(profile + "--counters b --append " + killed).status, 137);
  EXPECT_THAT(LossesOf(Path("w")), HasSubstr("run-1/process-0.rec ends early"));
  Run(profile + "--resume -- scripted_hip_program @knows launch=j launch=k");
  EXPECT_EQ(LossesOf(Path("w")), "");
}

TEST_F(Loss, IsNotCoveredUpByTheNextRun) {
  Run("ridge profile -d w --no-roof --counters a -- bash program");
  Run("ridge profile -d w --no-roof --counters b --append -- bash program; rm -r w/rank-0/run-1");
  Run("ridge profile -d w --no-roof --counters b --append -- bash program");
  EXPECT_THAT(LossesOf(Path("w")), HasSubstr("rank-0/run-1 is missing"));
}

TEST_F(Loss, ShowsInEveryCommand) {
  Run("ridge profile -d w --no-roof --counters a -- bash program");
  Run("ridge profile -d v --no-roof --counters b -- bash program");
  Run("ridge profile -d w --no-roof --counters b --append -- bash program");
  Run("rm w/rank-0/run-1/process-1.rec");
  const auto tells = HasSubstr("run-1/process-1.rec is missing");
  for (const char* command :
       {"analyze -p w", "analyze -p w --all", "analyze -p v -p w", "check -p v -p w",
        "analyze -p w --output-format html", "analyze -p w --output-format db",
        "export -p w --format dispatches -o d", "export -p w --format chrome -o c",
        "export -p w --format rocprof-compute -o r", "merge w v -o m", "analyze -p m"}) {
    EXPECT_THAT(Shell(Format("ridge {}", command)).err, tells) << command;
  }
  for (const char* command : {"analyze -p w --output-format json --output-name -",
                              "analyze -p w --output-format txt --output-name -",
                              "analyze -p w --output-format csv --output-name t; cat t/notes.csv",
                              "check -p v -p w --output-format md --output-name -",
                              "check -p v -p w --output-format json --output-name -"}) {
    EXPECT_THAT(Shell(Format("ridge {}", command)).out, tells) << command;
  }
}

TEST_F(Loss, OfAMergedWorkloadIsAnError) {
  Run("ridge profile -d w --no-roof --counters a -- scripted_hip_program @knows launch=k");
  Run("ridge merge w w -o m");
  EXPECT_THAT(LossesAfter(Path("m"), "workload.rec"), HasSubstr("nor workload.rec"));
  for (const uintmax_t size : Cuts(Path("m/workload.rec")))
    EXPECT_THAT(LossesAfter(Path("m"), "workload.rec", size), HasSubstr("is cut off")) << size;
}

TEST_F(Loss, ThatARecordingWithoutAnInventoryProves) {
  const fs::path profile = SourcePath("tests/fixtures/isa/slow-line");
  const fs::path trace = SourcePath("tests/fixtures/trace-v1");
  for (const auto& [workload, name] : {std::pair{profile, "rank-0/run-0/run.rec"},
                                       {profile, "rank-0/run-0/process-0.rec"},
                                       {profile, "rank-0/run-1/run.rec"},
                                       {profile, "rank-0/run-1/process-0.rec"},
                                       {trace, "rank-0/run-0/trace.rec"},
                                       {trace, "rank-0/run-0/events-0.rec"}}) {
    ASSERT_EQ(LossesOf(workload), "");
    EXPECT_THAT(LossesAfter(workload, name), HasSubstr(fs::path(name).parent_path().string()));
    EXPECT_THAT(LossesAfter(workload, name, 0), HasSubstr(name));
    if (fs::path(name).filename() == "run.rec" || fs::path(name).stem() == "events-0") continue;
    for (const uintmax_t size : Cuts(workload / name))
      EXPECT_NE(LossesAfter(workload, name, size), "") << name << " at " << size;
  }
  EXPECT_THAT(LossesAfter(profile, "rank-0/run-0"), HasSubstr("rank-0/run-0 is missing"));
}

TEST_F(Loss, OfARanksEventsWithoutAnInventory) {
  const auto record = [&](const std::string& options) {
    RunJob(2, Format("trace -p w --overwrite {} -- bash -c 'scripted_hip_program push=r$PMI_RANK "
                     "hipLaunchKernel=k hipDeviceSynchronize pop'",
                     options));
    Run(R"(rm -r w/inventory; sed -i '/"inventory"/d' w/ridge-workload.json)");
    EXPECT_EQ(LossesOf(Path("w")), "");
  };
  record("--range r0");
  EXPECT_FALSE(exists(Path("w/rank-1/run-0/events-0.rec")));
  record("");
  EXPECT_THAT(LossesAfter(Path("w"), "rank-1/run-0/events-0.rec"), HasSubstr("is missing"));
}

TEST_F(Loss, IsNotClaimedOfWholeRecordingsOfTheFirstRelease) {
  for (const fs::path& workload : fs::directory_iterator(SourcePath("examples/workloads"))) {
    if (fs::exists(workload / "ridge-workload.json")) {
      EXPECT_EQ(LossesOf(workload), "") << workload;
    }
  }
}

}  // namespace
}  // namespace ridge::test

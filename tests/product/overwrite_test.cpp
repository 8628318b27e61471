// --overwrite deletes an earlier output, and nothing else.
#include <gmock/gmock.h>

#include "collectors/rocm/scripted_rocm_machine.hpp"

namespace ridge::test {
namespace {

using testing::HasSubstr;

class Overwrite : public ScriptedRocmMachine {
 protected:
  void SetUp() override {
    Succeeds("ridge profile -d w --no-roof --no-counters -- scripted_hip_program launch=old");
    Succeeds("cp -r w v");
  }

  void Succeeds(const std::string& command) const {
    const Outcome outcome = Shell(command);
    EXPECT_EQ(outcome.status, 0) << command << outcome.err;
  }

  [[nodiscard]] std::string Refusal(const std::string& command) const {
    const Outcome outcome = Shell(command);
    EXPECT_EQ(outcome.status, 1) << command;
    return outcome.err;
  }

  [[nodiscard]] std::string KernelOf(const std::string& name) const {
    return ImportWorkload(Path(name)).kernels.at(0).name;
  }
};

TEST_F(Overwrite, SparesAFileAnywhereInAWorkload) {
  for (const std::string name : {"w/notes.txt", "w/rank-notes.txt", "w/code/mine.cu",
                                 "w/inventory/a", "w/rank-0/log", "w/rank-0/run-0/.env"}) {
    folder_.Write(name, "mine");
    EXPECT_THAT(Refusal("ridge trace -p w --overwrite -- touch ran"), HasSubstr(name.substr(2)));
    EXPECT_THAT(Refusal("ridge merge v v -o w --overwrite"), HasSubstr("holds other files"));
    EXPECT_TRUE(remove(Path(name))) << name;
  }
  EXPECT_FALSE(exists(Path("ran")));
  Succeeds("ridge merge v v -o w --overwrite && ridge trace -p w --overwrite -- true");
}

TEST_F(Overwrite, SparesAFolderWithTheNameOfItsDraft) {
  folder_.Write(".w.new/mine", "");
  EXPECT_THAT(Refusal("ridge trace -p w --overwrite -- true"), HasSubstr("mine"));
  EXPECT_TRUE(exists(Path(".w.new/mine")));
}

TEST_F(Overwrite, SparesWhatTheProgramWroteThereAndKeepsBothRuns) {
  EXPECT_THAT(Refusal("ridge profile -d w --no-roof --no-counters --overwrite -- bash -c "
                      "'scripted_hip_program launch=new; touch w/result'"),
              HasSubstr(".w.new keeps the run"));
  EXPECT_TRUE(exists(Path("w/result")));
  EXPECT_EQ(KernelOf("w"), "old");
  EXPECT_EQ(KernelOf(".w.new"), "new");
}

TEST_F(Overwrite, SparesTheCurrentFolder) {
  for (const char* command : {"cd w; ridge trace -p . --overwrite -- true",
                              "cd w/rank-0; ridge trace -p .. --overwrite -- true",
                              "cd w; ridge merge ../v ../v -o . --overwrite",
                              "mkdir e; cd e; ridge merge ../v ../v -o ."}) {
    EXPECT_THAT(Refusal(command), HasSubstr("would remove the current folder"));
  }
  EXPECT_EQ(KernelOf("w"), "old");
}

TEST_F(Overwrite, SparesAFileInAnExportOrReport) {
  for (const char* command :
       {"ridge export -p v --format rocprof-compute -o out --overwrite",
        "ridge analyze -p v --output-format csv --output-name out --overwrite"}) {
    Succeeds(Format("rm -rf out && {0} && {0}", command));
    folder_.Write("out/notes.txt", "mine");
    EXPECT_THAT(Refusal(command), HasSubstr("choose another name"));
    EXPECT_TRUE(exists(Path("out/notes.txt")));
  }
}

TEST_F(Overwrite, SparesAPipe) {
  EXPECT_THAT(Refusal("mkfifo pipe; ridge analyze -p v -o pipe --overwrite"),
              HasSubstr("not an ordinary file"));
  EXPECT_TRUE(is_fifo(Path("pipe")));
}

TEST_F(Overwrite, ThatRunsOutOfRoomNamesAndKeepsTheOutput) {
  const char* command = "ridge analyze -p v --output-format json --output-name r --overwrite";
  Succeeds(Format("{} && cp r.json before", command));
  EXPECT_THAT(Refusal(Format("trap '' XFSZ; ulimit -f 1; {}", command)),
              HasSubstr("cannot write r.json: File too large"));
  Succeeds("cmp r.json before");
}

}  // namespace
}  // namespace ridge::test

// Commands that meet at one output, on the stand-in for ROCm.
#include <gmock/gmock.h>

#include "base/write_claim.hpp"
#include "collectors/rocm/scripted_rocm_machine.hpp"

namespace ridge::test {
namespace {

using testing::HasSubstr;

class SecondWriter : public ScriptedRocmMachine {
 protected:
  SecondWriter() {
    // `hold KERNEL` launches that kernel, and runs until there is a file `go`.
    folder_.Write("hold",
                  "scripted_hip_program launch=$1; touch held\n"
                  "for i in $(seq 3000); do [ -e go ] && break; sleep 0.02; done");
    folder_.Write("prelude",
                  "P='ridge profile -d w --no-roof --no-counters'\n"
                  "await() { for i in $(seq 3000); do [ -e held ] && break; sleep 0.02; done; }");
  }

  [[nodiscard]] Outcome Script(const std::string& script) const {
    return Shell(". ./prelude; " + script);
  }

  [[nodiscard]] std::string Kernels(const std::string& name = "w") const {
    const Workload workload = ImportWorkload(Path(name));
    std::string names;
    for (const Dispatch& one : workload.dispatches) names += workload.kernels[one.kernel].name;
    return names;
  }

  [[nodiscard]] std::string Hidden() const { return Shell("find . -name '.?*' -prune").out; }
};

TEST_F(SecondWriter, IsRefusedByEveryCommand) {
  const std::vector<std::string> commands = {
      "$P --overwrite -- touch ran",
      "$P --append -- touch ran",
      "$P --resume -- touch ran",
      "ridge profile --overwrite -d link -- touch ran",
      "ridge trace -p w/ --overwrite -- touch ran",
      "ridge merge v v -o w --overwrite",
      "PMI_RANK=1 PMI_SIZE=2 $P --overwrite -- touch ran",
      "ridge export -p v --format dispatches -o d --overwrite",
      "ridge analyze -p v -o d --overwrite",
      "ridge check -p v -p v -o d --overwrite",
      "ridge isa v -o d --overwrite",
      "ridge grafana -o g --overwrite"};
  ASSERT_EQ(Script("$P -- scripted_hip_program launch=o && cp -r w v && ln -s w link").status, 0);
  const WriteClaim file(Path("d"));
  const WriteClaim dashboards(Path("g/provisioning"));
  std::string script = "$P --overwrite -- bash hold a >first & await\n";
  for (size_t i = 0; i < commands.size(); ++i)
    script += Format("{0} >{1} 2>&1; echo status $? >>{1}\n", commands[i], i);
  ASSERT_EQ(Script(script + "touch go; wait $!").status, 0);
  for (size_t i = 0; i < commands.size(); ++i) {
    EXPECT_THAT(ReadSmallFile(Path(std::to_string(i))),
                testing::MatchesRegex("ridge: another ridge is already writing .*status 1\n"))
        << commands[i];
  }
  EXPECT_FALSE(exists(Path("ran")));
  EXPECT_EQ(Kernels(), "a");
  EXPECT_THAT(ReadSmallFile(Path("first")), testing::ContainsRegex("a +100"));
}

TEST_F(SecondWriter, FollowsOneThatWasKilled) {
  const Outcome outcome = Script(R"(
    $P -- scripted_hip_program launch=o
    $P --overwrite -- bash hold a & await; kill -KILL $!; touch go
    $P --overwrite -- scripted_hip_program launch=b)");
  EXPECT_EQ(outcome.status, 0) << outcome.err;
  EXPECT_EQ(Kernels(), "b");
  EXPECT_EQ(Hidden(), "");
}

TEST_F(SecondWriter, FindsAnInterruptedRunKeptBesideTheEarlierWorkload) {
  const Outcome outcome = Script(R"(
    $P -- scripted_hip_program launch=o
    $P --overwrite -- bash hold a & await; kill -TERM $!; wait $!)");
  EXPECT_EQ(outcome.status, 143);
  EXPECT_THAT(outcome.err, HasSubstr(".w.new keeps the run"));
  EXPECT_EQ(Kernels(), "o");
  EXPECT_EQ(Kernels(".w.new"), "a");
  EXPECT_EQ(Hidden(), "./.w.new\n");
}

TEST_F(SecondWriter, CannotReplaceARankThatHasEndedWhileItsJobRuns) {
  const Outcome outcome = Script(R"(
    export PMI_SIZE=2
    PMI_RANK=0 $P --overwrite -- bash hold a & await
    PMI_RANK=1 $P --overwrite -- scripted_hip_program launch=b
    PMI_RANK=1 $P --overwrite -- scripted_hip_program launch=x
    touch go; wait $!)");
  EXPECT_EQ(outcome.status, 0);
  EXPECT_THAT(outcome.err, HasSubstr("already writing"));
  EXPECT_EQ(Kernels(), "ab");
}

TEST_F(SecondWriter, CannotJoinAnotherJob) {
  const Outcome outcome = Script(R"(
    export SLURM_NTASKS=2 SLURM_STEP_ID=0 SLURM_JOB_ID=7
    SLURM_PROCID=0 $P -- bash hold a & await
    SLURM_PROCID=1 SLURM_JOB_ID=8 $P -- scripted_hip_program launch=x
    SLURM_PROCID=1 $P -- scripted_hip_program launch=b
    touch go; wait $!)");
  EXPECT_THAT(outcome.err, HasSubstr("already writing"));
  EXPECT_EQ(Kernels(), "ab");
}

TEST_F(SecondWriter, FollowsAKilledJobOfAnotherSize) {
  const Outcome outcome = Script(R"(
    PMI_SIZE=3 PMI_RANK=2 $P --overwrite -- bash hold x & await; kill -KILL $!; touch go
    for r in 1 0; do PMI_SIZE=2 PMI_RANK=$r $P --overwrite -- scripted_hip_program launch=a; done)");
  EXPECT_EQ(outcome.status, 0) << outcome.err;
  EXPECT_EQ(Kernels(), "aa");
  EXPECT_THAT(ImportWorkload(Path("w")).notes, testing::IsEmpty());
  EXPECT_EQ(Hidden(), "");
}

}  // namespace
}  // namespace ridge::test

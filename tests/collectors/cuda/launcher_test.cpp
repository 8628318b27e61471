// `ridge profile` as a user meets it, on the scripted GPU.

#include "base/file.hpp"
#include "collectors/cuda/scripted_machine.hpp"

namespace ridge::test {
namespace {

namespace fs = std::filesystem;
using testing::ContainsRegex;
using testing::Each;
using testing::ElementsAre;
using testing::HasSubstr;
using testing::Not;
using testing::StartsWith;
using Launcher = ScriptedMachine;

TEST_F(Launcher, PassesArgumentsAndInputUnchangedAndPrintsTheSummary) {
  const Outcome outcome = Shell(
      R"(echo typed | ridge profile -n demo -- bash -c 'printf "<%s>" "$@"; cat; scripted_program copy=2' - 'a b' '' '*' -- -n)");
  EXPECT_EQ(outcome.status, 0) << outcome.err;
  EXPECT_THAT(outcome.out, StartsWith("<a b><><*><--><-n>typed\nwork done: 2\ndemo: "));
  EXPECT_THAT(outcome.out, HasSubstr("\ndemo on H100"));
  EXPECT_THAT(outcome.out, ContainsRegex("copy +100.0% +1 +20.8 us"));
  EXPECT_EQ(Read("workloads/demo/H100").name, "demo");
  EXPECT_THAT(Shell("ls $TMPDIR").out, Not(HasSubstr("ridge-")));
}

TEST_F(Launcher, NamesWorkloadsAfterTheProgram) {
  EXPECT_EQ(Shell("for i in 1 2; do ridge profile -- scripted_program a=$i; done").status, 0);
  EXPECT_THAT(CountedWork(Read("workloads/scripted_program")), ElementsAre(1));
  EXPECT_THAT(CountedWork(Read("workloads/scripted_program-2")), ElementsAre(2));
}

TEST_F(Launcher, ExpandsPlaceholders) {
  EXPECT_EQ(
      Shell("X=y ridge profile -d '%env{X}%/%rank%/%gpumodel%' -- scripted_program a=1").status, 0);
  EXPECT_TRUE(fs::exists(Path("y/H100/ridge-workload.json")));
}

TEST_F(Launcher, StoresNoSecret) {
  Profile("", "a=1 --api-key hunter2");
  EXPECT_THAT(Shell("ridge analyze -p w -b sysinfo --with-private").out,
              HasSubstr("scripted_program *** --api-key ***\n"));
}

TEST_F(Launcher, PassesOnTheProgramsStatus) {
  EXPECT_EQ(Try("", "a=1 exit:7").status, 7);
  EXPECT_THAT(CountedWork(Read()), ElementsAre(1));
  EXPECT_EQ(Shell("ridge profile -- bash -c 'exit 9'").status, 9);
}

TEST_F(Launcher, HandsSignalsToTheProgram) {
  const Outcome outcome = Shell(R"(
    ridge profile -d w -- bash -c 'trap "echo caught; exit 5" TERM; scripted_program a=1; touch ready; for i in $(seq 200); do sleep 0.1; done' &
    until [ -e ready ]; do sleep 0.05; done; kill $!; wait $!)");
  EXPECT_EQ(outcome.status, 5);
  EXPECT_THAT(outcome.out, HasSubstr("caught\n"));
  EXPECT_THAT(CountedWork(Read()), ElementsAre(1));
}

TEST_F(Launcher, ShowsProgressOnlyOnATerminal) {
  const std::string command = Command("--overwrite", "a=1 sleep:1300");
  folder_.Write("command", command);
  EXPECT_THAT(Shell("script -qec 'bash command' /dev/null").out,
              HasSubstr("ridge: counting: 1 of 1 launch"));
  EXPECT_THAT(Shell(command).err, Not(HasSubstr("counting")));
}

// The scripted driver lacks the calls that the benchmark makes.
TEST_F(Launcher, AFailingBenchmarkIsOnlyANote) {
  EXPECT_THAT(Profile("--roof-only", "a=1").profiled_blocks, ElementsAre("4"));
  EXPECT_THAT(last_.err, HasSubstr("the roofline has the data sheet's ceilings: "));
  EXPECT_TRUE(fs::exists(Path("w/roofline.svg")));
  for (const std::string option : {"--no-roof", "--no-counters", "-b 2"}) {
    Profile("--overwrite " + option, "a=1");
    EXPECT_THAT(last_.err, Not(HasSubstr("ceilings"))) << option;
    EXPECT_FALSE(fs::exists(Path("w/roofline.svg"))) << option;
  }
}

struct Refusal {
  const char* name;
  const char* command;
  int status;
  const char* message;
};

class Refusals : public ScriptedMachine, public testing::WithParamInterface<Refusal> {};

TEST_P(Refusals, GiveOneMessageAndLeaveNothing) {
  const Outcome outcome = Shell(GetParam().command);
  EXPECT_EQ(outcome.status, GetParam().status);
  EXPECT_THAT(outcome.err, HasSubstr(GetParam().message));
  EXPECT_EQ(std::ranges::count(outcome.err, '\n'), 1) << outcome.err;
  EXPECT_TRUE(fs::is_empty(folder_.Path()));
}

INSTANTIATE_TEST_SUITE_P(
    , Refusals,
    testing::Values(
        Refusal{"NoProgram", "ridge profile -n x", 2, "name the program after --"},
        Refusal{"MissingProgram", "ridge profile -- absent", 1, "absent: it is not on the PATH"},
        Refusal{"NotExecutable", "ridge profile -- /etc/passwd", 1, "not an executable file"},
        Refusal{"MissingInterpreter",
                "echo '#!/absent' >$TMPDIR/s; chmod +x $TMPDIR/s; ridge profile -- $TMPDIR/s", 1,
                "interpreter"},
        Refusal{"NoGpu", "SCRIPTED_GPU=none ridge profile -- touch started", 1,
                "no GPU to profile"},
        Refusal{"NoSuchGpu", "ridge profile --gpu-id 3 -- touch started", 1, "there is no GPU 3"},
        Refusal{"NoCollector", "cp $(which ridge) $TMPDIR; $TMPDIR/ridge profile -- touch started",
                1, "collector is missing"},
        Refusal{"BrokenCollector",
                "cd $TMPDIR; cp $(which ridge) .; mkdir -p lib/ridge; touch "
                "lib/ridge/libridge_cuda.so; ./ridge profile -- true",
                1, "collector does not load"},
        Refusal{"CollectorNotLoaded",
                "ridge profile -- env -u CUDA_INJECTION64_PATH scripted_program a=1", 1,
                "the collector never started"},
        Refusal{"NoKernels", "ridge profile -- scripted_program init", 1, "launched no kernel"},
        Refusal{"OtherProfiler", "ridge profile -- scripted_program init profiler a=1", 1,
                "started a profiler of its own"},
        Refusal{"NoMatch", "ridge profile -k z -- scripted_program b=1 a=1", 1,
                "the kernels were a, b"},
        Refusal{"LaunchZero", "ridge profile -d 0 -- touch started", 2, "numbered from 1"},
        Refusal{"UnknownBlock", "ridge profile -b nonsense -- touch started", 2, "nonsense"},
        Refusal{"UnknownCounter", "ridge profile --counters <(echo bogus__x) -- touch started", 1,
                "'bogus__x', which sm_90 does not have"},
        Refusal{"NothingToResume", "ridge profile --resume -- touch started", 1, "holds no run"},
        Refusal{"Contradiction", "ridge profile --resume --overwrite -- true", 2,
                "do not go together"},
        Refusal{"NotAttachable", "ridge profile --attach-pid $$; exit $?", 1,
                "was not started by Ridge"}),
    [](const auto& test) { return test.param.name; });

TEST_F(Launcher, KeepsAnExistingWorkloadUntilANewOneIsComplete) {
  Profile("", "a=1");
  const Outcome refused = Try("", "a=2");
  EXPECT_THAT(refused.err, HasSubstr("already exists"));
  EXPECT_EQ(refused.out, "");
  EXPECT_THAT(Try("--overwrite", "a=3 exit:1").err, HasSubstr("w is unchanged"));
  EXPECT_EQ(Try("--overwrite", "init").status, 1);
  EXPECT_THAT(CountedWork(Read()), ElementsAre(1));
  EXPECT_THAT(CountedWork(Profile("--overwrite", "a=4")), ElementsAre(4));
  EXPECT_EQ(Shell("ls -A").out, "w\n");
}

TEST_F(Launcher, NeverOverwritesTheUsersFiles) {
  Profile("", "a=1");
  folder_.Write("w/notes.txt", "mine");
  EXPECT_THAT(Try("--overwrite", "a=2").err, HasSubstr("holds other files"));
  EXPECT_EQ(ReadSmallFile(Path("w/notes.txt")), "mine");
}

TEST_F(Launcher, PrintsACommandThatFinishesTheMissingPasses) {
  const Outcome first = Shell(
      "ridge profile --with-private --replay-budget 0 -- scripted_program a=1 b=2 data:5 b=2");
  EXPECT_THAT(first.err, HasSubstr("passes are missing for b, a (100% of GPU time)"));
  const Outcome resumed = Shell(first.err.substr(first.err.rfind("\n  ")));
  EXPECT_THAT(resumed.out, StartsWith("work done: 10\n"));
  EXPECT_THAT(resumed.out, HasSubstr("\nscripted_program on H100"));
  EXPECT_THAT(CountedWork(Read("workloads")), ElementsAre(1, 2, 7));
}

TEST_F(Launcher, OffersToResumeOnATerminal) {
  folder_.Write("command", Command("--replay-budget 0", "a=1"));
  EXPECT_THAT(Shell("(echo y; sleep 2) | script -qec 'bash command' /dev/null").out,
              HasSubstr("Run it now?"));
  EXPECT_THAT(CountedWork(Read()), ElementsAre(1));
}

TEST_F(Launcher, RerunsOnlyWhenAsked) {
  EXPECT_THAT(CountedWork(Profile("--replay rotate -b lds", "a=1 a=1 b=2")), Each(0));
  EXPECT_FALSE(fs::exists(Path("w/rank-0/run-1")));
  EXPECT_THAT(CountedWork(Profile("--overwrite --replay application -b lds", "a=1 a=1 b=2")),
              ElementsAre(1, 1, 2));
}

TEST_F(Launcher, ResumesAKilledRun) {
  EXPECT_EQ(Try("", "a=1 sleep:600 kill b=2").status, 137);
  const Workload workload = Profile("--resume", "a=1 b=2");
  EXPECT_THAT(CountedWork(workload), ElementsAre(1, 2));
  EXPECT_THAT(NoteCodes(workload), ElementsAre());
}

TEST_F(Launcher, IsNotNeededByAProgramThatSurvivesIt) {
  const Outcome outcome = Shell(R"(
    ridge profile -d w -- scripted_program repeat:20 a=1 \) sleep:3000 \
      push:late repeat:30 b=2 \) pop >out 2>&1 &
    until ridge analyze -p w 2>&1 | grep -q '20 launches'; do sleep 0.05; done
    kill -9 $!
    until grep 'work done' out; do sleep 0.05; done; sleep 0.5)");
  EXPECT_EQ(outcome.out, "work done: 80\n");
  const Workload workload = Read();
  std::vector<int> work = Repeated(20, {1});
  work.resize(50, 2);
  EXPECT_EQ(CountedWork(workload), work);
  EXPECT_THAT(workload.range_stacks.at(workload.dispatches.back().ranges), ElementsAre("late"));
  EXPECT_THAT(NoteCodes(workload), ElementsAre("partial_recording", "no_timeline"));
}

TEST_F(Launcher, AppendsBlocksOfTheSameCodeOnly) {
  const std::string script = "module:$GPU/module-1.cubin repeat:50 copy=2 )";
  const size_t passes = Profile("-b lds", script).passes.size();
  const std::string before = ReadSmallFile(Path("w/rank-0/run-0/process-0.rec"));
  EXPECT_THAT(Try("--append -b l2", "module:$GPU/module-2.cubin copy=2").err,
              HasSubstr("the code of copy has changed"));
  EXPECT_THAT(Try("--append -b l2", "other=2").err, HasSubstr("none of the workload's kernels"));
  EXPECT_THAT(Try("--append -b lds", script).err, HasSubstr("already has those counters"));
  EXPECT_EQ(Shell("ls -A w/rank-0").out, "run-0\n");

  const Workload both = Profile("--append -b l2", script);
  EXPECT_GT(both.passes.size(), passes);
  EXPECT_EQ(CountedWork(both), Repeated(50, {2}));
  EXPECT_THAT(both.profiled_blocks, ElementsAre("lds", "l2"));
  EXPECT_EQ(ReadSmallFile(Path("w/rank-0/run-0/process-0.rec")), before);
}

TEST_F(Launcher, LeavesOutARerunThatDidOtherWork) {
  Profile("--replay-budget 0", "a=1");
  const Workload workload = Profile("--resume", "data:5 a=1");
  EXPECT_THAT(CountedWork(workload, 1), ElementsAre(1));
  EXPECT_THAT(CountedWork(workload), ElementsAre(0));
  EXPECT_THAT(NoteCodes(workload), Each("runs_disagree"));
}

TEST_F(Launcher, NamesAKernelThatIsStuck) {
  EXPECT_THAT(Try("--watchdog 0.2", "waits=1").err, HasSubstr("--exclude-kernel 'waits'"));
}

TEST_F(Launcher, SamplesAPausedServer) {
  const Outcome outcome = Shell(R"(
    ridge profile -d w --paused -- scripted_program repeat:3000 a=1 sleep:10 \) >/dev/null 2>&1 &
    until [ -e w/rank-0/run-0/process-0.rec ]; do sleep 0.05; done
    ridge profile --attach-pid $! --attach-duration-msec 1000; kill $!; wait)");
  EXPECT_THAT(outcome.out, ContainsRegex("a +100.0%")) << outcome.err;
  EXPECT_THAT(CountedWork(Read(), 2), Each(1));
  EXPECT_LT(Read().dispatches.size(), 500U);
}

// The program sleeps through the start of the visit.
TEST_F(Launcher, HonoursAStopCallDuringAVisit) {
  last_ = Shell(R"(
    ridge profile -d w --paused -- scripted_program init sleep:2500 a=1 stop b=1 start c=1 &
    until [ -e w/rank-0/run-0/process-0.rec ]; do sleep 0.05; done
    ridge profile --attach-pid $! --duration 60; wait)");
  EXPECT_THAT(Read().kernels,
              ElementsAre(testing::Field(&Kernel::name, "a"), testing::Field(&Kernel::name, "c")));
}

TEST_F(Launcher, FailsIfAWholeProcessFoundTheDiskFull) {
  const Outcome outcome = Shell(R"(
    ulimit -S -f 72
    ridge profile -d w --no-counters -- bash -c 'ulimit -f unlimited
      scripted_program a=1; sleep 0.5
      scripted_program repeat:200000 mark:filler \); sleep 0.5
      scripted_program b=1')");
  EXPECT_THAT(outcome.err, HasSubstr("the recording is incomplete"));
  EXPECT_EQ(outcome.status, 1);
}

class LostLauncher : public ScriptedMachine {
 protected:
  // `shell` runs the script `program`, and may `await` a file.
  void ExpectAllLaunches(const std::string& shell, int turns, const std::string& turn) {
    last_ = Shell(Format(R"sh(
      echo 'scripted_program push:r repeat:{} {} \) pop; touch {}' >program
      await() {{ for _ in $(seq 1200); do compgen -G "$1" >/dev/null && break; sleep 0.05; done; }}
      export -f await
      {}
      await ended)sh",
                         turns, turn, Path("ended").string(), shell));
    const Workload workload = Read();
    EXPECT_EQ(CountedWork(workload), Repeated(turns, {1}));
    for (const Dispatch& dispatch : workload.dispatches) {
      ASSERT_THAT(workload.range_stacks.at(dispatch.ranges), ElementsAre("r"));
      ASSERT_EQ(dispatch.process, 0);
    }
    EXPECT_THAT(workload.notes,
                Each(testing::Field(&Note::message, testing::Not(HasSubstr("ends early")))));
  }
};

TEST_F(LostLauncher, ThatWasKilledCostsNoLaunch) {
  ExpectAllLaunches(
      "ridge profile -d w -- sh program & await 'w/*/*/process-0.rec'; sleep 0.5; kill -9 $!", 400,
      "a=1 sleep:5");
}

TEST_F(LostLauncher, ThatEndedAndMovedTheWorkloadCostsNoLaunch) {
  Profile("", "a=2");
  ExpectAllLaunches(
      R"(ridge profile -d w --overwrite -- bash -c 'sh program & await ".w.new/*/*/process-0.rec"; sleep 0.5')",
      400, "a=1 sleep:5");
}

TEST_F(LostLauncher, ThatIsStoppedCostsNoLaunch) {
  ExpectAllLaunches("ridge profile -d w -- sh -c 'kill -STOP $PPID; sh program; kill -CONT $PPID'",
                    20000, "a=1");
}

TEST_F(Launcher, GathersTheRanksOfAnMpiJob) {
  const auto job = [&](const std::string& options, int work) {
    return Shell(
        Format("mpirun --allow-run-as-root --oversubscribe -n 3 ridge profile -n job {} -- bash -c "
               "'scripted_program repeat:50 a=$((OMPI_COMM_WORLD_RANK + {})) \\)'",
               options, work));
  };
  const Outcome outcome = job("", 1);
  ASSERT_EQ(outcome.status, 0) << outcome.err;
  EXPECT_THAT(outcome.out, HasSubstr("150 launches"));
  EXPECT_TRUE(fs::exists(Path("workloads/job/H100/rank-2/run-0/totals.rec")));
  EXPECT_THAT(job("", 1).err, HasSubstr("already exists"));
  EXPECT_EQ(job("--overwrite", 10).status, 0);

  const Workload workload = Read("workloads/job");
  const std::vector<int> work = CountedWork(workload);
  ASSERT_EQ(work.size(), 150U);
  for (size_t i = 0; i < work.size(); ++i) EXPECT_EQ(work[i], 10 + workload.dispatches[i].rank);
  EXPECT_EQ(workload.dispatches.back().rank, 2);
}

TEST_F(Launcher, TellsRanksFromBatchScripts) {
  const std::string batch = "SLURM_JOB_ID=1 SLURM_PROCID=0 SLURM_NTASKS=4 ";
  EXPECT_EQ(Shell(batch + Command("", "a=1")).status, 0);
  EXPECT_THAT(NoteCodes(Read()), ElementsAre());
  EXPECT_EQ(
      Shell("rm -r w; SLURM_STEP_ID=0 " + batch + "SLURM_PROCID=3 " + Command("", "a=1")).status,
      0);
  EXPECT_EQ(Read().dispatches.at(0).rank, 3);
  EXPECT_THAT(NoteCodes(Read()), ElementsAre("not_replayed", "missing_ranks"));
}

TEST_F(Launcher, DoctorAndSpecsDescribeTheMachine) {
  EXPECT_THAT(Shell("ridge doctor").out, ContainsRegex("Counters +yes"));
  EXPECT_THAT(Shell("ridge --specs").out, ContainsRegex("cu_per_gpu +132"));
  EXPECT_THAT(Shell("SCRIPTED_GPU=none ridge doctor").out, ContainsRegex("NVIDIA GPUs +none"));
}

}  // namespace
}  // namespace ridge::test

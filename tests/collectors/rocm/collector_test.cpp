#include <algorithm>
#include <cmath>
#include <map>
#include <set>

#include "collectors/rocm/scripted_rocm_machine.hpp"
#include "store/native/kept_code.hpp"
#include "support/report_json.hpp"
#include "support/traced_events.hpp"

namespace ridge::test {
namespace {

using testing::Contains;
using testing::ElementsAre;
using testing::Field;
using testing::HasSubstr;
using testing::IsEmpty;
using testing::IsNan;
using testing::Not;
using testing::Pair;
using testing::StartsWith;

// Three passes, as the TA block has two slots. Each counter has eight instances.
class RocmCollector : public ScriptedRocmMachine {
 protected:
  RocmCollector() { folder_.Write("three", "TA_A TA_B\nTA_C TA_D\nTA_E"); }

  static std::string Knowing(const std::string& script) {
    return "knows=GRBM_GUI_ACTIVE,TA_A,TA_B,TA_C,TA_D,TA_E " + script;
  }
  Workload Count(const std::string& script, const std::string& options = "") {
    return Profile("--counters three " + options, Knowing(script));
  }
};

std::map<DispatchIndex, double> Readings(const Workload& workload, std::string_view counter) {
  std::map<DispatchIndex, double> readings;
  for (const Pass& pass : workload.passes) {
    const CounterColumn* column = pass.Find(counter);
    for (size_t row = 0; column && row < pass.dispatches.size(); ++row)
      readings[pass.dispatches[row]] = column->values[row];
  }
  return readings;
}

// In the order of the launches.
std::vector<double> Values(const Workload& workload, std::string_view counter) {
  std::vector<double> values;
  for (const auto& [launch, value] : Readings(workload, counter)) values.push_back(value);
  return values;
}

std::set<double> Distinct(const std::vector<double>& values) {
  return {values.begin(), values.end()};
}

std::vector<std::string> Names(const Workload& workload) {
  std::vector<std::string> names;
  names.reserve(workload.dispatches.size());
  for (const Dispatch& one : workload.dispatches)
    names.push_back(workload.kernels[one.kernel].name);
  return names;
}

auto HasNote(const std::string& text) { return Contains(Field(&Note::message, HasSubstr(text))); }

TEST_F(RocmCollector, RecordsTimesAndShapesInLaunchOrder) {
  const Workload workload =
      Profile("--no-counters",
              "shape=1000,256,512,24,40,8,32 ns=7000 launch=_Z4copyPf gpu=1 ns=9000 launch=b");
  EXPECT_THAT(last_.out, StartsWith("0 serialised"));
  ASSERT_THAT(Names(workload), ElementsAre("copy(float*)", "b"));
  EXPECT_EQ(workload.dispatches[0].duration_ns, 7000);
  EXPECT_EQ(workload.dispatches[1].start_ns - workload.dispatches[0].start_ns, 8000);
  EXPECT_EQ(workload.dispatches[1].gpu_id, 1);
  EXPECT_EQ(workload.DeviceOf(1).arch, "gfx942");
  const LaunchShape& shape = workload.shapes[workload.dispatches[0].shape];
  EXPECT_THAT((std::vector{shape.grid_size, shape.workgroup_size, shape.lds_bytes,
                           shape.scratch_bytes, shape.vgprs, shape.agprs, shape.sgprs}),
              ElementsAre(1000, 256, 512, 24, 40, 8, 32));
}

TEST_F(RocmCollector, RotatesPassesForEachKernelAndGpuInOneRun) {
  const Workload workload = Count("launch=a,3 work=2 launch=b,3 gpu=1 work=5 launch=a,3");
  for (const char* counter : {"TA_A_sum", "TA_D_sum", "TA_E_sum"}) {
    EXPECT_THAT(Values(workload, counter), ElementsAre(8, 16, 40)) << counter;
  }
  EXPECT_THAT(last_.err, Not(HasSubstr("--resume")));
}

TEST_F(RocmCollector, FindsTwoKindsOfWorkByTheirTimes) {
  std::string script;
  for (int i = 0; i < 20; ++i) script += "ns=10000 work=1 launch=a ns=90000 work=9 launch=a sync ";
  const Workload workload = Count(script);
  for (const char* counter : {"TA_A_sum", "TA_C_sum", "TA_E_sum"}) {
    EXPECT_THAT(Distinct(Values(workload, counter)), ElementsAre(8, 72)) << counter;
  }
}

TEST_F(RocmCollector, NumbersInstancesAcrossDiesAndAccumulatesLevels) {
  folder_.Write("some",
                "TCC_HIT[] TCC_HIT_sum SQ_WAVES[SE] TA_A[CU] SQ_LEVEL_WAVES_ACCUM TCC_EA0_RDREQ");
  std::string channels = "counter=TCC_HIT";
  for (int i = 0; i < 32; ++i) channels += Format(",{}", i);
  const Workload workload = Profile(
      "--counters some",
      Format("knows=TCC_HIT,SQ_WAVES,TA_A,SQ_LEVEL_WAVES,TCC_EA_RDREQ {} counter=SQ_WAVES,1,2,3,4 "
             "counter=TA_A,0,1,2,3,4,5,6,7 counter=SQ_LEVEL_WAVES_ACCUM,10,20,30,40 launch=a gpu=1 "
             "launch=a",
             channels));
  EXPECT_THAT(Values(workload, "TCC_HIT[17]"), ElementsAre(17, 17));
  EXPECT_THAT(Values(workload, "TCC_HIT_sum"), ElementsAre(496, 496));
  EXPECT_THAT(Values(workload, "SQ_WAVES[SE2]"), ElementsAre(3, 3));
  EXPECT_THAT(Values(workload, "TA_A[CU5]"), ElementsAre(5, 5));
  EXPECT_THAT(Values(workload, "SQ_LEVEL_WAVES_ACCUM"), ElementsAre(100, 100));
  EXPECT_THAT(Values(workload, "TCC_EA0_RDREQ_sum"), ElementsAre(32, 32));
}

TEST_F(RocmCollector, StopsSerialisingOnceSampledAndStartsAgainForANewKernel) {
  const Workload workload = Count("launch=a,5000 work=3 launch=late,4");
  EXPECT_EQ(workload.dispatches.size(), 5004);
  EXPECT_LT(std::stoi(last_.out), 400);
  EXPECT_THAT(Distinct(Values(workload, "TA_E_sum")), ElementsAre(8, 24));
}

TEST_F(RocmCollector, PutsReadingsOnTheLaunchesThatWereCounted) {
  const Workload workload =
      Count("work=1 launch=a rccl=ring queue=1 work=2 launch=b work=3 launch=b");
  const auto kernels = EventsOf(Path("w")).Of(timeline::EventKind::kKernel);
  ASSERT_EQ(kernels.size(), 4);
  EXPECT_THAT(Readings(workload, "TA_A_sum"), ElementsAre(Pair(0, 8), Pair(2, 16)));
  EXPECT_THAT(Readings(workload, "TA_C_sum"), ElementsAre(Pair(3, 24)));
  for (size_t i = 0; i < 4; ++i) {
    EXPECT_EQ(workload.dispatches[i].launch, kernels[i].launch);
    EXPECT_EQ(kernels[i].flags, i == 1 ? 0 : record::kDisturbed);
  }
  EXPECT_NE(kernels[0].track, kernels[2].track);
}

// Counting is on during the first sleep, and has gone off by the second.
TEST_F(RocmCollector, TakesNoGapFromWhileLaunchesAreSerialised) {
  const std::string step = " hipLaunchKernel=a hipDeviceSynchronize ";
  const std::string script =
      step + "sleep=600" + step + "hipGraphLaunch=a,1000" + step + "sleep=300" + step;
  const auto long_gaps = [&] {
    const Json gaps = AnalyzeAsJson({"-p", Path("w")})["workloads"][0]["timeline"]["gaps"];
    return std::ranges::count_if(gaps, [](const Json& gap) { return gap["duration_ns"] > 299e6; });
  };
  Count(script);
  EXPECT_EQ(long_gaps(), 1);
  const auto stretches = EventsOf(Path("w")).Of(timeline::EventKind::kPause);
  ASSERT_THAT(stretches, ElementsAre(Field(&timeline::Event::flags, record::kDisturbed)));
  EXPECT_GT(stretches[0].duration_ns, 600e6);
  Profile("--no-counters --overwrite", script);
  EXPECT_EQ(long_gaps(), 2);
}

TEST_F(RocmCollector, NeverSerialisesCollectives) {
  const Workload workload = Count("launch=a rccl=ring launch=a rccl=ring launch=a");
  EXPECT_THAT(last_.out, StartsWith("3 serialised"));
  EXPECT_THAT(Names(workload), ElementsAre("a", "ring", "a", "ring", "a"));
  EXPECT_THAT(Values(workload, "TA_E_sum"), ElementsAre(8));
  EXPECT_THAT(last_.err, Not(HasSubstr("--resume")));
}

TEST_F(RocmCollector, SwitchesSafelyWhileThreadsLaunch) {
  EXPECT_EQ(Count("threads=a,1000 threads=b,1000 threads=c,1000").dispatches.size(), 6000);
}

TEST_F(RocmCollector, OffersRerunsForRareKernelsAndResumes) {
  const std::string script = "launch=often,400 work=2 ns=900000 launch=once";
  EXPECT_THAT(Distinct(Values(Count(script), "TA_E_sum")), ElementsAre(8));
  EXPECT_THAT(last_.err, HasSubstr("some passes are missing for once"));
  const Workload workload = Count(script, "--resume");
  for (const char* counter : {"TA_A_sum", "TA_C_sum", "TA_E_sum"}) {
    EXPECT_THAT(Distinct(Values(workload, counter)), ElementsAre(8, 16)) << counter;
  }
}

TEST_F(RocmCollector, LeavesOutARerunThatLaunchedLess) {
  Count("launch=a,2");
  EXPECT_THAT(Values(Count("launch=a", "--resume"), "TA_E_sum"), IsEmpty());
  EXPECT_THAT(last_.err, HasSubstr("some passes are missing"));
}

TEST_F(RocmCollector, RefusesToResumeWithOtherCode) {
  Count("launch=a");
  const Outcome outcome = Try("--resume", Knowing("code=z launch=a"));
  EXPECT_EQ(outcome.status, 1);
  EXPECT_THAT(outcome.err, HasSubstr("the code of a has changed"));
}

TEST_F(RocmCollector, AppendsCounters) {
  Count("launch=a,3");
  folder_.Write("more", "TA_A TCC_HIT[]");
  const Workload workload =
      Profile("--append --counters more", Knowing("knows=TCC_HIT launch=a,3"));
  EXPECT_THAT(Values(workload, "TCC_HIT[31]"), Contains(1));
  EXPECT_THAT(Try("--append --counters more", "launch=a").err, HasSubstr("already has those"));
}

TEST_F(RocmCollector, SelectsByNameNumberRangeGpuAndPause) {
  const std::string script =
      "launch=a push=step launch=b,2 pop start=phase launch=c stop gpu=1 launch=d pause launch=e "
      "resume launch=f";
  const auto names = [&](const std::string& options) {
    return Names(Profile("--no-counters --overwrite " + options, script));
  };
  EXPECT_THAT(names("-k b --launches 2"), ElementsAre("b"));
  EXPECT_THAT(names("--range step phase"), ElementsAre("b", "b", "c"));
  EXPECT_THAT(names("--gpu-id 1"), ElementsAre("d", "f"));
  EXPECT_THAT(names("--paused"), ElementsAre("f"));
}

TEST_F(RocmCollector, StopsAfterOneRunThatFindsNothing) {
  const Outcome unmatched = Try("--replay application -k other", "launch=a");
  EXPECT_EQ(unmatched.status, 1);
  EXPECT_EQ(unmatched.out, "1 serialised\n");
  EXPECT_THAT(unmatched.err, HasSubstr("no launch matches the filters; the kernels were a"));
  EXPECT_THAT(Try("", "sync").err, HasSubstr("launched no kernel"));
  EXPECT_FALSE(exists(Path("w")));
}

TEST_F(RocmCollector, ReportsUnknownCountersAndAFailingPassAndCollectsTheRest) {
  const Workload workload = Count("lacks=TA_B refuses=TA_C launch=a,2");
  EXPECT_THAT(Values(workload, "TA_A_sum"), ElementsAre(8));
  EXPECT_THAT(Values(workload, "TA_B_sum"), ElementsAre(IsNan()));
  EXPECT_THAT(Values(workload, "TA_C_sum"), IsEmpty());
  EXPECT_THAT(Values(workload, "TA_E_sum"), ElementsAre(8));
  EXPECT_THAT(workload.notes, HasNote("lacks TA_B_sum"));
  EXPECT_THAT(workload.notes, HasNote("exceeds the capabilities"));
}

TEST_F(RocmCollector, KeepsTimesWhenCountersAreZeroBusyOrForAnotherChip) {
  for (const auto& [machine, note] :
       {std::pair{"zeros", "only zeros"}, {"busy", "could not start counting"}}) {
    const Workload workload = Count(Format("{} launch=a,3", machine), "--overwrite");
    EXPECT_EQ(workload.dispatches.size(), 3);
    EXPECT_THAT(Values(workload, "TA_A_sum"), IsEmpty());
    EXPECT_THAT(workload.notes, HasNote(note));
  }
  const Workload mixed = Count("gpus=gfx942,gfx942,gfx90a gpu=2 launch=a", "--overwrite");
  EXPECT_THAT(mixed.notes, HasNote("as it is gfx90a"));
}

TEST_F(RocmCollector, KeepsRecordsThroughKillHardExitAndFork) {
  EXPECT_EQ(Try("--no-counters", "launch=a,5 sync sleep=1000 kill").status, 137);
  EXPECT_EQ(ImportWorkload(Path("w")).dispatches.size(), 5);
  const Workload workload =
      Profile("--no-counters --overwrite", "launch=a sync fork launch=a sync _exit");
  EXPECT_EQ(workload.dispatches.size(), 2);
  EXPECT_THAT(workload.notes, IsEmpty());
}

TEST_F(RocmCollector, KeepsTheCodeOfSelectedKernelsOnce) {
  const Workload workload =
      Profile("--no-counters -k kept", "launch=kept,3 launch=other gpu=1 launch=kept");
  ASSERT_EQ(workload.code_objects.size(), 1U);
  EXPECT_EQ(workload.code_objects[0].symbols, std::vector<std::string>{"kept"});
  const std::string image = ReadCodeObject(workload.code_objects[0]);
  EXPECT_TRUE(image.starts_with("\177ELF") && image.ends_with(std::string("aaaakept") + '\0'));
}

TEST_F(RocmCollector, FollowsChildrenAndKeepsTheUsersPreload) {
  const Outcome outcome = Shell(
      "LD_PRELOAD=libutil.so.1 ridge profile -d w --no-counters -- bash -c 'echo $LD_PRELOAD; "
      "scripted_hip_program launch=a; scripted_hip_program launch=b'");
  EXPECT_THAT(outcome.out, StartsWith("libutil.so.1:"));
  EXPECT_THAT(Names(ImportWorkload(Path("w"))), ElementsAre("a", "b"));
}

TEST_F(RocmCollector, GathersRanksThatEachSeeOneGpu) {
  const Outcome outcome = Shell(
      Format("for r in 0 1; do PMI_RANK=$r PMI_SIZE=2 ROCR_VISIBLE_DEVICES=$r ridge profile -d w "
             "--counters three -- scripted_hip_program {} & done; wait",
             Knowing("gpu=$r launch=a,3")));
  const Workload workload = ImportWorkload(Path("w"));
  ASSERT_EQ(workload.dispatches.size(), 6) << outcome.err;
  EXPECT_EQ(workload.dispatches.back().rank, 1);
  EXPECT_EQ(workload.dispatches.back().gpu_id, 0);
  EXPECT_THAT(Values(workload, "TA_E_sum"), ElementsAre(8, 8));
}

TEST_F(RocmCollector, NamesAKernelThatDoesNotEnd) {
  Count("launch=stuck sleep=1000", "--watchdog 0.2");
  EXPECT_THAT(last_.err, HasSubstr("stuck has been running alone"));
}

TEST_F(RocmCollector, TheCheckForUsersTellsRightCountsFromWrong) {
  const auto check = [&](int reads) {
    folder_.Write(
        "steps",
        Format(
            "knows=SPI_CSN_WAVE,TCC_EA0_RDREQ,TCC_EA0_RDREQ_32B,TCC_BUBBLE,TCC_EA0_WRREQ,"
            "TCC_EA0_WRREQ_64B,SQ_INSTS_VALU_ADD_F32,SQ_INSTS_VALU_MUL_F32,SQ_INSTS_VALU_FMA_F32,"
            "SQ_INSTS_VALU_TRANS_F32,GRBM_GUI_ACTIVE\nwork=0\nshape=67108864,256,0,0,8,0,"
            "16\ncounter=GRBM_GUI_ACTIVE,9\n"
            "counter=SPI_CSN_WAVE,1048576\ncounter=TCC_EA0_RDREQ,{}\ncounter=TCC_EA0_WRREQ,"
            "4194304\n"
            "counter=TCC_EA0_WRREQ_64B,4194304\ncounter=SQ_INSTS_VALU_FMA_F32,67108864\n"
            "launch=copy,20\nlaunch=chain,20",
            reads));
    folder_.Write("hipcc",
                  "#!/bin/sh\nprintf '#!/bin/sh\\nscripted_hip_program @steps' >$4; chmod +x $4");
    return Shell(Format("chmod +x hipcc; RIDGE=ridge HIPCC=./hipcc {}",
                        SourcePath("scripts/check-amd").string()));
  };
  const Outcome right = check(4194304);
  EXPECT_EQ(right.status, 0) << right.out << right.err;
  const Outcome halved = check(2097152);
  EXPECT_EQ(halved.status, 1);
  EXPECT_THAT(halved.out, HasSubstr("WRONG copy  l2.fabric.read_bytes"));
}

TEST_F(RocmCollector, StoresMeasuredCeilings) {
  Install({.arch = "gfx942",
           .properties = {{"num_xcd", "2"}, {"se_per_gpu", "4"}, {"cu_per_gpu", "100"}}});
  const Outcome outcome =
      Shell(Format("mkdir lib; ln -s $ROCM_PATH/lib/*.so lib; ln -s {0} lib/libamdhip64.so.6; ln "
                   "-s {0} lib/libhiprtc.so.6; "
                   "export ROCM_PATH=$PWD CUDA_VISIBLE_DEVICES=; ridge bench --assume-idle && "
                   "ridge profile -d w -- scripted_hip_program launch=a",
                   BuildPath("tests/libgpu_stand_in.so").string()));
  ASSERT_EQ(outcome.status, 0) << outcome.err;
  EXPECT_THAT(ImportWorkload(Path("w")).devices.front().properties,
              Contains(Field(&Property::name, StartsWith("roof_"))))
      << outcome.err;
}

TEST_F(RocmCollector, TakesOrExplainsOlderFlags) {
  EXPECT_THAT(Shell("ridge profile --dry-run --ipblocks TCC").out,
              testing::AllOf(HasSubstr("TCC_HIT[]"), Not(HasSubstr("CPF_"))));
  for (const auto& [flag, advice] : {std::pair{"--use-rocscope", "--no-counters"},
                                     {"--membw-analysis", "-b l2"},
                                     {"--iteration-multiplexing all", "kernel_launch_params"}}) {
    const Outcome outcome = Try(flag, "launch=a");
    EXPECT_EQ(outcome.status, 2) << flag;
    EXPECT_THAT(outcome.err, HasSubstr(advice));
  }
}

TEST_F(RocmCollector, ExplainsWhatTheMachineLacks) {
  const Outcome outcome =
      Shell("ROCM_PATH=$PWD ridge profile -d w -- scripted_hip_program launch=a");
  EXPECT_EQ(outcome.out, "");
  EXPECT_THAT(outcome.err, HasSubstr("librocprofiler-sdk.so is missing; set ROCM_PATH"));
  EXPECT_THAT(Try("--replay kernel", "launch=a").err, HasSubstr("--replay application"));
  EXPECT_THAT(Shell("ridge doctor").out, testing::ContainsRegex("GPU 1 .*gfx942"));
  EXPECT_THAT(Shell("ridge --specs").out, testing::ContainsRegex("total_l2_chan +32"));
}

}  // namespace
}  // namespace ridge::test

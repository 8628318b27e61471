// Kept code and PC samples, from the real collector in a program on the scripted GPU.

#include <map>

#include "base/file.hpp"
#include "collectors/cuda/scripted_machine.hpp"
#include "store/native/kept_code.hpp"

namespace ridge::test {
namespace {

using testing::ElementsAre;
using testing::HasSubstr;
using testing::IsEmpty;
using testing::Pair;
using KeptCode = ScriptedMachine;
using CudaSampling = ScriptedMachine;

constexpr const char* kCopies = "module:$GPU/module-1.cubin repeat:20 copy=2 )";

std::string Module(int version) {
  return ReadSmallFile(BuildPath(Format("tests/scripted_gpu/module-{}.cubin", version)));
}

// The versions of module.cu that the workload holds, each with its profiled kernels.
std::map<int, std::vector<std::string>> Modules(const Workload& workload) {
  std::map<int, std::vector<std::string>> modules;
  for (const CodeObject& object : workload.code_objects) {
    const std::string image = ReadCodeObject(object);
    modules[image == Module(1) ? 1 : image == Module(2) ? 2 : 0] = object.symbols;
  }
  return modules;
}

auto HoldsOnly(int version) { return ElementsAre(Pair(version, ElementsAre("copy"))); }

TEST_F(KeptCode, IsThatOfTheProfiledKernels) {
  EXPECT_THAT(Modules(Profile("--no-counters", Format("{} chatty=1 other=1", kCopies))),
              ElementsAre(Pair(1, ElementsAre("chatty", "copy"))));
  EXPECT_THAT(Modules(Profile("--no-counters --overwrite -k other", Format("{} other=1", kCopies))),
              IsEmpty());
  EXPECT_THAT(Modules(Profile("--no-counters --overwrite --no-code", kCopies)), IsEmpty());
  EXPECT_FALSE(std::filesystem::exists(Path("w/code")));
}

TEST_F(KeptCode, HasEachVariantOfAKernel) {
  const Workload workload =
      Profile("--no-counters", Format("module:$GPU/module-2.cubin {}", kCopies));
  EXPECT_EQ(Modules(workload).size(), 2U);
}

TEST_F(KeptCode, FollowsTheWorkloadThroughItsLife) {
  Profile("-b lds", kCopies);
  EXPECT_EQ(Try("--append -b l2", "module:$GPU/module-2.cubin copy=2").status, 1);
  EXPECT_THAT(Modules(Profile("--append -b l2", kCopies)), HoldsOnly(1));
  EXPECT_THAT(Modules(Profile("--resume", kCopies)), HoldsOnly(1));
  EXPECT_EQ(Shell("ls w/code/*.rec | wc -l").out, "1\n");

  ASSERT_EQ(Shell("ridge merge w w -o merged").status, 0);
  EXPECT_THAT(Modules(Profile("--overwrite --no-counters", "module:$GPU/module-2.cubin copy=2")),
              HoldsOnly(2));
  EXPECT_THAT(Modules(Read("merged")), HoldsOnly(1));
}

TEST_F(KeptCode, IsStoredOnceForAllRanks) {
  const Outcome job =
      Shell(Format("for r in 0 1 2; do OMPI_COMM_WORLD_RANK=$r OMPI_COMM_WORLD_SIZE=3 {} & done; "
                   "wait; ls w/code/*.rec | wc -l",
                   Command("-q --no-counters", kCopies)));
  EXPECT_THAT(job.out, testing::EndsWith("\n1\n"));
  EXPECT_EQ(Read().dispatches.size(), 60U);
  EXPECT_THAT(Modules(Read()), HoldsOnly(1));
}

TEST_F(KeptCode, StopsAtTheFoldersLimit) {
  Profile("--no-counters --no-code", kCopies);
  ASSERT_EQ(Shell("mkdir w/code && truncate -s 256M w/code/earlier").status, 0);
  const Workload workload = Profile("--append -b lds", kCopies);
  EXPECT_THAT(workload.code_objects, IsEmpty());
  EXPECT_THAT(NoteCodes(workload), ElementsAre("code_not_kept"));
}

TEST_F(KeptCode, MayBeDeletedButNotDamaged) {
  const CodeObject object = Profile("--no-counters", kCopies).code_objects.at(0);
  std::filesystem::resize_file(object.file, 100);
  EXPECT_ANY_THROW(ReadCodeObject(object));
  std::filesystem::remove_all(Path("w/code"));
  EXPECT_THAT(Read().code_objects, IsEmpty());
}

std::map<std::string, uint64_t> SamplesOf(const Workload& workload, DispatchIndex dispatch) {
  std::map<std::string, uint64_t> counts;
  for (const PcSamples& samples : workload.pc_samples) {
    const SampleSite& site = workload.sample_sites[samples.site];
    if (samples.dispatch != dispatch) continue;
    counts[Format("{}+{:#x} {} {}", site.function, site.offset, site.source, site.state)] +=
        samples.count;
  }
  return counts;
}

size_t SampledLaunches(const Workload& workload) {
  size_t count = 0;
  for (DispatchIndex i = 0; i < workload.dispatches.size(); ++i)
    count += !SamplesOf(workload, i).empty();
  return count;
}

TEST_F(CudaSampling, JoinsASecondRunsSamplesToTheirLaunches) {
  const Workload workload = Profile("-b lds --pc-sampling --split-graphs",
                                    "module:$GPU/module-1.cubin copy=5 graph:1 copy=7 )");
  EXPECT_THAT(CountedWork(workload), ElementsAre(5, 7));
  EXPECT_THAT(SamplesOf(workload, 1),
              ElementsAre(Pair("copy+0x10 /src/module.cu:1 issued", 7),
                          Pair("copy+0x20 /src/module.cu:2 issued", 7),
                          Pair("copy+0x20 /src/module.cu:2 long_scoreboard", 21)));
  EXPECT_EQ(workload.sample_sites.at(0).code_object, workload.code_objects.at(0).id);
  EXPECT_THAT(Shell("ridge analyze -p w -b 21").out,
              testing::ContainsRegex("/src/module.cu:2 +48 +80.00"));
}

TEST_F(CudaSampling, TellsTheLossOfItsRun) {
  Profile("-b lds --pc-sampling", "copy=5");
  for (const char* damage : {"truncate -s 0 w/rank-0/run-1/process-0.rec",
                             "rm w/rank-0/run-1/process-0.rec", "rm -r w/rank-0/run-1"}) {
    ASSERT_EQ(Shell(damage).status, 0);
    EXPECT_THAT(NoteCodes(Read()), testing::Contains("partial_recording")) << damage;
  }
}

TEST_F(CudaSampling, AloneGivesTimesAndStopsWhenItHasEnough) {
  const Workload workload =
      Profile("-b 21 --pc-sampling-interval 8192", "repeat:100 small=1 large=400 ncclKernel=1 )");
  EXPECT_EQ(workload.dispatches.size(), 300U);
  EXPECT_EQ(workload.dispatches.at(1).duration_ns, 4'000'000);
  EXPECT_EQ(SamplesOf(workload, 1)["large+0x20  long_scoreboard"], 2400U);
  EXPECT_EQ(SampledLaunches(workload), 32U + 8U);
  EXPECT_THAT(Shell("ridge analyze -p w -b 21").out,
              testing::ContainsRegex("large +32,?000 +8 of 100"));
  EXPECT_THAT(NoteCodes(workload), ElementsAre("collective"));
}

TEST_F(CudaSampling, GoesOnAfterAPauseAndAfterAnOverflow) {
  const Workload workload =
      Profile("-b 21", "a=1 stop b=1 graph:1 b=1 ) start c=2 huge=1600 huge=1600");
  ASSERT_EQ(workload.dispatches.size(), 4U);
  EXPECT_EQ(SamplesOf(workload, 1)["c+0x10  issued"], 2U);
  EXPECT_THAT(SamplesOf(workload, 2), IsEmpty());
  EXPECT_EQ(SamplesOf(workload, 3)["huge+0x10  issued"], 200U);
  EXPECT_THAT(NoteCodes(workload), ElementsAre("pc_samples_lost"));
}

TEST_F(CudaSampling, SaysWhyItCannot) {
  EXPECT_THAT(Try("--pc-sampling-interval 8", "a=1").err, HasSubstr("such as 32"));
  EXPECT_THAT(Try("--pc-sampling-method host_trap", "a=1").err,
              HasSubstr("no --pc-sampling-method"));
  ASSERT_EQ(Shell("SCRIPTED_GPU=denied " + Command("-b 21", "a=1 b=2")).status, 0);
  EXPECT_THAT(NoteCodes(Read()), ElementsAre("pc_sampling_unavailable"));
  EXPECT_EQ(Read().dispatches.at(1).duration_ns, 20'000);
}

}  // namespace
}  // namespace ridge::test

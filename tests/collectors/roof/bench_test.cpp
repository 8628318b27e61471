// `ridge bench` against the scripted runtimes of stand_ins/gpu_runtimes.cpp.

#include <gmock/gmock.h>
#include <nlohmann/json.hpp>

#include "import/amd/roofline_csv.hpp"
#include "import/import.hpp"
#include "record/chunk_file.hpp"
#include "record/codec.hpp"
#include "record/records.hpp"
#include "roof/amd/card.hpp"
#include "store/native/inventory.hpp"
#include "store/native/layout.hpp"
#include "support/paths.hpp"
#include "support/run_ridge.hpp"

namespace ridge {
namespace {
namespace fs = std::filesystem;

using nlohmann::json;
using testing::ContainsRegex;
using testing::HasSubstr;
using Words = std::vector<std::string>;

class Bench : public testing::Test {
 protected:
  // Without a stand-in of its name, the machine's own CUDA driver is loaded, and is shown no GPU.
  test::Outcome Run(const Words& script = {}, const Words& options = {}) {
    const std::string root = folder_.Path();
    Words command = {"/usr/bin/env", "LD_LIBRARY_PATH=" + root + "/cuda", "ROCM_PATH=" + root,
                     "XDG_CACHE_HOME=" + root + "/cache", "CUDA_VISIBLE_DEVICES="};
    command.insert(command.end(), script.begin(), script.end());
    command.push_back(test::BuildPath("ridge"));
    command.insert(command.end(), subcommand_.begin(), subcommand_.end());
    command.insert(command.end(), options.begin(), options.end());
    return test::RunProgram(command);
  }

  json Json(const Words& script = {}, Words options = {}) {
    options.insert(options.end(), {"--output-format", "json"});
    const test::Outcome outcome = Run(script, options);
    EXPECT_EQ(outcome.err, "");
    json report = json::parse(outcome.out);
    for (const json& ceiling : json(report["ceilings"])) report[ceiling["name"]] = ceiling;
    return report;
  }

  std::string Failure(const Words& script, const Words& options = {}) {
    const test::Outcome outcome = Run(script, options);
    EXPECT_EQ(outcome.status, 1);
    EXPECT_EQ(outcome.out, "");
    return outcome.err;
  }

  void Install(const fs::path& name) {
    fs::create_directories(folder_.Path() / name.parent_path());
    fs::create_symlink(test::BuildPath("tests/libgpu_stand_in.so"), folder_.Path() / name);
  }

  test::TempFolder folder_;
  Words subcommand_ = {"bench"};
};

class NvidiaBench : public Bench {
 protected:
  NvidiaBench() {
    Install("cuda/libcuda.so.1");
    Install("cuda/libnvidia-ml.so.1");
  }
};

class AmdBench : public Bench {
 protected:
  AmdBench() {
    Install("lib/libamdhip64.so.6");
    Install("lib/libhiprtc.so.6");
  }
};

// The stand-in does 8 work-item iterations a nanosecond, so a rate is 8 times the work of one.
void ExpectCeiling(const json& ceiling, double work, double theoretical) {
  EXPECT_NEAR(ceiling.at("value"), 8 * work, 1e-5 * work) << ceiling;
  EXPECT_DOUBLE_EQ(ceiling.value("theoretical", 0.0), theoretical) << ceiling;
}

TEST_F(NvidiaBench, ReportsTheBestRunOfTheBestKernelBesideTheory) {
  const json report = Json();
  ExpectCeiling(report["hbm"], 4 * 16, 2 * 2.0 * 4096 / 8);
  EXPECT_EQ(report["hbm"]["method"], "read");
  ExpectCeiling(report["l2"], 2 * 4 * 16, 0);
  EXPECT_EQ(report["l2"]["method"], "copy");
  ExpectCeiling(report["vector_fp32"], 512 * 2, 100 * 256);
  ExpectCeiling(report["matrix_bf16"], 8 * 2 * 64 * 256 * 16 / 128.0, 100 * 4096);
  EXPECT_EQ(report["matrix_i8"]["unit"], "GOP/s");
  EXPECT_EQ(report["device"]["power_limit_w"], 700);
  EXPECT_EQ(report["ceilings"].size(), 17);
}

TEST_F(NvidiaBench, PrintsATable) {
  const std::string text = Run({"STAND_IN_REJECT=e4m3"}, {"--device", "1"}).out;
  EXPECT_THAT(text,
              HasSubstr("GPU 1: Stand-in H (sm_90, 100 SMs at 1000 MHz, 700 W, driver 580.1)"));
  EXPECT_THAT(text, ContainsRegex("Vector FP32 +8192 +25600 +GFLOP/s +32 +fma.rn.f32"));
  EXPECT_THAT(text, HasSubstr("Matrix FP8 is left out: the driver cannot load the kernel"));
}

TEST_F(NvidiaBench, CachesByGpuAndPowerLimit) {
  const json first = Json({}, {"--cached"});
  EXPECT_EQ(first["cached"], false);
  const json second = Json({"STAND_IN_BUSY_FROM=0"}, {"--cached"});
  EXPECT_EQ(second["cached"], true);
  EXPECT_EQ(second["ceilings"], first["ceilings"]);
  EXPECT_EQ(Json()["cached"], false);
  EXPECT_EQ(Json({"STAND_IN_POWER_W=350"}, {"--cached"})["cached"], false);
  EXPECT_EQ(Json({"STAND_IN_MIG_USERS=0"}, {"--cached"})["cached"], false);
  EXPECT_EQ(Json({}, {"--cached", "--device", "1"})["cached"], false);
}

TEST_F(NvidiaBench, MeasuresAgainIfTheCacheIsDamagedOrUnusable) {
  const json first = Json();
  for (const auto& entry : fs::directory_iterator(folder_.Path() / "cache/ridge/ceilings")) {
    fs::resize_file(entry, entry.file_size() / 2);
  }
  const json second = Json({}, {"--cached"});
  EXPECT_EQ(second["cached"], false);
  EXPECT_EQ(second["ceilings"], first["ceilings"]);
  const std::string not_a_folder = folder_.Write("file", "");
  EXPECT_EQ(Json({"XDG_CACHE_HOME=" + not_a_folder}, {"--cached"})["ceilings"], first["ceilings"]);
}

TEST_F(NvidiaBench, LaunchesNothingOnABusyGpu) {
  EXPECT_THAT(Failure({"STAND_IN_BUSY_FROM=0", "STAND_IN_FAULT=.version"}, {"--assume-idle"}),
              HasSubstr("GPU 0 is busy"));
}

TEST_F(NvidiaBench, KeepsNothingIfTheGpuBecameBusy) {
  EXPECT_THAT(Failure({"STAND_IN_BUSY_FROM=50"}), HasSubstr("GPU 0 is busy"));
  EXPECT_EQ(Json({}, {"--cached"})["cached"], false);
}

TEST_F(NvidiaBench, APartitionIsBusyIfAnotherProcessHasIt) {
  EXPECT_EQ(Json({"STAND_IN_MIG_USERS=0"})["device"]["partition"], "MIG");
  EXPECT_THAT(Failure({"STAND_IN_MIG_USERS=1"}), HasSubstr("GPU 0 is busy"));
}

TEST_F(NvidiaBench, LeavesOutACeilingThatCannotBeTrusted) {
  const json report = Json({"STAND_IN_SKIP=fma.rn.f64", "STAND_IN_REJECT=st.global.v4"});
  EXPECT_FALSE(report["vector_fp64"].contains("value"));
  EXPECT_THAT(report["vector_fp64"]["problem"], HasSubstr("64.0 times the theoretical rate"));
  EXPECT_FALSE(report["hbm"].contains("value"));  // Though its read kernel ran.
  EXPECT_TRUE(report["l1"].contains("value"));
}

TEST_F(NvidiaBench, NamesTheCauseOfAFailure) {
  EXPECT_THAT(Failure({}, {"--device", "2"}), HasSubstr("no GPU 2: the driver sees 2 GPUs"));
  EXPECT_THAT(Failure({"STAND_IN_FREE_MIB=900"}), HasSubstr("2048 MiB of free GPU memory"));
  EXPECT_THAT(Failure({"STAND_IN_FAULT=wgmma"}), HasSubstr("unspecified launch failure"));
  EXPECT_THAT(Failure({"STAND_IN_REJECT=.version"}), HasSubstr("no benchmark kernel works"));
}

class BenchOnly : public NvidiaBench {
 protected:
  BenchOnly() { subcommand_ = {"profile", "--bench-only", "--output-directory", place_}; }

  // A synthetic workload of one launch.
  void Record(const std::string& product) const {
    const fs::path run = native::RunFolder(native::RankFolder(place_, 0), 0);
    fs::create_directories(run);
    native::WriteManifest(place_, {"one"});
    record::ChunkWriter(run / native::kRunFile)
        .Append(record::Encode(record::Run{.properties = {{"command", "./one"}}}));
    record::ChunkWriter(run / "process-0.rec")
        .Append(record::Encode(record::ProcessLog{
            .process = record::Process{},
            .devices =
                {{0, "nvidia", "sm_90", "H", {{"product_name", product}, {"cu_per_gpu", "100"}}}},
            .kernels = {{"one"}},
            .shapes = {{1, 1, 1, 32, 1, 1}},
            .launches = {{.duration_ns = 1000}},
            .finished = true}));
  }

  const fs::path place_ = folder_.Path() / "out";
};

TEST_F(BenchOnly, WritesRooflineCsvAndNeverOverOneUnasked) {
  EXPECT_EQ(Run().status, 0);
  Workload workload{.devices = {{}}};
  ReadRooflineCsv(place_, workload);
  EXPECT_EQ(workload.devices[0].Fact("roof_vector_fp32"), 8192);
  EXPECT_THAT(Failure({}), HasSubstr("already exists"));
  EXPECT_EQ(Run({}, {"--overwrite"}).status, 0);
}

TEST_F(BenchOnly, AddsCeilingsToAWorkload) {
  Record("Stand-in H");
  EXPECT_EQ(Run({"STAND_IN_REJECT=e4m3"}).status, 0);
  const Workload workload = ImportWorkload(place_, {.privacy = Privacy::kWithPrivate});
  EXPECT_EQ(workload.devices[0].Fact("roof_hbm"), 512);
  EXPECT_EQ(workload.devices[0].Find("roof_matrix_fp8"), nullptr);
  EXPECT_THAT(workload.devices[0].Find("command"), testing::Pointee(std::string("./one")));
  EXPECT_THAT(workload.notes, testing::IsEmpty());
  EXPECT_THAT(Failure({}), HasSubstr("already has ceilings"));
}

TEST_F(BenchOnly, ListsTheCeilingsSoThatTheirLossIsTold) {
  Record("Stand-in H");
  const fs::path run_file = place_ / "rank-0/run-0/run.rec";
  native::WriteInventory(run_file.parent_path());
  const uintmax_t without_ceilings = fs::file_size(run_file);
  EXPECT_EQ(Run().status, 0);
  EXPECT_THAT(ImportWorkload(place_).notes, testing::IsEmpty());
  fs::resize_file(run_file, without_ceilings);
  EXPECT_THAT(ImportWorkload(place_).notes.at(0).message, HasSubstr("run.rec ends early"));
}

TEST_F(BenchOnly, GivesNoGpuTheCeilingsOfAnotherKind) {
  Record("Stand-in A");
  EXPECT_THAT(Failure({}), HasSubstr("do not hold for GPU 0 of the program (Stand-in A)"));
  EXPECT_EQ(ImportWorkload(place_).devices[0].Find("roof_hbm"), nullptr);
}

TEST_F(BenchOnly, RefusesOptionsThatContradictIt) {
  for (const Words& options : {Words{"--no-roof"}, {"-b", "2"}, {"--", "true"}, {"-R", "FP3"}}) {
    EXPECT_EQ(Run({}, options).status, 2) << options[0];
  }
  EXPECT_FALSE(fs::exists(place_));
}

TEST_F(AmdBench, MeasuresThroughHiprtc) {
  const json report = Json({}, {"--assume-idle"});
  EXPECT_EQ(report["device"]["arch"], "gfx942");
  EXPECT_THAT(report["device"]["driver"], HasSubstr("HIP 6.3.42131"));
  ExpectCeiling(report["hbm"], 4 * 16, 5324.8);
  ExpectCeiling(report["vector_fp32"], 256 * 4, 100 * 256);
  ExpectCeiling(report["matrix_fp16"], 16 * 2 * 32 * 32 * 8 / 64.0, 100 * 2048);
  EXPECT_EQ(report["ceilings"].size(), 17);
}

TEST_F(AmdBench, PassesOnTheCompilersError) {
  const json report = Json({"STAND_IN_REJECT=xf32"}, {"--assume-idle"});
  EXPECT_EQ(report["matrix_tf32"]["problem"], "HIPRTC cannot compile it: error: no such builtin");
}

TEST_F(AmdBench, DoesNotGuessThatAGpuIsIdle) {
  EXPECT_THAT(Failure({}), HasSubstr("does not tell whether GPU 0 is busy"));
}

TEST(AmdCard, ReadsSysfs) {
  const test::TempFolder sysfs;
  const std::string gpu = "bus/pci/devices/0001:c5:00.0/";
  sysfs.Write(gpu + "gpu_busy_percent", "37\n");
  sysfs.Write(gpu + "hwmon/hwmon4/power1_cap", "750000000\n");
  sysfs.Write(gpu + "current_compute_partition", "CPX\n");
  sysfs.Write(gpu + "current_memory_partition", "NPS4\n");
  sysfs.Write("module/amdgpu/version", "6.10.5\n");
  const roof::amd::Card card(sysfs.Path(), 1, 0xc5, 0);
  EXPECT_EQ(card.BusyPercent(), 37);
  EXPECT_EQ(card.PowerLimitW(), 750);
  EXPECT_EQ(card.Partition(), "CPX NPS4");
  EXPECT_EQ(card.DriverVersion(), "6.10.5");
  EXPECT_EQ(roof::amd::Card(sysfs.Path(), 0, 0xc5, 0).BusyPercent(), std::nullopt);
}

}  // namespace
}  // namespace ridge

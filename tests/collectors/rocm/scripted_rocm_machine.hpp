#pragma once

#include <cstdlib>
#include <string>

#include <gmock/gmock.h>

#include "base/format.hpp"
#include "import/import.hpp"
#include "support/kfd_tree.hpp"
#include "support/paths.hpp"
#include "support/run_ridge.hpp"

namespace ridge::test {

// Runs shell commands in an empty folder on a machine with the scripted SDK (see
// scripted_rocm/program.cpp) and, to begin with, two synthetic GPUs of two small dies each.
class ScriptedRocmMachine : public testing::Test {
 protected:
  ScriptedRocmMachine() {
    Install({.arch = "gfx942",
             .properties = {{"num_xcd", "2"},
                            {"se_per_gpu", "4"},
                            {"cu_per_gpu", "8"},
                            {"max_waves_per_cu", "32"},
                            {"max_sclk", "2000"}}});
  }

  void Install(const Device& gpu) const { WriteKfdTree(Path("sys"), gpu, 2); }

  [[nodiscard]] Outcome Shell(const std::string& command) const {
    const std::string rocm = BuildPath("tests/scripted_rocm");
    return RunProgram({"env", "-u", "ROCPROF", "-u", "CUDA_VISIBLE_DEVICES", "RIDGE_NO_VULKAN=1",
                       "ROCM_PATH=" + rocm, "RIDGE_SYSFS=" + Path("sys").string(),
                       Format("PATH={}:{}:{}", BuildPath("").string(), rocm, std::getenv("PATH")),
                       "XDG_CACHE_HOME=" + Path("cache").string(), "bash", "-c", command},
                      folder_.Path());
  }

  // Profiles a script into the folder `w`.
  [[nodiscard]] Outcome Try(const std::string& options, const std::string& script) const {
    return Shell(
        Format("ridge profile -d w --no-roof {} -- scripted_hip_program {}", options, script));
  }

  Workload Profile(const std::string& options, const std::string& script) {
    last_ = Try(options, script);
    EXPECT_EQ(last_.status, 0) << last_.err;
    return ImportWorkload(Path("w"));
  }

  [[nodiscard]] std::filesystem::path Path(const std::string& name) const {
    return folder_.Path() / name;
  }

  TempFolder folder_;
  Outcome last_;
};

}  // namespace ridge::test

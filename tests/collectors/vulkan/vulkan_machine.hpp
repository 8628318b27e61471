#pragma once

#include <cstdlib>
#include <filesystem>
#include <string>
#include <vector>

#include <gmock/gmock.h>

#include "base/format.hpp"
#include "support/paths.hpp"
#include "support/run_ridge.hpp"

namespace ridge::test {

// Runs shell commands in an empty folder, with lavapipe as the only Vulkan driver.
// If RIDGE_VULKAN_DRIVER names another driver's manifest, that is used instead.
class VulkanMachine : public testing::Test {
 protected:
  void SetUp() override {
    if (const char* chosen = std::getenv("RIDGE_VULKAN_DRIVER")) {
      driver_ = chosen;
      is_lavapipe_ = false;
    }
    std::error_code none;
    for (const auto& file : std::filesystem::directory_iterator("/usr/share/vulkan/icd.d", none)) {
      if (is_lavapipe_ && file.path().filename().string().starts_with("lvp_icd")) {
        driver_ += (driver_.empty() ? "" : ":") + file.path().string();
      }
    }
    if (driver_.empty() || !std::filesystem::exists(kLayers / "VkLayer_khronos_validation.json")) {
      GTEST_SKIP() << "needs mesa-vulkan-drivers and vulkan-validationlayers";
    }
  }

  [[nodiscard]] Outcome Shell(const std::string& command) const {
    const std::string programs = BuildPath("tests/scripted_vulkan");
    return RunProgram(
        {"env", kIgnoreMesasLeak, "VK_ICD_FILENAMES=" + driver_,
         Format("VK_LAYER_PATH={}:{}", programs, kLayers.string()),
         "VK_LAYER_ENABLES=VK_VALIDATION_FEATURE_ENABLE_SYNCHRONIZATION_VALIDATION_EXT",
         Format("PATH={0}:{0}/examples:{1}:{2}", BuildPath("").string(), programs,
                std::getenv("PATH")),
         "XDG_CACHE_HOME=" + Path("cache").string(), "bash", "-c", command},
        folder_.Path());
  }

  // A scenario of scripted_vulkan/program.cpp, under validation.
  [[nodiscard]] std::string Program(const std::string& scenario, bool with_stand_in = false) const {
    return Format("vulkan_program {} VK_LAYER_KHRONOS_validation {}", scenario,
                  with_stand_in && is_lavapipe_ ? "VK_LAYER_RIDGE_stand_in" : "");
  }

  // Has `ridge` record the program into the folder `w`, and checks that it prints what it does
  // alone: the same checksums, and no word from validation.
  void Record(const std::string& ridge, const std::string& program) const {
    const Outcome alone = Shell(program);
    EXPECT_THAT(alone.out, testing::MatchesRegex("([a-z]+ [0-9]+\n)+")) << alone.err;
    const Outcome outcome = Shell(
        Format("{} --output-directory w -- sh -c '{} >out' >summary && cat out", ridge, program));
    EXPECT_EQ(outcome.status, 0) << outcome.err;
    EXPECT_EQ(outcome.out, alone.out);
  }

  [[nodiscard]] std::filesystem::path Path(const std::string& name) const {
    return folder_.Path() / name;
  }

 private:
  static inline const std::filesystem::path kLayers = "/usr/share/vulkan/explicit_layer.d";

  TempFolder folder_;
  std::string driver_;
  bool is_lavapipe_ = true;
};

}  // namespace ridge::test

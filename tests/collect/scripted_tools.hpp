#pragma once

#include <algorithm>
#include <filesystem>
#include <set>
#include <string>
#include <vector>

#include "base/file.hpp"
#include "base/text.hpp"
#include "support/kfd_tree.hpp"
#include "support/paths.hpp"
#include "support/report_json.hpp"

namespace ridge::test {

// A machine whose ROCm is the stand-ins of tests/scripted_tools, which play `script`.
class ScriptedTools {
 public:
  explicit ScriptedTools(const Device& gpu, int gpus = 1) {
    namespace fs = std::filesystem;
    WriteKfdTree(Path("sys"), gpu, gpus);
    fs::create_directories(Path("lib/rocprofiler-sdk"));
    fs::copy(SourcePath("tests/scripted_tools"), Path("bin"));
    for (const char* library : {"lib/librocprofiler-sdk.so",
                                "lib/rocprofiler-sdk/librocprofiler-sdk-tool.so", "lib/users.so"}) {
      fs::copy(BuildPath("tests/libempty_library.so"), Path(library));
    }
    const auto fact = [&](std::string_view name) { return int(gpu.Fact(name).value_or(1)); };
    script = {{"arch", gpu.arch},
              {"gpus", gpus},
              {"dies", fact("num_xcd")},
              {"engines", fact("se_per_gpu")},
              {"channels", fact("total_l2_chan")},
              {"cu_slots", (fact("cu_per_gpu") + fact("se_per_gpu") - 1) / fact("se_per_gpu")},
              {"launches", Json::array()}};
  }

  [[nodiscard]] std::string Path(std::string_view relative) const {
    return folder_.Path() / relative;
  }

  // Runs `ridge profile` with `options`, and the stand-in program unless they attach.
  Outcome Profile(const std::vector<std::string>& options,
                  const std::vector<std::string>& program = {}) {
    folder_.Write("script.json", script.dump());
    folder_.Write("share/rocprofiler-sdk/counter_defs.yaml", Definitions().dump());
    std::vector<std::string> command = {"env", "RIDGE_NO_VULKAN=1", "ROCM_PATH=" + Path(""),
                                        "RIDGE_SYSFS=" + Path("sys"),
                                        "XDG_CACHE_HOME=" + Path("cache")};
    command.insert(command.end(), variables.begin(), variables.end());
    command.insert(command.end(),
                   {BuildPath("ridge"), "profile", "--no-roof", "-p", Path("workload")});
    command.insert(command.end(), options.begin(), options.end());
    if (std::ranges::count(options, "--attach-pid") == 0) {
      command.emplace_back("--");
      command.insert(command.end(), program.begin(), program.end());
      command.push_back(Path("bin/program"));
    }
    return RunProgram(command, folder_.Path());
  }

  [[nodiscard]] Json Analyze(std::vector<std::string> options = {}) const {
    options.insert(options.end(), {"-p", Path("workload")});
    return AnalyzeAsJson(options)["workloads"][0];
  }

  // What each run of the program had preloaded.
  [[nodiscard]] std::vector<std::string> Runs() const {
    if (!std::filesystem::exists(Path("runs"))) return {};
    const std::string text = ReadSmallFile(Path("runs"));
    const std::vector<std::string_view> lines = Split(text, '\n');
    return {lines.begin(), lines.end() - 1};
  }

  Json script;
  std::vector<std::string> variables;

 private:
  // The SDK knows the events that the script has values for.
  [[nodiscard]] Json Definitions() const {
    std::set<std::string> events = {"SQ_WAVES"};
    for (const Json& launch : script["launches"]) {
      for (const auto& counter : launch["counters"].items()) {
        std::string name = counter.key().substr(0, counter.key().find('['));
        for (const std::string_view ending : {"_sum", "_ACCUM"}) {
          if (name.ends_with(ending)) name.resize(name.size() - ending.size());
        }
        if (script["arch"] == "gfx90a" && name.starts_with("TCC_EA0_")) name.erase(6, 1);
        events.insert(name);
      }
    }
    Json counters;
    for (const std::string& event : events) {
      const std::string block = event.starts_with("SQC_") ? "SQ" : event.substr(0, event.find('_'));
      const Json definition = {
          {"architectures", Json::array({script["arch"]})}, {"block", block}, {"event", 1}};
      counters.push_back({{"name", event},
                          {"description", "An event."},
                          {"definitions", Json::array({definition})}});
    }
    return {{"rocprofiler-sdk", {{"counters-schema-version", 1}, {"counters", counters}}}};
  }

  TempFolder folder_;
};

}  // namespace ridge::test

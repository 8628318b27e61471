#pragma once

#include <algorithm>
#include <cmath>
#include <string>
#include <vector>

#include <gmock/gmock.h>

#include "base/format.hpp"
#include "import/import.hpp"
#include "support/paths.hpp"
#include "support/run_ridge.hpp"

namespace ridge::test {

// Runs shell commands in an empty folder on a machine with the scripted GPU (see
// scripted_gpu/gpu.hpp). `ridge` and `scripted_program` are on the PATH.
class ScriptedMachine : public testing::Test {
 protected:
  [[nodiscard]] Outcome Shell(const std::string& command) const {
    const std::string gpu = BuildPath("tests/scripted_gpu");
    return RunProgram(
        {"env", "RIDGE_NO_VULKAN=1", "GPU=" + gpu,
         "LD_LIBRARY_PATH=" + gpu + (has_timer_ ? "/timer" : ""),
         has_timer_ ? "SCRIPTED_TIMER=" + (home_.Path() / "gpu").string() : "NO_TIMER=",
         Format("PATH={}:{}:{}", BuildPath("").string(), gpu, std::getenv("PATH")),
         "XDG_CACHE_HOME=" + (home_.Path() / "cache").string(), "TMPDIR=" + home_.Path().string(),
         "bash", "-c", command},
        folder_.Path());
  }

  // Profiles a script (see scripted_gpu/program.cpp) into the folder `w`.
  [[nodiscard]] Outcome Try(const std::string& options, const std::string& script) const {
    return Shell(Command(options, script));
  }

  [[nodiscard]] static std::string Command(const std::string& options, const std::string& script) {
    return Format("ridge profile -d w {} -- scripted_program $(echo \"{}\")", options, script);
  }

  Workload Profile(const std::string& options, const std::string& script) {
    last_ = Try(options, script);
    EXPECT_EQ(last_.status, 0) << last_.err;
    return Read();
  }

  [[nodiscard]] Workload Read(const std::string& name = "w") const {
    return ImportWorkload(Path(name));
  }
  [[nodiscard]] std::filesystem::path Path(const std::string& name) const {
    return folder_.Path() / name;
  }

  bool has_timer_ = false;
  TempFolder folder_;
  TempFolder home_;
  Outcome last_;
};

// For each dispatch, the work that its class's counters show: -1 if they disagree with one another,
// and 0 if the class lacks one of the first `passes`.
inline std::vector<int> CountedWork(const Workload& workload, size_t passes = 1000) {
  std::vector<double> work(workload.class_count, kUnknown);
  std::vector<size_t> passes_had(workload.class_count);
  passes = std::min(passes, workload.passes.size());
  for (size_t p = 0; p < passes; ++p) {
    const Pass& pass = workload.passes[p];
    for (size_t row = 0; row < pass.dispatches.size(); ++row) {
      const uint32_t c = workload.dispatches[pass.dispatches[row]].launch_class;
      if (passes_had[c] == p) ++passes_had[c];
      for (const CounterColumn& column : pass.counters) {
        if (column.name == "gpu__time_duration.sum") continue;
        const bool is_sentinel = column.name == "smsp__inst_executed.sum" ||
                                 column.name == "smsp__sass_inst_executed.sum";
        // Noise adds under 10 instructions.
        const double value = column.values[row];
        const double shown = is_sentinel ? std::floor(value / 10) / 100 : value / 7;
        work[c] = std::isnan(work[c]) || work[c] == shown ? shown : -1;
      }
    }
  }
  std::vector<int> result;
  for (const Dispatch& dispatch : workload.dispatches) {
    const uint32_t c = dispatch.launch_class;
    result.push_back(passes_had[c] == passes && !std::isnan(work[c]) ? static_cast<int>(work[c])
                                                                     : 0);
  }
  return result;
}

inline std::vector<int> Repeated(int times, const std::vector<int>& values) {
  std::vector<int> all;
  for (int i = 0; i < times; ++i) all.insert(all.end(), values.begin(), values.end());
  return all;
}

inline std::vector<std::string> NoteCodes(const Workload& workload) {
  std::vector<std::string> codes;
  for (const Note& note : workload.notes) codes.push_back(note.code);
  return codes;
}

}  // namespace ridge::test

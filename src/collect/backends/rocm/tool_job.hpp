#pragma once

#include <cstdint>
#include <map>
#include <optional>
#include <string>
#include <vector>

#include "collect/backends/pc_sampling.hpp"
#include "collect/backends/rocm/tool_counters.hpp"
#include "record/session.hpp"

namespace ridge::collect {

// One run of the SDK's tool, which is told the same in either of two ways.
class ToolJob {
 public:
  ToolJob(const record::Settings& settings, const ToolCounters& counters,
          std::optional<PcSampling> sampling, std::string output_folder);

  // For a program that has the tool's library preloaded.
  [[nodiscard]] std::map<std::string, std::string> Variables() const;

  // For rocprofv3, with InputFile() stored at `input_path`.
  [[nodiscard]] std::vector<std::string> Arguments(const std::string& input_path) const;
  // Only a file can tell rocprofv3 to rotate passes.
  [[nodiscard]] std::string InputFile() const;

 private:
  struct Option {
    std::string flag, variable, value;  // The value of a plain flag is empty.
  };

  void AddFilters(const record::Settings& settings);

  std::vector<Option> options_;
  std::vector<std::vector<std::string>> groups_;  // The tool takes them in turn, one for a launch.
};

}  // namespace ridge::collect

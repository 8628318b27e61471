#include "import/amd/profiling_config.hpp"

#include <yaml-cpp/yaml.h>

#include "base/file.hpp"
#include "base/format.hpp"

namespace ridge {
namespace {

constexpr size_t kLargestConfig = size_t{1} << 20;

// A list of tokens or, in 3.2, a map from each token to its kind. Hardware blocks limited what was
// collected there, but not the report.
std::vector<std::string> Blocks(const YAML::Node& filter) {
  std::vector<std::string> blocks;
  for (const auto& entry : filter) {
    if (filter.IsSequence()) {
      blocks.push_back(entry.as<std::string>());
    } else if (entry.second.as<std::string>() == "metric_id") {
      blocks.push_back(entry.first.as<std::string>());
    }
  }
  return blocks;
}

}  // namespace

ProfilingConfig ReadProfilingConfig(const std::filesystem::path& path, std::vector<Note>& notes) {
  if (!std::filesystem::is_regular_file(path)) return {};
  try {
    const YAML::Node options = YAML::Load(ReadSmallFile(path, kLargestConfig));
    const YAML::Node multiplexing = options["iteration_multiplexing"];
    return {.blocks = Blocks(options["filter_blocks"]),
            .join_by = options["join_type"].as<std::string>("") == "kernel"
                           ? MatchBy::kKernel
                           : MatchBy::kKernelAndShape,
            .multiplexed = multiplexing && multiplexing.IsScalar() && multiplexing.as<bool>(true),
            .ids_from_one = options["kernel_iteration_range"].IsDefined()};
  } catch (const std::runtime_error& error) {
    notes.push_back({"unreadable_file",
                     Format("{} was set aside: {}.", path.filename().string(), error.what())});
    return {};
  }
}

}  // namespace ridge

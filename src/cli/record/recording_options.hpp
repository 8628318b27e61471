#pragma once

#include <cstdint>
#include <filesystem>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "cli/command.hpp"
#include "collect/job/destination.hpp"
#include "collect/job/program_run.hpp"

// The options that `profile` and `trace` share. Every function may throw UsageError.
namespace ridge {

// A time of at least 1 ms; 0 for an empty text.
int64_t LengthNs(std::string_view option, std::string_view text);

// Of GPUs or ranks.
std::vector<int32_t> Ids(std::string_view option, const std::vector<std::string>& tokens);

struct RecordingRequest {
  std::string name;              // Empty if none was given.
  std::string output_directory;  // Likewise; it may have placeholders.
  bool overwrite = false;
  record::Settings settings;
  collect::RunOptions run;
};

// Each `Declare` opens a section of the help, to which a command may add options of its own.
class RecordingOptions {
 public:
  void DeclareOutput(Options& options);
  void DeclareSelection(Options& options);
  void DeclareTimes(Options& options);
  void DeclareSources(Options& options);

  [[nodiscard]] RecordingRequest Request(const Invocation& invocation) const;

 private:
  RecordingRequest plain_;  // The fields that options set as they are.
  std::vector<std::string> launches_;
  std::vector<std::string> gpus_;
  std::string delay_;
  std::string duration_;
  bool cpu_samples_ = false;
};

// Where a launcher writes.
struct Place {
  std::filesystem::path folder;
  std::string name;
  JobRank rank;  // Among the launchers that share the folder.
  bool has_made_up_name = false;
};

Place ChoosePlace(const RecordingRequest& request, const std::string& gpu_model,
                  collect::Destination::IfPresent if_present);

}  // namespace ridge

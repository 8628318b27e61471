#pragma once

#include <optional>
#include <string>
#include <vector>

#include "cli/command.hpp"
#include "cli/record/recording_options.hpp"
#include "collect/backends/backend_choice.hpp"

namespace ridge {

// What `ridge profile` is asked to do.
struct ProfileRequest : RecordingRequest {
  bool resume = false;
  bool append = false;
  bool no_code = false;

  std::vector<std::string> blocks;
  std::string counter_file;
  bool no_counters = false;
  bool passive = false;
  // No option asks for particular launches, counters or ways to count. Where there is a timer, only
  // the top kernels are then counted.
  bool leaves_choice = false;
  bool reruns_unasked = false;

  collect::BackendChoice backend;

  std::optional<collect::PcSampling> pc_sampling;

  std::optional<int> attach_pid;
  std::optional<double> attach_seconds;

  bool dry_run = false;
  std::string arch;
  bool list_sets = false;
  bool list_available_metrics = false;
};

class ProfileOptions {
 public:
  void Declare(Options& options);
  // Throws UsageError.
  [[nodiscard]] ProfileRequest Request(const Invocation& invocation) const;

  static std::string SetListText();

 private:
  void ApplySampling(ProfileRequest& request) const;
  void ApplyTimes(ProfileRequest& request) const;

  RecordingOptions common_;
  ProfileRequest plain_;  // The fields that options set as they are.
  std::vector<std::string> collectives_;
  bool splits_graphs_ = false;
  std::string set_;
  std::string replay_ = "auto";
  std::string replay_budget_;
  std::string counting_budget_;
  std::string watchdog_;
  bool pc_sampling_ = false;
  std::string sampling_method_;
  std::optional<int> sampling_interval_;
  bool single_run_ = false;
};

}  // namespace ridge

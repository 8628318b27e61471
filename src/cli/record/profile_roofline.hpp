#pragma once

#include <filesystem>
#include <optional>
#include <vector>

#include "cli/record/profile_options.hpp"
#include "cli/report/roofline_options.hpp"
#include "store/native/recorded_runs.hpp"

namespace ridge {

// The roofline's part in `ridge profile`: its options, the benchmark and the picture.
class ProfileRoofline {
 public:
  void Declare(Options& options);
  // Checks the options against the others, and applies --roof-only. Throws UsageError.
  void Apply(ProfileRequest& request);

  [[nodiscard]] bool IsBenchOnly() const { return bench_only_; }
  [[nodiscard]] int RunBenchOnly(const Invocation& invocation, const ProfileRequest& request) const;

  // After the program has ended with `status`. A failure of these is only reported.
  void AddCeilings(const Invocation& invocation, const std::vector<native::RecordedRun>& runs,
                   const std::filesystem::path& rank_folder, int status) const;
  void Draw(const Invocation& invocation, const std::filesystem::path& workload) const;

 private:
  [[nodiscard]] bool IsAskedFor() const { return roof_only_ || device_ || choice_.IsGiven(); }

  bool no_roof_ = false;
  bool roof_only_ = false;
  bool bench_only_ = false;
  std::optional<int> device_;
  RooflineChoice choice_;
  RooflineOptions drawing_;
};

}  // namespace ridge

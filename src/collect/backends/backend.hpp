#pragma once

#include <cstdint>
#include <filesystem>
#include <map>
#include <string>
#include <string_view>
#include <vector>

#include "collect/job/program_run.hpp"
#include "collect/plan/planner.hpp"
#include "metrics/catalog.hpp"
#include "record/probe.hpp"
#include "record/session.hpp"
#include "store/workload/device.hpp"

namespace ridge::collect {

// How many passes a back end can read in one run of the program.
enum class Reach : uint8_t {
  kOnePass,
  kRotation,  // One for each launch.
  kReplay,    // All of them for one launch.
};

// The launcher's side of one way to collect on one vendor's GPUs. Every function may throw Error.
class Backend {
 public:
  virtual ~Backend() = default;

  [[nodiscard]] virtual GpuApi Api() const = 0;
  [[nodiscard]] virtual Reach ReachOfRun() const = 0;
  [[nodiscard]] virtual const record::Probe& Machine() const = 0;

  // What the user should know before the program starts, and again if nothing was recorded.
  [[nodiscard]] virtual std::string Caveat() const { return ""; }

  // Empty if there is a GPU that it can profile.
  [[nodiscard]] std::string WhyUnusable() const;
  // The first of `gpus`, or of all. The error names the cause if it cannot be profiled.
  [[nodiscard]] const record::Device& DeviceToProfile(const std::vector<int32_t>& gpus) const;

  [[nodiscard]] virtual Planned Plan(const Catalog& catalog, const record::Device& device,
                                     const std::vector<CounterGroup>& groups) const = 0;

  // Those counters of each pass that the timer can read together on such a device.
  [[nodiscard]] virtual std::vector<record::TimerPass> FitTimerPasses(
      const record::Device& /*device*/, const std::vector<record::TimerPass>& /*passes*/) const {
    return {};
  }

  // Adds what gets its guest into the program.
  virtual void Inject(Injection& injection) const = 0;
  // Runs the program once, with that guest and the Vulkan layer, into `settings.run_folder`.
  [[nodiscard]] virtual RunOutcome Run(const RunOptions& options,
                                       const record::Settings& settings) const;
};

// The folder of the libraries that are loaded into programs, as built or as installed. Empty if
// `library` is not among them.
std::filesystem::path CollectorFolder(std::string_view library);

// Adds `library` to what the program preloads, after the user's own. Returns false if its path has
// a character that the loader's list cannot hold.
bool Preload(const std::filesystem::path& library, std::map<std::string, std::string>& variables);

}  // namespace ridge::collect

// Times `ridge database --import` against its targets, on a MongoDB of its own on this machine.
// Exits 1 if one is missed. It needs the reference data, and the server that scripts/setup
// installs.
#include <chrono>

#include "base/statistics.hpp"
#include "base/terminal.hpp"
#include "mongod/mongod.hpp"

namespace ridge::test {
namespace {

constexpr int kDispatches = 10'000;
constexpr double kTargetSeconds = 10;
constexpr double kTargetMib = 200;
constexpr int kRuns = 3;

struct Cost {
  double seconds = 0;  // The median.
  double mib = 0;      // The highest.
};

Cost Measure(std::string_view job, const std::vector<std::string>& command) {
  std::vector<double> seconds;
  Cost cost;
  for (int run = 0; run < kRuns; ++run) {
    const auto start = std::chrono::steady_clock::now();
    Process process(command);
    if (const Outcome outcome = process.Wait(); outcome.status != 0) throw Error("{}", outcome.err);
    seconds.push_back(
        std::chrono::duration<double>(std::chrono::steady_clock::now() - start).count());
    cost.mib = std::max(cost.mib, process.PeakMib());
  }
  cost.seconds = Median(seconds);
  PrintOutput(Format("| {} | {:.2f} | {:.0f} |\n", job, cost.seconds, cost.mib));
  return cost;
}

bool MeetsTargets() {
  const TempFolder scratch;
  const std::string folder = scratch.Path() / "workload";
  const Outcome made =
      RunProgram({SharedPath("tools/make-workload"), SharedPath("workloads/vcopy-mi200"), folder,
                  Format("--dispatches={}", kDispatches), "--kernels=50"});
  if (made.status != 0) throw Error("{}", made.err);

  const Mongod server;
  PrintOutput(Format("| {} MI200 dispatches | Seconds | Peak MiB |\n|---|--:|--:|\n", kDispatches));
  const Cost import = Measure(
      "Import", server.Ridge({"database", "--import", "--overwrite", "-t", "bench", "-w", folder}));
  Measure("Summary from the database", server.Ridge({"analyze", "-p", "db:bench/"}));
  Measure("Summary from the folder", server.Ridge({"analyze", "-p", folder}));
  const bool is_met = import.seconds < kTargetSeconds && import.mib <= kTargetMib;
  PrintOutput(Format("Import in under {} s within {} MiB: {}\n", kTargetSeconds, kTargetMib,
                     is_met ? "met" : "MISSED"));
  return is_met;
}

}  // namespace
}  // namespace ridge::test

int main() {
  try {
    return ridge::test::MeetsTargets() ? 0 : 1;
  } catch (const std::exception& error) {
    ridge::PrintDiagnostic(ridge::Format("{}\n", error.what()));
    return 1;
  }
}

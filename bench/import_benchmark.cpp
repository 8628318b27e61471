// The importers' throughput on synthetic tables of about 60 MB.

#include <filesystem>
#include <random>
#include <string>

#include <benchmark/benchmark.h>

#include "base/format.hpp"
#include "import/import.hpp"
#include "support/paths.hpp"

namespace ridge {
namespace {

constexpr int kCounters = 1000;
constexpr std::string_view kLaunchColumns =
    "Dispatch_ID,Kernel_Name,Grid_Size,Start_Timestamp,End_Timestamp";

std::string LaunchCells(int64_t id) {
  const int64_t start = 1'000'000'000'000'000 + id * 50'000;
  return Format("{},\"kernel_{}(float*, float const*, int)\",65536,{},{}", id, id % 50, start,
                start + 20'000);
}

// From one to ten digits, as counters have.
uint32_t Count(std::mt19937& random) { return random() >> (random() % 32); }

std::string WideTable() {
  std::mt19937 random;
  std::string text(kLaunchColumns);
  for (int counter = 0; counter < kCounters; ++counter) text += Format(",SQ_C{}", counter);
  for (int id = 0; id < 10'000; ++id) {
    text += "\n" + LaunchCells(id);
    for (int counter = 0; counter < kCounters; ++counter) text += Format(",{}", Count(random));
  }
  return text + "\n";
}

std::string LongTable() {
  std::mt19937 random;
  std::string text = Format("{},Counter_Name,Counter_Value\n", kLaunchColumns);
  for (int id = 0; id < 600; ++id) {
    const std::string launch = LaunchCells(id);
    for (int counter = 0; counter < kCounters; ++counter)
      text += Format("{},SQ_C{},{}.0\n", launch, counter, Count(random));
  }
  return text;
}

// The argument is how many of the counters are wanted.
void Import(benchmark::State& state, std::string (*table)()) {
  const test::TempFolder folder;
  const std::filesystem::path file = folder.Write("pmc_perf.csv", table());
  const ImportOptions options{[&](const Device&) {
    return [&](std::string_view name) {
      return std::stoi(std::string(name.substr(4))) < state.range(0);
    };
  }};
  for ([[maybe_unused]] auto iteration : state)
    benchmark::DoNotOptimize(ImportWorkload(file, options));
  state.SetBytesProcessed(state.iterations() *
                          static_cast<int64_t>(std::filesystem::file_size(file)));
}

// The argument's type has different names in the library's versions.
constexpr auto kConfigure = [](auto* benchmark) {
  benchmark->Arg(50)->Arg(kCounters)->UseRealTime()->Unit(benchmark::kMillisecond);
};

BENCHMARK_CAPTURE(Import, wide, WideTable)->Apply(kConfigure);
BENCHMARK_CAPTURE(Import, long, LongTable)->Apply(kConfigure);

}  // namespace
}  // namespace ridge

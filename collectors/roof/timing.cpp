#include "roof/timing.hpp"

#include <algorithm>
#include <array>
#include <bit>
#include <cmath>

namespace ridge::roof {
namespace {

// A stream must dwarf the last cache, which holds up to 256 MiB.
constexpr size_t kSmallestBuffer = size_t{1} << 30;
constexpr size_t kLargestBuffer = size_t{8} << 30;

// A run is long beside the cost of a launch, and over before the power limit lowers the clock.
constexpr double kRunNs = 3e6;
constexpr uint32_t kMostIterations = 1 << 24;
constexpr int kRunsPerRound = 3;
// Going round all kernels several times keeps one disturbance from spoiling all runs of any.
constexpr int kRounds = 3;
// An idle GPU takes a moment to raise its clocks.
constexpr int kWarmUpRuns = 20;

// Boost clocks pass the rated one, but not by this much. Such a rate means that work was skipped.
constexpr double kMostOfTheory = 1.9;

struct LoadedKernel {
  size_t index = 0;
  Owned module;
  void* function = nullptr;
  unsigned groups = 0;
  uint32_t iterations = 1;
};

class Stopwatch {
 public:
  explicit Stopwatch(const Gpu& gpu)
      : gpu_(gpu), runtime_(gpu.Calls()), bytes_(BufferBytes()), buffer_(ZeroedBuffer()) {}

  // Throws Error.
  [[nodiscard]] LoadedKernel Load(const Kernel& kernel, size_t index) const {
    void* module = nullptr;
    runtime_.Check(runtime_.load_module(&module, gpu_.Compile(kernel).c_str()), "load the kernel");
    LoadedKernel loaded{index, {module, runtime_.unload_module}};
    runtime_.Check(runtime_.get_function(&loaded.function, module, kEntryPoint), "find the kernel");
    int resident = 0;
    runtime_.Check(
        runtime_.get_occupancy(&resident, loaded.function, static_cast<int>(kernel.group_size), 0),
        "size the kernel's grid");
    loaded.groups = kernel.streams ? bytes_ / (kernel.group_size * static_cast<size_t>(kernel.work))
                                   : std::max(resident, 1) * gpu_.Facts().compute_units;
    return loaded;
  }

  // Sets the iterations so that a run takes about kRunNs.
  void Calibrate(const Kernel& kernel, LoadedKernel& loaded) const {
    double run_ns = RunNs(kernel, loaded);
    // The first launch pays for uploading the code.
    run_ns = std::min(run_ns, RunNs(kernel, loaded));
    while (run_ns < 0.8 * kRunNs && loaded.iterations < kMostIterations) {
      const double factor = std::min(kRunNs / run_ns, 64.0);
      loaded.iterations = static_cast<uint32_t>(
          std::min<double>(std::ceil(loaded.iterations * factor), kMostIterations));
      run_ns = RunNs(kernel, loaded);
    }
  }

  // In GB/s or GOP/s.
  [[nodiscard]] double BestRate(const Kernel& kernel, const LoadedKernel& loaded, int runs) const {
    double best_ns = RunNs(kernel, loaded);
    while (--runs > 0) best_ns = std::min(best_ns, RunNs(kernel, loaded));
    return kernel.work * kernel.group_size * loaded.groups * loaded.iterations / best_ns;
  }

 private:
  [[nodiscard]] size_t BufferBytes() const {
    size_t free = 0;
    size_t total = 0;
    runtime_.Check(runtime_.get_memory(&free, &total), "tell how much memory is free");
    // Whoever else has memory there may want more.
    const size_t bytes = std::min(std::bit_floor(free / 2), kLargestBuffer);
    if (bytes < kSmallestBuffer) {
      throw Error("the benchmark needs {} MiB of free GPU memory and there are {}",
                  2 * kSmallestBuffer >> 20, free >> 20);
    }
    return bytes;
  }

  [[nodiscard]] Owned ZeroedBuffer() const {
    void* address = nullptr;
    runtime_.Check(runtime_.allocate(&address, bytes_), "allocate memory");
    Owned buffer(address, runtime_.free);
    runtime_.Check(runtime_.fill(address, 0, bytes_), "clear memory");
    return buffer;
  }

  [[nodiscard]] Owned NewEvent() const {
    void* event = nullptr;
    runtime_.Check(runtime_.create_event(&event, 0), "make a timer");
    return {event, runtime_.destroy_event};
  }

  [[nodiscard]] double RunNs(const Kernel& kernel, const LoadedKernel& loaded) const {
    void* buffer = buffer_.get();
    uint32_t iterations = loaded.iterations;
    std::array<void*, 2> arguments = {&buffer, &iterations};
    runtime_.Check(runtime_.record_event(start_.get(), nullptr), "start a timer");
    for (uint32_t launches = kernel.streams ? iterations : 1; launches > 0; --launches) {
      runtime_.Check(runtime_.launch(loaded.function, loaded.groups, 1, 1, kernel.group_size, 1, 1,
                                     0, nullptr, arguments.data(), nullptr),
                     "launch a benchmark kernel");
    }
    runtime_.Check(runtime_.record_event(end_.get(), nullptr), "run a benchmark kernel");
    runtime_.Check(runtime_.await_event(end_.get()), "run a benchmark kernel");
    float milliseconds = 0;
    runtime_.Check(runtime_.get_elapsed(&milliseconds, start_.get(), end_.get()), "read a timer");
    if (!(milliseconds > 0)) throw Error("the GPU's timer does not advance");
    return milliseconds * 1e6;
  }

  const Gpu& gpu_;
  const Runtime& runtime_;
  size_t bytes_;
  Owned buffer_;
  Owned start_ = NewEvent();
  Owned end_ = NewEvent();
};

double Theoretical(const Kernel& kernel, const GpuFacts& gpu) {
  if (kernel.streams) return gpu.dram_peak;
  return kernel.peak_per_cycle * gpu.compute_units * gpu.clock_mhz / 1000;
}

void RejectIfImpossible(const Kernel& kernel, Ceiling& result) {
  if (kernel.peak_per_cycle == 0 || result.theoretical == 0) return;
  if (result.value <= kMostOfTheory * result.theoretical) return;
  result.problem = Format("it ran at {:.1f} times the theoretical rate, which cannot be right",
                          result.value / result.theoretical);
  result.value = 0;
}

}  // namespace

std::vector<Ceiling> TimeKernels(Gpu& gpu, const std::vector<Kernel>& kernels) {
  gpu.Select();
  const Stopwatch stopwatch(gpu);
  std::vector<Ceiling> results;
  std::vector<LoadedKernel> runnable;
  for (const Kernel& kernel : kernels) {
    results.push_back({kernel.ceiling, kernel.method, 0, Theoretical(kernel, gpu.Facts())});
    try {
      runnable.push_back(stopwatch.Load(kernel, results.size() - 1));
    } catch (const Error& error) {
      results.back().problem = error.what();
    }
  }
  for (int round = 0; round < kRounds; ++round) {
    for (LoadedKernel& loaded : runnable) {
      const Kernel& kernel = kernels[loaded.index];
      if (round == 0) stopwatch.Calibrate(kernel, loaded);
      const int runs = round == 0 && &loaded == runnable.data() ? kWarmUpRuns : kRunsPerRound;
      double& best = results[loaded.index].value;
      best = std::max(best, stopwatch.BestRate(kernel, loaded, runs));
    }
  }
  for (size_t i = 0; i < kernels.size(); ++i) RejectIfImpossible(kernels[i], results[i]);
  return results;
}

}  // namespace ridge::roof

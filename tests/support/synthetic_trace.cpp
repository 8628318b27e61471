#include "support/synthetic_trace.hpp"

#include <algorithm>
#include <random>
#include <vector>

#include "base/format.hpp"
#include "store/native/layout.hpp"
#include "store/native/trace_writer.hpp"

namespace ridge::test {
namespace {

using timeline::Event;
using timeline::EventKind;
using timeline::TrackKind;

class Rank {
 public:
  Rank(const std::filesystem::path& run_folder, int rank)
      : writer_(run_folder, tables_), random_(rank + 1) {
    constexpr uint32_t kKernels = 80;
    const uint32_t process = tables_.AddProcess({4711, rank, "train"});
    tables_.AddDevice({0, "nvidia", "sm_90", "H100"});
    thread_ = tables_.AddTrack({.kind = TrackKind::kThread, .process = process, .id = 4711});
    queue_ = tables_.AddTrack({.kind = TrackKind::kQueue, .process = process, .id = 7});
    memory_ = tables_.AddTrack({TrackKind::kGpuCounter, process, 0, 0, "memory in use", "bytes"});
    clock_ = tables_.AddTrack({TrackKind::kGpuCounter, process, 0, 0, "clock", "MHz"});
    for (uint32_t k = 0; k < kKernels; ++k) {
      kernels_.push_back({.duration_ns = 1500 + 3 * k * k,
                          .name = tables_.AddName(Format("void layer_{}<float>(float*, int)", k)),
                          .detail = tables_.AddShape({k + 1, 1, 1, 256, 1, 1, 0, 0, 32})});
    }
    launch_ = tables_.AddName("cudaLaunchKernel");
  }

  void AddStep() {
    const int64_t begin_ns = cpu_ns_;
    Launch(tables_.AddName("cudaMemcpyAsync"), {.duration_ns = 40'000,
                                                .value = 1 << 20,
                                                .name = tables_.AddName("Host to device"),
                                                .kind = EventKind::kCopy});
    for (const char* pass : {"forward", "backward"}) {
      const int64_t pass_begin_ns = cpu_ns_;
      for (size_t i = 0; i < SyntheticTrace::kKernelsPerStep / 2; ++i) {
        Launch(launch_, kernels_[i * 7 % kernels_.size()]);
      }
      EndSlice(EventKind::kRange, tables_.AddName(pass), pass_begin_ns);
    }
    const int64_t wait_begin_ns = cpu_ns_;
    cpu_ns_ = std::max(cpu_ns_, gpu_ns_) + About(8000);
    EndSlice(EventKind::kWait, tables_.AddName("cudaStreamSynchronize"), wait_begin_ns);
    writer_.Add(
        {.begin_ns = cpu_ns_, .value = 1 << 30, .track = memory_, .kind = EventKind::kCounter});
    writer_.Add({.begin_ns = cpu_ns_, .value = 1980, .track = clock_, .kind = EventKind::kCounter});
    EndSlice(EventKind::kRange, tables_.AddName("step"), begin_ns);
    cpu_ns_ += About(500'000);
  }

  void Finish() { writer_.Finish(); }

 private:
  int64_t About(int64_t time_ns) {
    return time_ns * 3 / 4 + static_cast<int64_t>(random_()) % (time_ns / 2);
  }

  void EndSlice(EventKind kind, uint32_t name, int64_t begin_ns, uint64_t flow = 0) {
    writer_.Add({.begin_ns = begin_ns,
                 .duration_ns = cpu_ns_ - begin_ns,
                 .flow = flow,
                 .track = thread_,
                 .name = name,
                 .kind = kind});
  }

  void Launch(uint32_t call, Event work) {
    const int64_t begin_ns = cpu_ns_ + About(4000);
    cpu_ns_ = begin_ns + About(4000);
    EndSlice(EventKind::kCall, call, begin_ns, work.flow = ++flow_);
    work.begin_ns = std::max(cpu_ns_ + About(2000), gpu_ns_ + About(1000));
    work.duration_ns = About(work.duration_ns);
    work.track = queue_;
    gpu_ns_ = work.End();
    writer_.Add(work);
  }

  timeline::Tables tables_;
  native::TraceWriter writer_;
  std::minstd_rand random_;
  uint32_t thread_ = 0, queue_ = 0, memory_ = 0, clock_ = 0, launch_ = 0;
  std::vector<Event> kernels_;
  int64_t cpu_ns_ = 1'790'000'000'000'000'000;
  int64_t gpu_ns_ = 0;
  uint64_t flow_ = 0;
};

}  // namespace

void SyntheticTrace::Write(const std::filesystem::path& folder) const {
  for (int number = 0; number < ranks; ++number) {
    const std::filesystem::path run = native::RunFolder(native::RankFolder(folder, number), 0);
    std::filesystem::create_directories(run);
    Rank rank(run, number);
    for (uint64_t step = 0; step < steps; ++step) rank.AddStep();
    rank.Finish();
  }
  native::WriteManifest(folder, {"synthetic", ranks});
}

}  // namespace ridge::test

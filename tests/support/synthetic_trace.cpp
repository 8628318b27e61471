#include "support/synthetic_trace.hpp"

#include <algorithm>
#include <cstring>
#include <optional>
#include <random>
#include <string>
#include <utility>
#include <vector>

#include "base/file.hpp"
#include "base/format.hpp"
#include "record/codec.hpp"
#include "record/hash.hpp"
#include "store/native/layout.hpp"
#include "store/native/trace_writer.hpp"

namespace ridge::test {
namespace {

using timeline::Event;
using timeline::EventKind;
using timeline::TrackKind;

using As = SyntheticTrace::As;

constexpr int64_t kStartNs = 1'790'000'000'000'000'000;

// Makes the headers of a file's chunks say version 1.
void MarkAsVersion1(const std::filesystem::path& file) {
  std::string bytes = ReadSmallFile(file, SIZE_MAX);
  record::ChunkReader reader(file);
  while (reader.Next()) {
    char* header = bytes.data() + reader.Offset();
    header[4] = 1;
    const uint64_t hash = record::Hash({header, 40});
    std::memcpy(header + 40, &hash, sizeof hash);
  }
  WriteFile(file, bytes);
}

class Rank {
 public:
  Rank(const std::filesystem::path& run_folder, int rank, As as) : as_(as), random_(rank + 1) {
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
    if (as != As::kProfileOfVersion1) writer_.emplace(run_folder, tables_);
    if (as != As::kTrace) BeginProfile(run_folder, rank, process);
  }

  void AddStep() {
    const int64_t begin_ns = cpu_ns_;
    is_counted_ = log_file_ && (step_ == 1 || step_ == 2);
    Launch(tables_.AddName("cudaMemcpyAsync"), {.duration_ns = 40'000,
                                                .value = 1 << 20,
                                                .name = tables_.AddName("Host to device"),
                                                .kind = EventKind::kCopy});
    for (const char* pass : {"forward", "backward"}) {
      const int64_t pass_begin_ns = cpu_ns_;
      ++pass_;
      for (size_t i = 0; i < SyntheticTrace::kKernelsPerStep / 2; ++i) {
        Launch(launch_, kernels_[i * 7 % kernels_.size()]);
      }
      EndSlice(EventKind::kRange, tables_.AddName(pass), pass_begin_ns);
    }
    const int64_t wait_begin_ns = cpu_ns_;
    cpu_ns_ = std::max(cpu_ns_, gpu_ns_) + About(8000);
    EndSlice(EventKind::kWait, tables_.AddName("cudaStreamSynchronize"), wait_begin_ns);
    Add({.begin_ns = cpu_ns_, .value = 1 << 30, .track = memory_, .kind = EventKind::kCounter});
    Add({.begin_ns = cpu_ns_, .value = 1980, .track = clock_, .kind = EventKind::kCounter});
    EndSlice(EventKind::kRange, tables_.AddName("step"), begin_ns);
    if (is_counted_) {
      Add({.begin_ns = begin_ns,
           .duration_ns = cpu_ns_ - begin_ns,
           .track = process_track_,
           .kind = EventKind::kPause,
           .flags = timeline::kDisturbed});
    }
    cpu_ns_ += About(500'000);
    if (++step_ % 16 == 0) FlushLog();
  }

  void Finish() {
    log_.finished = true;
    FlushLog();
    if (writer_) writer_->Finish();
  }

 private:
  void BeginProfile(const std::filesystem::path& run_folder, int rank, uint32_t process) {
    const record::Run run{
        .plan = {.passes = {{{"smsp__inst_executed.sum", "dram__bytes_read.sum"}},
                            {{"smsp__inst_executed.sum", "dram__bytes_write.sum"}}}}};
    record::ChunkWriter(run_folder / native::kRunFile).Append(record::Encode(run));
    process_track_ = tables_.AddTrack({.kind = TrackKind::kProcess, .process = process});
    log_file_.emplace(run_folder / "process-0.rec");
    log_.process = {4711, rank, kStartNs};
    for (const Event& kernel : kernels_) log_.kernels.push_back({tables_.Names()[kernel.name]});
    numbers_.resize(kernels_.size());
    if (as_ != As::kProfileOfVersion1) return;
    log_.devices = tables_.Devices();
    log_.shapes.assign(tables_.Shapes().begin() + 1, tables_.Shapes().end());
    log_.range_stacks = {{{"step", "forward"}}, {{"step", "backward"}}};
  }

  void FlushLog() {
    if (log_file_) log_file_->Append(record::Encode(std::exchange(log_, {})));
  }

  void Add(const Event& event) {
    if (writer_) writer_->Add(event);
  }

  void AddLaunchRecord(Event& work) {
    const uint32_t kernel = work.detail - 1;
    const uint64_t place = sequence_ % SyntheticTrace::kKernelsPerStep;
    work.launch = record::LaunchId(0, sequence_);
    work.thread = thread_ + 1;
    record::Launch& launch = log_.launches.emplace_back(
        record::Launch{.sequence = sequence_++,
                       .kernel = kernel,
                       .number = ++numbers_[kernel],
                       .arguments_hash = record::Hash(std::to_string(kernel)),
                       .buffers_hash = record::Hash(std::to_string(place)),
                       .disturbed = is_counted_});
    if (is_counted_) {
      const double length_ns = static_cast<double>(kernels_[kernel].duration_ns);
      launch.readings = {{step_ - 1, {100 * length_ns, 1000 * length_ns}}};
      work.flags = timeline::kDisturbed;
      cpu_ns_ += SyntheticTrace::kCountingNs;
    }
    if (as_ != As::kProfileOfVersion1) return;
    launch.shape = kernel;
    launch.ranges = 2 - pass_ % 2;
    launch.start_ns = work.begin_ns - kStartNs;
    launch.duration_ns = work.duration_ns;
  }

  int64_t About(int64_t time_ns) {
    return time_ns * 3 / 4 + static_cast<int64_t>(random_()) % (time_ns / 2);
  }

  void EndSlice(EventKind kind, uint32_t name, int64_t begin_ns, uint64_t flow = 0) {
    Add({.begin_ns = begin_ns,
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
    if (log_file_ && work.kind == EventKind::kKernel) AddLaunchRecord(work);
    Add(work);
  }

  As as_;
  timeline::Tables tables_;
  std::optional<native::TraceWriter> writer_;
  std::optional<record::ChunkWriter> log_file_;
  record::ProcessLog log_;
  std::vector<uint64_t> numbers_;
  uint64_t sequence_ = 0;
  uint32_t step_ = 0, pass_ = 0, process_track_ = 0;
  bool is_counted_ = false;
  std::minstd_rand random_;
  uint32_t thread_ = 0, queue_ = 0, memory_ = 0, clock_ = 0, launch_ = 0;
  std::vector<Event> kernels_;
  int64_t cpu_ns_ = kStartNs;
  int64_t gpu_ns_ = 0;
  uint64_t flow_ = 0;
};

}  // namespace

void SyntheticTrace::Write(const std::filesystem::path& folder) const {
  for (int number = 0; number < ranks; ++number) {
    const std::filesystem::path run = native::RunFolder(native::RankFolder(folder, number), 0);
    std::filesystem::create_directories(run);
    Rank rank(run, number, as);
    for (uint64_t step = 0; step < steps; ++step) rank.AddStep();
    rank.Finish();
    if (as != As::kProfileOfVersion1) continue;
    for (const std::filesystem::path& file : std::filesystem::directory_iterator(run))
      MarkAsVersion1(file);
  }
  if (as != As::kProfileOfVersion1) return native::WriteManifest(folder, {"synthetic", ranks});
  WriteFile(
      folder / native::kManifestFile,
      Format(R"({{"format": "ridge-workload", "version": 1, "name": "synthetic", "ranks": {}}})",
             ranks));
}

}  // namespace ridge::test

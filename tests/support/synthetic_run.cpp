#include "support/synthetic_run.hpp"

#include <cmath>
#include <random>

#include "base/file.hpp"
#include "base/format.hpp"
#include "store/native/native.hpp"
#include "store/workload/interner.hpp"
#include "support/workload_builder.hpp"

namespace ridge::test {
namespace {

constexpr int kWorkgroupSize = 256;

// Calls `write` with each launch's number, the launch, and its start and end in nanoseconds.
template <typename Write>
void ForEachLaunch(const SyntheticRun& run, Write write) {
  int64_t now_ns = 1'000'000'000;
  int number = 0;
  for (const SyntheticRun::Launch& launch : run.launches) {
    const int64_t start_ns = now_ns + std::llround(1000 * launch.idle_us);
    now_ns = start_ns + std::llround(1000 * launch.us);
    write(++number, launch, start_ns, now_ns);
  }
}

Workload Profile(const SyntheticRun& run) {
  WorkloadBuilder builder;
  Interner interner(builder.Get());
  for (int rank = 0; rank < run.ranks; ++rank) {
    ForEachLaunch(run, [&](int /*number*/, const auto& launch, int64_t start_ns, int64_t end_ns) {
      Dispatch& dispatch = builder.Launch(launch.kernel, double(end_ns - start_ns)).Latest();
      dispatch.start_ns = start_ns;
      dispatch.end_ns = end_ns;
      dispatch.shape = interner.Shape({.grid_size = double(kWorkgroupSize * launch.workgroups),
                                       .workgroup_size = kWorkgroupSize});
      dispatch.arguments_hash = launch.arguments;
      dispatch.rank = rank;
    });
  }
  return builder.Get();
}

std::string TorchTrace(const SyntheticRun& run) {
  std::string text = R"({"schemaVersion": 1, "traceEvents": [)";
  ForEachLaunch(run, [&](int number, const auto& launch, int64_t start_ns, int64_t end_ns) {
    text += Format(R"({}{{"ph": "X", "cat": "kernel", "name": "{}", "pid": 0, "tid": 7, )"
                   R"("ts": {:.3f}, "dur": {:.3f}, "args": {{"device": 0, "stream": 7, )"
                   R"("correlation": {}, "grid": [{}, 1, 1], "block": [{}, 1, 1]}}}})",
                   number == 1 ? "" : ",\n", launch.kernel, double(start_ns) / 1000,
                   double(end_ns - start_ns) / 1000, number, launch.workgroups, kWorkgroupSize);
  });
  return text + "]}";
}

std::string RocprofCsv(const SyntheticRun& run) {
  std::string text =
      "Kind,Agent_Id,Thread_Id,Dispatch_Id,Kernel_Name,Correlation_Id,Start_Timestamp,"
      "End_Timestamp,Workgroup_Size_X,Workgroup_Size_Y,Workgroup_Size_Z,Grid_Size_X,Grid_Size_Y,"
      "Grid_Size_Z\n";
  ForEachLaunch(run, [&](int number, const auto& launch, int64_t start_ns, int64_t end_ns) {
    text +=
        Format("KERNEL_DISPATCH,2,41,{0},\"{1}\",{0},{2},{3},{4},1,1,{5},1,1\n", number,
               launch.kernel, start_ns, end_ns, kWorkgroupSize, kWorkgroupSize * launch.workgroups);
  });
  return text;
}

}  // namespace

SyntheticRun& SyntheticRun::Loop(int turns, const std::vector<Launch>& body) {
  for (int i = 0; i < turns; ++i) launches.insert(launches.end(), body.begin(), body.end());
  return *this;
}

SyntheticRun& SyntheticRun::Jitter(double share, uint32_t seed) {
  std::mt19937 random(seed);
  for (Launch& launch : launches) {
    for (double* us : {&launch.us, &launch.idle_us})
      *us *= 1 + share * (2 * double(random()) / std::mt19937::max() - 1);
  }
  return *this;
}

std::string SyntheticRun::Write(Kind kind, const std::filesystem::path& folder) const {
  if (kind == Kind::kProfile) {
    WriteNativeWorkload(Profile(*this), folder);
    return folder.string();
  }
  std::filesystem::create_directories(folder);
  if (kind == Kind::kRocprofCsv) {
    WriteFile(folder / "41_kernel_trace.csv", RocprofCsv(*this));
    return folder.string();
  }
  const std::filesystem::path file = folder / (folder.filename().string() + ".json");
  WriteFile(file, TorchTrace(*this));
  return file.string();
}

}  // namespace ridge::test

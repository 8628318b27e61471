#include "import/nsys/session.hpp"

#include <algorithm>
#include <set>

#include <re2/re2.h>

#include "base/format.hpp"
#include "base/job_rank.hpp"
#include "base/text.hpp"
#include "record/device_model.hpp"

namespace ridge::nsys {
namespace {

// Times count from the session's start, unless the export was made with --ts-normalize.
constexpr int64_t kLongestSessionNs = int64_t{1} << 59;

// A property of a GPU, the names of its column in new and old exports, and the column's units in
// one of the property's.
struct GpuFact {
  const char* property;
  const char* column;
  double unit = 1;
};
constexpr auto kGpuFacts = std::to_array<GpuFact>({
    {"cu_per_gpu", "smCount|numMultiprocessors"},
    {"wave_size", "threadsPerWarp|numThreadsPerWarp"},
    {"max_waves_per_cu", "maxWarpsPerSm|maxWarpsPerMultiprocessor"},
    {"max_workgroups_per_cu", "maxBlocksPerSm|maxBlocksPerMultiprocessor"},
    {"workgroup_max_size", "maxThreadsPerBlock"},
    {"max_sclk", "clockRate", 1e6},
    {"max_sclk", "coreClockRate", 1e3},
    {"hbm_bw", "memoryBandwidth", 1e9},
    {"hbm_bw", "globalMemoryBandwidth", 1e6},
    {"gpu_memory_mib", "totalMemory|globalMemorySize", 1 << 20},
    {"gpu_l2", "l2CacheSize", 1 << 10},
    {"lds_per_cu", "maxShmemPerSm|maxSharedMemoryPerMultiprocessor"},
    {"registers_per_cu", "maxRegistersPerSm|maxRegistersPerMultiprocessor"},
});

// The values of the rows whose name is like `pattern`, in a table of names and values.
std::vector<std::string> ValuesOf(ReadOnlyDatabase& database, std::string_view table,
                                  std::string_view pattern) {
  std::vector<std::string> values;
  database.ForEachRowOf(
      table, "value name", [&](const SqlRow& row) { values.emplace_back(row.Text(0)); },
      Format("WHERE name LIKE '{}'", pattern));
  return values;
}

std::string Property(ReadOnlyDatabase& database, std::string_view name) {
  return Join(ValuesOf(database, "TARGET_INFO_SYSTEM_ENV", name), ";");
}

}  // namespace

std::optional<int32_t> RankInEnvironment(std::string_view environment) {
  const std::optional<JobRank> rank = RankFrom([&](std::string_view name) {
    const std::string key = Format("{}=", name);
    for (size_t at = 0; (at = environment.find(key, at)) != environment.npos; ++at) {
      if (at > 0 && environment[at - 1] != ';' && environment[at - 1] != '\0') continue;
      std::string_view value = environment.substr(at + key.size());
      if (value.starts_with('"')) value.remove_prefix(1);
      return std::optional(value.substr(0, value.find_first_not_of("0123456789")));
    }
    return std::optional<std::string_view>();
  });
  return rank ? std::optional(rank->rank) : std::nullopt;
}

std::optional<int32_t> StatedRank(ReadOnlyDatabase& database) {
  std::set<int32_t> ranks;
  database.ForEachRowOf("MPI_RANKS", "rank", [&](const SqlRow& row) {
    if (row.Integer(0) >= 0) ranks.insert(row.Or<int32_t>(0));
  });
  if (!ranks.empty()) return ranks.size() == 1 ? std::optional(*ranks.begin()) : std::nullopt;
  return RankInEnvironment(
      Join(ValuesOf(database, "META_DATA_CAPTURE", "PROCESS_0:ENVIRONMENT_VARIABLE"), ";") + ';' +
      Property(database, "DeviceEnvironment"));
}

std::string WarningToPassOn(std::string_view text) {
  static const RE2 kFirstSentence(R"(^([\w\s,()'.-]{1,200}?)(?:\.\s|\.?$))");
  static const RE2 kOfInterest(
      R"((?i)\b(?:lost|dropped|overflow|throttled)\b|not all CUDA events|)"
      R"(CUDA (?:profiling|injection).* (?:not|fail)|CUDA driver version.* not supported)");
  std::string sentence;
  if (!RE2::PartialMatch(text, kFirstSentence, &sentence) ||
      !RE2::PartialMatch(sentence, kOfInterest)) {
    return "";
  }
  std::erase_if(sentence, [](char c) { return c < ' '; });
  return sentence;
}

Session::Session(const std::filesystem::path& path, DatabaseTrace& trace)
    : database_(path), trace_(trace) {
  database_.ForEachRowOf("TARGET_INFO_SESSION_START_TIME", "utcEpochNs", [&](const SqlRow& row) {
    start_ns_ = std::clamp<int64_t>(row.Or(0), 0, 6 * kLongestSessionNs);
  });
  // Times may be a little below 0, which only the session's start makes up for.
  for (const char* table : {"CUPTI_ACTIVITY_KIND_RUNTIME", "CUPTI_ACTIVITY_KIND_KERNEL",
                            "CUPTI_ACTIVITY_KIND_MEMCPY", "NVTX_EVENTS"}) {
    database_.ForEachRowOf(
        table, "start",
        [&](const SqlRow& row) {
          start_ns_ = std::max(start_ns_, -std::max(row.Or(0), -kLongestSessionNs));
        },
        "LIMIT 1000");
  }
  database_.ForEachRowOf("ANALYSIS_DETAILS", "duration",
                         [&](const SqlRow& row) { duration_ns_ = row.Integer(0); });
  ReadNames();
  ReadGpus();
  ReadGpuNumbers();
}

std::string Session::Setting(std::string_view name) {
  return Join(ValuesOf(database_, "META_DATA_CAPTURE", name), " ");
}

std::optional<int64_t> Session::Time(std::optional<int64_t> recorded_ns) const {
  return recorded_ns && *recorded_ns < kLongestSessionNs ? start_ns_ + *recorded_ns : recorded_ns;
}

void Session::ReadNames() {
  database_.ForEachRowOf(
      "ThreadNames", "globalTid nameId priority",
      [&](const SqlRow& row) {
        trace_.ThreadName(PidOf(row.Or(0)), TidOf(row.Or(0))) = Text(row.Integer(1));
      },
      "ORDER BY priority");
  database_.ForEachRowOf("PROCESSES", "globalPid name", [&](const SqlRow& row) {
    trace_.Process(PidOf(row.Or(0))).name = row.Text(1);
  });
  database_.ForEachRowOf("MPI_RANKS", "globalTid rank", [&](const SqlRow& row) {
    if (row.Integer(1) >= 0) trace_.Process(PidOf(row.Or(0))).rank = row.Or<int32_t>(1);
  });
}

bool Session::IsProfilers(int64_t global_tid) {
  return IsProfilersThread(trace_.ThreadName(PidOf(global_tid), TidOf(global_tid)));
}

void Session::ReadGpus() {
  enum : int { kId, kName, kMajor, kMinor, kFacts };
  std::string columns =
      "id|deviceId name computeMajor|computeCapabilityMajor computeMinor|computeCapabilityMinor";
  for (const GpuFact& fact : kGpuFacts) columns.append(" ").append(fact.column);
  const auto add = [&](const SqlRow& row) {
    record::Device gpu{row.Or<int32_t>(kId), "nvidia"};
    if (row.Or(kMajor) > 0) gpu.arch = Format("sm_{}{}", row.Or(kMajor), row.Or(kMinor));
    if (!row.Text(kName).empty()) {
      gpu.model = record::ModelOfProduct(row.Text(kName));
      gpu.properties.push_back({"product_name", std::string(row.Text(kName))});
    }
    for (int column = kFacts; const GpuFact& fact : kGpuFacts) {
      if (const double value = row.Number(column++) / fact.unit; value > 0)
        gpu.properties.push_back({fact.property, Format("{:.15g}", value)});
    }
    gpus_.try_emplace(gpu.id, std::move(gpu));
  };
  // Until 2021 the facts were in a table of CUDA's own.
  database_.ForEachRowOf("TARGET_INFO_CUDA_GPU", columns, add);
  database_.ForEachRowOf("TARGET_INFO_GPU", columns, add);
}

void Session::ReadGpuNumbers() {
  database_.ForEachRowOf("TARGET_INFO_CUDA_DEVICE", "pid cudaId gpuId", [&](const SqlRow& row) {
    if (row.Integer(2)) gpu_of_process_[{row.Or<int32_t>(0), row.Or(1)}] = row.Or<int32_t>(2);
  });
  // Older exports have only the numbers that nsys itself saw, and 0 for a GPU that it did not see.
  std::map<int64_t, std::vector<int32_t>> claims;
  database_.ForEachRowOf("TARGET_INFO_GPU", "cuDevice id", [&](const SqlRow& row) {
    if (row.Integer(0) && row.Integer(1)) claims[row.Or(0)].push_back(row.Or<int32_t>(1));
  });
  for (const auto& [device, gpus] : claims) {
    if (gpus.size() == 1) gpu_of_any_process_[device] = gpus[0];
  }
}

int32_t Session::Gpu(int32_t pid, int64_t device) const {
  if (const auto own = gpu_of_process_.find({pid, device}); own != gpu_of_process_.end())
    return own->second;
  const auto common = gpu_of_any_process_.find(device);
  return common == gpu_of_any_process_.end() ? static_cast<int32_t>(device) : common->second;
}

record::Device Session::Describe(int32_t gpu) {
  record::Device device = gpus_.try_emplace(gpu, record::Device{gpu, "nvidia"}).first->second;
  const auto add = [&](const char* name, std::string_view value) {
    if (!value.empty()) device.properties.push_back({name, std::string(value)});
  };
  if (const std::string driver = Property(database_, "NvDriverVersion"); driver != "0")
    add("driver_version", driver);
  if (Builder().KeepsArgument("command", "/")) {
    add("hostname", Property(database_, "Hostname"));
    add("command", Trim(Setting("PROCESS_0:COMMAND") + ' ' + Setting("PROCESS_0:ARGUMENT_%")));
  }
  return device;
}

// Each helper process of a program gets warnings that it has not used CUDA.
void Session::NoteWarnings() {
  const std::set<int32_t> users = trace_.ProcessesWithWork();
  database_.ForEachRowOf(
      "DIAGNOSTIC_EVENT", "text globalPid severity",
      [&](const SqlRow& row) {
        const std::string warning = WarningToPassOn(row.Text(0));
        const bool is_of_cuda = warning.find("CUDA") != std::string::npos;
        const int32_t pid = PidOf(row.Or(1));
        if (warning.empty() || (is_of_cuda && pid != 0 && !users.empty() && !users.contains(pid)))
          return;
        const bool is_loss = warning.find("support") == std::string::npos && !users.empty();
        trace_.AddNote(is_loss ? "partial_recording" : "profiler_warning",
                       Format("nsys warned: \"{}\"", warning));
      },
      "WHERE severity IN (2, 3)");
}

void Session::Finish() {
  if (!trace_.HasKernels()) {
    trace_.AddNote("no_kernels",
                   "it has no kernels. If the program launches some, record with --trace=cuda, "
                   "and with an nsys that is as new as the CUDA driver");
  }
  NoteWarnings();
  if (trace_.IsEmpty()) trace_.AddPlaceholder(start_ns_);
  trace_.Finish([&](int32_t gpu) { return Describe(gpu); });
}

}  // namespace ridge::nsys

#include "analysis/open_workload.hpp"
#include "base/parallel.hpp"
#include "server/routes.hpp"
#include "store/workload/kernel_name.hpp"
#include "view/files/json_parts.hpp"
#include "view/text/format/wording.hpp"

namespace ridge {
namespace {

constexpr int64_t kUsualLength = 100;
constexpr int64_t kMostLength = 10'000;
constexpr double kKernelsKept = 200'000;

// A workload's kernels and their times: so small that it can be kept for every workload.
struct Digest {
  std::string device;
  Subject whole;
  std::vector<KernelAnalysis> kernels;
};

Digest MakeDigest(const Catalog& catalog, const std::filesystem::path& path) {
  Analysis analysis = AnalyzeTiming(
      std::make_shared<Workload>(OpenWorkload(catalog, path, {{std::to_string(kTopStatsBlock)}})),
      {}, /*top_count=*/0);
  for (KernelAnalysis& kernel : analysis.kernels) kernel.dispatches = std::vector<DispatchIndex>();
  Digest digest;
  digest.device = DeviceText(analysis.device);
  digest.whole.timing = analysis.timing;
  digest.whole.percent = analysis.percent;
  digest.kernels = std::move(analysis.kernels);
  return digest;
}

class Digests {
 public:
  explicit Digests(Library& library) : library_(library) {}

  std::shared_ptr<const Digest> Of(const std::string& id) {
    const WorkloadFiles files = library_.Source().Locate(id);
    return cache_.Get(id, files.revision, [&] {
      return std::make_shared<Digest>(MakeDigest(library_.GetCatalog(), files.path));
    });
  }

 private:
  Library& library_;
  Cache<const Digest> cache_{
      [](const Digest& digest) { return double(1 + digest.kernels.size()) / kKernelsKept; }};
};

struct WantedKernel {
  std::string name;
  std::string short_name;
  std::vector<std::string> namesakes;  // The others of that short name in its workload, sorted.
};

// As a comparison pairs kernels: by full name, or else by a short name that only one on each side
// has once the full names are paired. So gemm<double> never stands in for gemm<float> beside it.
const KernelAnalysis* FindKernel(const Digest& digest, const WantedKernel& wanted) {
  std::vector<const KernelAnalysis*> unpaired;
  size_t paired = 0;
  for (const KernelAnalysis& kernel : digest.kernels) {
    if (kernel.name == wanted.name) return &kernel;
    if (kernel.short_name != wanted.short_name) continue;
    if (std::ranges::binary_search(wanted.namesakes, kernel.name)) {
      ++paired;
    } else {
      unpaired.push_back(&kernel);
    }
  }
  return unpaired.size() == 1 && paired == wanted.namesakes.size() ? unpaired.front() : nullptr;
}

struct Visit {
  WorkloadEntry workload;
  std::shared_ptr<const Digest> digest;
  const KernelAnalysis* kernel = nullptr;
  std::string error;
};

// The newest of the workloads that the query matches, oldest first.
std::vector<Visit> VisitsFor(const Query& query, WorkloadSource& source) {
  const std::string match = query.Text("match").value_or("");
  const int64_t last = query.Integer("last", 1, kMostLength).value_or(kUsualLength);
  std::vector<Visit> visits;
  for (WorkloadEntry& entry : source.List()) {
    if (entry.id.find(match) != std::string::npos) visits.push_back({std::move(entry)});
  }
  std::ranges::stable_sort(visits, {}, [](const Visit& visit) { return visit.workload.saved_at; });
  visits.erase(visits.begin(), visits.end() - std::min(last, std::ssize(visits)));
  return visits;
}

void WriteVisit(const Visit& visit, const std::string& name, JsonWriter& json) {
  json.Member("workload", visit.workload.id);
  json.Member("saved_at", visit.workload.saved_at);
  if (!visit.digest) return json.Member("error", visit.error);
  json.Member("device", visit.digest->device);
  if (!visit.kernel) return;
  json.Key("kernel").Object([&] {
    json.Member("id", visit.kernel->kernel);
    json.Member("name", visit.kernel->name);
    json.Member("paired_by",
                Name(visit.kernel->name == name ? PairedBy::kName : PairedBy::kShortName));
    WriteTimesAndLimit(*visit.kernel, json);
  });
}

// The kernel is named outright, or by its id in a workload: a name can be too long for a URL.
WantedKernel ParseKernel(const Query& query, Digests& digests) {
  const std::optional<int64_t> id = query.Integer("kernel_id", 0, INT32_MAX);
  if (!id) return {query.Required("name"), ShortKernelName(query.Required("name"))};
  const auto digest = digests.Of(query.Required("workload"));
  const auto kernel = std::ranges::find(digest->kernels, *id, &KernelAnalysis::kernel);
  if (kernel == digest->kernels.end())
    throw Error("the workload has no kernel {} on its {}", *id, digest->device);
  WantedKernel wanted{kernel->name, kernel->short_name};
  for (const KernelAnalysis& other : digest->kernels) {
    if (other.short_name == wanted.short_name && other.name != wanted.name)
      wanted.namesakes.push_back(other.name);
  }
  std::ranges::sort(wanted.namesakes);
  return wanted;
}

std::string HistoryJson(const Query& query, WorkloadSource& source, Digests& digests) {
  const WantedKernel wanted = ParseKernel(query, digests);
  std::vector<Visit> visits = VisitsFor(query, source);
  ParallelFor(visits.size(), [&](size_t i) {
    try {
      visits[i].digest = digests.Of(visits[i].workload.id);
      visits[i].kernel = FindKernel(*visits[i].digest, wanted);
    } catch (const Error& error) {
      visits[i].error = error.what();
    }
  });
  JsonWriter json;
  json.Objects(visits, [&](const Visit& visit) { WriteVisit(visit, wanted.name, json); });
  return json.Take();
}

void WriteSummary(const Digest& digest, JsonWriter& json) {
  json.Member("device", digest.device);
  json.Member("kernel_count", digest.kernels.size());
  if (!digest.kernels.empty()) json.Member("top_kernel", digest.kernels.front().label);
  WriteTimesAndLimit(digest.whole, json);
}

// A workload that cannot be read is listed with the reason.
std::string SummaryJson(const std::string& id, Digests& digests) {
  JsonWriter json;
  json.Object([&] {
    try {
      WriteSummary(*digests.Of(id), json);
    } catch (const Error& error) {
      json.Member("error", error.what());
    }
  });
  return json.Take();
}

}  // namespace

void AddHistoryRoutes(Router& router, Library& library) {
  const auto digests = std::make_shared<Digests>(library);
  router.Add("/api/summary", {"workload"}, [digests](const Query& query) {
    return Response{SummaryJson(query.Required("workload"), *digests)};
  });
  router.Add("/api/history", {"name", "workload", "kernel_id", "match", "last"},
             [digests, &library](const Query& query) {
               return Response{HistoryJson(query, library.Source(), *digests)};
             });
}

}  // namespace ridge

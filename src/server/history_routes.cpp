#include "analysis/open_workload.hpp"
#include "base/parallel.hpp"
#include "select/kernel_name.hpp"
#include "server/routes.hpp"
#include "tables/wording/device_text.hpp"
#include "view/files/json_report.hpp"
#include "view/page/shapes.hpp"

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
  const tables::Record shape = VisitShape();
  json.Array(visits, [&](const Visit& visit) { WriteObject(shape, json, visit, wanted); });
  return json.Take();
}

// A workload that cannot be read is listed with the reason.
std::string SummaryJson(const std::string& id, Digests& digests) {
  try {
    return JsonOf(SummaryShape(), *digests.Of(id));
  } catch (const Error& error) {
    Visit failed;
    failed.error = error.what();
    return JsonOf(VisitShape().Only({"error"}), failed);
  }
}

}  // namespace

tables::Record SummaryShape() {
  const auto top = [](const Digest& own) {
    return own.kernels.empty() ? nullptr : &own.kernels[0].label;
  };
  return tables::Shape<Digest>{
      "Summary",
      {{"device", &Digest::device},
       {"kernel_count", [](const Digest& own) { return own.kernels.size(); }},
       {"top_kernel", top},
       {&Digest::whole, tables::TimesAndLimitShape()}}};
}

tables::Record VisitShape() {
  const auto rule = [](const KernelAnalysis& kernel, const WantedKernel& wanted) {
    return kernel.name == wanted.name ? PairedBy::kName : PairedBy::kShortName;
  };
  return tables::Shape<Visit>{
      "Visit",
      {{&Visit::workload,
        {{"workload", &WorkloadEntry::id}, {"saved_at", &WorkloadEntry::saved_at}}},
       {&Visit::digest, {{"device", &Digest::device}}},
       {"kernel", &Visit::kernel, "", {page::NamedKernelShape(), {"paired_by", rule}}},
       {"error", tables::IfAny(&Visit::error)}}};
}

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

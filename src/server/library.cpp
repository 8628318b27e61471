#include "server/library.hpp"

#include "analysis/open_workload.hpp"

namespace ridge {
namespace {

constexpr double kWorkloadBytes = 2e9;
constexpr double kReportBytes = 256e6;
constexpr double kMostEntries = 256;

double WeighWorkload(const Workload& workload) {
  size_t bytes = workload.dispatches.size() * sizeof(Dispatch);
  for (const Pass& pass : workload.passes) {
    bytes += pass.counters.size() * pass.dispatches.size() * sizeof(double);
  }
  return static_cast<double>(bytes) / kWorkloadBytes + 1 / kMostEntries;
}

size_t BytesOf(const Subject& subject) {
  size_t bytes = sizeof(KernelAnalysis) + subject.dispatches.size() * sizeof(DispatchIndex);
  for (const auto& values : subject.metrics) bytes += values.size() * sizeof(MetricValue);
  return bytes;
}

double WeighReport(const Report& report) {
  size_t bytes = 0;
  for (const Analysis& analysis : report.workloads) {
    bytes += BytesOf(analysis);
    for (const KernelAnalysis& kernel : analysis.kernels) {
      bytes += (1 + kernel.classes.size()) * BytesOf(kernel);
    }
  }
  return static_cast<double>(bytes) / kReportBytes + 1 / kMostEntries;
}

}  // namespace

Library::Library(const Catalog& catalog, WorkloadSource& source, LibrarySettings settings)
    : catalog_(catalog),
      source_(source),
      settings_(std::move(settings)),
      workloads_(WeighWorkload),
      reports_(WeighReport) {}

std::shared_ptr<const Workload> Library::Open(const std::string& id) {
  return Open(id, source_.Locate(id));
}

std::shared_ptr<const Workload> Library::Open(const std::string& id, const WorkloadFiles& files) {
  return workloads_.Get(id, files.revision, [&] {
    reports_.Clear();  // They would keep alive the workloads that this one displaces.
    Workload workload = OpenWorkload(
        catalog_, files.path, {.corrections = settings_.corrections, .privacy = settings_.privacy});
    workload.name = id;
    return std::make_shared<Workload>(std::move(workload));
  });
}

std::shared_ptr<const Report> Library::ReportFor(const ReportQuery& query) {
  std::vector<ReportInput> inputs;
  std::vector<Lineage> lineages;
  std::string revisions;
  for (const SideQuery& side : query.sides) {
    const WorkloadFiles files = source_.Locate(side.workload);
    revisions += files.revision + " ";
    inputs.push_back({Open(side.workload, files), side.selection});
    for (const Device& device : inputs.back().workload->devices) {
      lineages.push_back(catalog_.LineageOf(device));
    }
  }
  return reports_.Get(query.Key(), revisions, [&] {
    CheckBlockTokens(catalog_, lineages, query.options.block_tokens);
    return std::make_shared<Report>(MakeReport(catalog_, inputs, query.options, query.top_count));
  });
}

}  // namespace ridge

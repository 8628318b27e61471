#include "view/export/trace/kernel_details.hpp"

#include <algorithm>
#include <cmath>

#include "analysis/kernels/metric_query.hpp"

namespace ridge {
namespace {

void AddShape(const LaunchShape& shape, Arguments& arguments) {
  for (const auto& [name, count] : {std::pair("grid_size", shape.grid_size),
                                    {"workgroup_size", shape.workgroup_size},
                                    {"shared_bytes", shape.lds_bytes},
                                    {"local_bytes", shape.scratch_bytes},
                                    {"registers", shape.vgprs},
                                    {"scalar_registers", shape.sgprs},
                                    {"accumulation_registers", shape.agprs}}) {
    if (count > 0 && count < 0x1p63) arguments.push_back({name, static_cast<int64_t>(count)});
  }
}

}  // namespace

KernelDetails::KernelDetails(const Catalog& catalog, std::shared_ptr<const Workload> workload,
                             const timeline::Tables& tables, const MetricChoice& metrics)
    : workload_(std::move(workload)), tables_(tables), finder_(*workload_) {
  if (workload_->passes.empty()) return;
  metrics_ = EvaluatePerDispatch(catalog, *workload_, metrics);
  for (const MetricColumn& metric : metrics_) {
    mean_headings_.push_back("kernel mean of " + metric.heading);
  }
  for (const std::vector<DispatchIndex>& dispatches : DispatchesByKindOfGpu(*workload_)) {
    std::set<int32_t> gpus;
    for (const DispatchIndex i : dispatches) gpus.insert(workload_->dispatches[i].gpu_id);
    AddKernelMeans(catalog, gpus, metrics.normalization);
  }
}

void KernelDetails::AddKernelMeans(const Catalog& catalog, const std::set<int32_t>& gpus,
                                   Normalization normalization) {
  Selection selection;
  for (const int32_t gpu : gpus) selection.gpu_ids.push_back(std::to_string(gpu));
  const Analysis analysis = AnalyzeTiming(workload_, selection, 0);
  MetricQuery query(catalog, analysis);
  for (const MetricColumn& metric : metrics_) {
    query.Add({query.GetCompiler().Metric(metric.name, metric.instance, normalization)});
  }
  std::vector<std::span<const DispatchIndex>> launches;
  launches.reserve(analysis.kernels.size());
  for (const KernelAnalysis& kernel : analysis.kernels) launches.emplace_back(kernel.dispatches);
  query.Run(launches);
  for (size_t set = 0; set < launches.size(); ++set) {
    std::vector<Mean> means;
    for (size_t i = 0; i < metrics_.size(); ++i) {
      means.push_back({query.Result(i, set)[Statistic::kAvg], query.Result(i, set).estimate});
    }
    const std::string& name = workload_->kernels[analysis.kernels[set].kernel].name;
    for (const int32_t gpu : gpus) means_[{gpu, name}] = means;
  }
}

void KernelDetails::Describe(const timeline::Event& kernel, Arguments& arguments) const {
  const std::optional<DispatchIndex> index = finder_.Find(kernel, tables_);
  if (index) {
    const Dispatch& dispatch = workload_->dispatches[*index];
    arguments.push_back({"dispatch_id", dispatch.id});
    if (kernel.detail == 0) AddShape(workload_->shapes[dispatch.shape], arguments);
    if (dispatch.duration_from_class && !(kernel.flags & timeline::kDisturbed))
      arguments.push_back({"disturbed_by_counting", int64_t{1}});
  }
  const auto means =
      means_.find({tables_.Tracks()[kernel.track].gpu, tables_.Names()[kernel.name]});
  std::optional<Estimate> weakest;
  bool has_timer = false;
  for (size_t i = 0; i < metrics_.size(); ++i) {
    if (index && std::isfinite(metrics_[i].values[*index])) {
      arguments.push_back({metrics_[i].heading, metrics_[i].values[*index]});
      has_timer |= metrics_[i].is_from_timer;
    } else if (means != means_.end() && std::isfinite(means->second[i].value)) {
      arguments.push_back({mean_headings_[i], means->second[i].value});
      weakest = Weaker(weakest, means->second[i].estimate);
    }
  }
  if (has_timer) arguments.push_back({"estimated_by_timer", int64_t{1}});
  if (weakest) arguments.push_back({"estimated_means_time_coverage", weakest->time_coverage});
}

}  // namespace ridge

#pragma once

#include <map>
#include <memory>
#include <optional>
#include <set>
#include <string>
#include <string_view>
#include <vector>

#include "analysis/kernels/metric_columns.hpp"
#include "metrics/estimate.hpp"
#include "store/timeline/dispatches.hpp"
#include "store/workload/selection.hpp"
#include "view/export/trace/description.hpp"

namespace ridge {

// What a workload knows about the kernels on its timeline: ids, shapes and metrics.
class KernelDetails {
 public:
  KernelDetails(const Catalog& catalog, std::shared_ptr<const Workload> workload,
                const timeline::Tables& tables, const MetricChoice& metrics);

  // A metric is that very launch's where it was measured, and otherwise its kernel's mean.
  void Describe(const timeline::Event& kernel, Arguments& arguments) const;

 private:
  struct Mean {
    double value = 0;
    std::optional<Estimate> estimate;
  };

  void AddKernelMeans(const Catalog& catalog, const std::set<int32_t>& gpus,
                      Normalization normalization);

  std::shared_ptr<const Workload> workload_;
  const timeline::Tables& tables_;
  timeline::DispatchFinder finder_;
  std::vector<MetricColumn> metrics_;
  std::vector<std::string> mean_headings_;
  // By GPU and the kernel's name. GPUs of one kind have the same.
  std::map<std::pair<int32_t, std::string_view>, std::vector<Mean>> means_;
};

}  // namespace ridge

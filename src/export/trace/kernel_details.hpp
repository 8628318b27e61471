#pragma once

#include <memory>
#include <optional>
#include <string>
#include <string_view>
#include <unordered_map>
#include <vector>

#include "export/metric_columns.hpp"
#include "export/trace/description.hpp"
#include "workload/selection.hpp"

namespace ridge {

// What a workload knows about the kernels on its timeline: ids, shapes and metrics.
class KernelDetails {
 public:
  // Throws what Select throws.
  KernelDetails(const Catalog& catalog, std::shared_ptr<const Workload> workload,
                const timeline::Tables& tables, const Selection& selection,
                const MetricChoice& metrics);

  [[nodiscard]] bool IsSelected(const timeline::Event& kernel) const;
  // A metric is that very launch's where it was measured, and otherwise its kernel's mean.
  void Describe(const timeline::Event& kernel, Arguments& arguments) const;

 private:
  void AddKernelMeans(const Catalog& catalog, Normalization normalization);
  [[nodiscard]] std::optional<DispatchIndex> DispatchOf(const timeline::Event& kernel) const;

  std::shared_ptr<const Workload> workload_;
  const timeline::Tables& tables_;
  std::vector<DispatchIndex> by_start_;
  std::vector<bool> is_selected_;
  std::vector<MetricColumn> metrics_;
  std::vector<std::string> mean_headings_;
  std::unordered_map<std::string_view, std::vector<double>> means_;  // By the kernel's name.
};

}  // namespace ridge

#pragma once

#include <compare>
#include <map>
#include <memory>
#include <optional>
#include <vector>

#include "tables/report.hpp"

namespace ridge::tui {

// One kernel of a workload, or all of them together.
struct Place {
  size_t workload = 0;
  std::optional<size_t> kernel;  // Into Analysis::kernels.

  auto operator<=>(const Place&) const = default;
};

// What to report on. A baseline that names no kernel stands for the shown kernel's partner.
struct Topic {
  Place shown;
  std::optional<Place> baseline;
  Normalization normalization = Normalization::kPerKernel;

  auto operator<=>(const Topic&) const = default;
};

// Makes reports as the user reaches them, so that any of thousands of kernels opens at once.
class ReportStore {
 public:
  ReportStore(const Catalog& catalog, std::vector<ReportInput> inputs, MetricOptions options,
              size_t top_count);

  [[nodiscard]] const Catalog& GetCatalog() const { return catalog_; }
  [[nodiscard]] size_t WorkloadCount() const { return inputs_.size(); }

  // A workload's kernels and their times.
  [[nodiscard]] const Analysis& Timings(size_t workload) const {
    return timings_.workloads[workload];
  }

  // The pair of `shown`'s kernel with one of workload `baseline`, or null.
  const KernelPair* PairOf(const Place& shown, size_t baseline);

  // Its last workload is what is shown; before that comes the baseline, where there is one.
  std::shared_ptr<const Report> Open(const Topic& topic);

 private:
  Report Make(const std::vector<Place>& places, const MetricOptions& options) const;
  Report Make(const Topic& topic);

  const Catalog& catalog_;
  std::vector<ReportInput> inputs_;
  MetricOptions options_;
  size_t top_count_;
  Report timings_;
  std::map<std::pair<size_t, size_t>, Comparison> comparisons_;  // By baseline and shown workload.
  std::map<Topic, std::shared_ptr<const Report>> recent_;
};

}  // namespace ridge::tui

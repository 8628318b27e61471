#pragma once

#include <string>
#include <vector>

#include "analysis/open_workload.hpp"
#include "cli/report/selection_options.hpp"
#include "tables/report.hpp"

namespace ridge {

struct Invocation;

// The options that say which workloads to open, which part of each, and how to normalise counts.
class WorkloadOptions {
 public:
  // What the caller shows. The less that is, the sooner totals of each kernel will do.
  enum class Need : uint8_t { kSummary, kTables, kLaunches };

  void Declare(Options& options);
  // Fetches each db:NAME, and puts its folder in its place. It comes before Open.
  void Prepare(const Invocation& invocation);

  [[nodiscard]] const std::vector<std::string>& Paths() const { return paths_; }
  [[nodiscard]] Normalization GetNormalization() const;
  [[nodiscard]] Selection SelectionOf(size_t workload) const {
    return selection_.For(workload, paths_.size());
  }
  [[nodiscard]] std::vector<Property> Corrections(const Catalog& catalog) const;

  // Opens each workload once, however often it is named, with the counters for `block_tokens`.
  [[nodiscard]] std::vector<ReportInput> Open(const Catalog& catalog,
                                              const std::vector<std::string>& block_tokens,
                                              Need need = Need::kLaunches) const;

 private:
  std::vector<std::string> paths_;
  SelectionOptions selection_;
  std::string normalization_{Name(Normalization::kPerKernel)};
  std::string corrections_;
  Privacy privacy_ = Privacy::kShared;
};

// Throws UsageError for a `-b` token that names nothing on any of their GPUs.
void CheckBlocks(const Catalog& catalog, const std::vector<ReportInput>& inputs,
                 const std::vector<std::string>& tokens);

}  // namespace ridge

#pragma once

#include <cstdint>
#include <filesystem>
#include <string>
#include <string_view>

#include "store/workload/interner.hpp"

namespace ridge {

// docs/totals.md states the same figure. Such a file is held whole.
inline constexpr size_t kTotalsFileBytes = size_t{256} << 20;

// Throws Error if that many bytes of the file are beyond the limit.
void CheckTotalsSize(const std::filesystem::path& path, size_t bytes);

// Some launches of one kernel.
struct TotalsRow {
  std::string_view kernel;  // As recorded.
  double launches = kUnknown;
  double total_ns = kUnknown;
  double median_ns = kUnknown;
  double min_ns = kUnknown;
  double max_ns = kUnknown;
  int32_t gpu_id = 0;
  uint32_t ranges = 0;  // Into Workload::range_stacks.
};

// Makes a workload as store/workload/only_totals.hpp describes.
class TotalsBuilder {
 public:
  TotalsBuilder();

  // For its devices, ranges and notes.
  Workload& GetWorkload() { return workload_; }
  // Returns false, and leaves the row out, if it has no name or no count.
  bool Add(const TotalsRow& row);
  // `remedy` says how to get single launches.
  Workload Finish(std::string_view remedy) &&;

 private:
  Workload workload_;
  Interner interner_{workload_};
};

}  // namespace ridge

#pragma once

#include <functional>
#include <optional>
#include <string>
#include <utility>
#include <vector>

#include "store/workload/workload.hpp"

namespace ridge {
namespace timeline {
struct Window;
}
struct LaunchFilter;

// The selection options as typed. A dispatch must pass every one that is given.
struct Selection {
  std::vector<std::string> kernels;  // Patterns, or rows of the top-kernel table.
  std::vector<std::string> excluded_kernels;
  std::vector<std::string> launches;    // See LaunchSpec.
  std::vector<std::string> dispatches;  // "7", "3-9", "> 100".
  std::vector<std::string> dispatch_regexes;
  std::vector<std::string> ranges;
  std::vector<std::string> operators;  // Globs, for operators and modules.
  std::vector<std::string> gpu_ids;
  std::vector<std::string> ranks;
  std::vector<std::string> streams;
  std::string from;  // Times count from the recording's start.
  std::string to;
  std::vector<KernelIndex> kernel_indices;  // Unlike rows, these do not move with other filters.

  bool operator==(const Selection&) const = default;
};

// Throws UsageError for a malformed option.
LaunchFilter ParseSelection(const Selection& selection);

// The moment from which times count: its first event or launch. Nothing if it has no timestamps.
std::optional<int64_t> StartOf(const Workload& workload);
// `--from` and `--to` on the clock of a recording that starts at `start_ns`.
timeline::Window WindowOf(const LaunchFilter& filter, int64_t start_ns);

struct Selected {
  std::vector<DispatchIndex> dispatches;  // Ascending, and never empty.
  // The rows that a number in `kernels` refers to: the top-kernel table before kernels,
  // launches and times are chosen.
  std::vector<KernelIndex> kernel_rows;
};

// Throws UsageError for a malformed option, and Error, with what there is to choose from, for one
// that leaves nothing.
Selected Select(const Workload& workload, const Selection& selection);

// The same for launches that are never all held. `read` must give each of them to the test, in
// order, and may be called twice; the first time the test then takes none. Returns the rows.
using LaunchTest = std::function<bool(const Dispatch&)>;
std::vector<KernelIndex> Select(const Workload& workload, const Selection& selection,
                                const std::function<void(const LaunchTest&)>& read);

// Orders kernels by total time, longest first, then by launches.
class KernelRanking {
 public:
  void Add(KernelIndex kernel, double duration_ns);
  [[nodiscard]] std::vector<KernelIndex> Rows() const;

 private:
  std::vector<std::pair<double, size_t>> time_and_launches_;
  std::vector<KernelIndex> seen_;
};

}  // namespace ridge

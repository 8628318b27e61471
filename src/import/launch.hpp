#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "import/csv/numbers.hpp"
#include "import/damage.hpp"
#include "store/workload/interner.hpp"
#include "store/workload/workload.hpp"

namespace ridge {

// What all launches of a kernel share, in formats that keep it apart from them.
struct KernelSymbol {
  std::string name;
  double vgprs = kUnknown;
  double agprs = kUnknown;
  double sgprs = kUnknown;
};

// A dispatch as one record of a file describes it.
struct Launch {
  std::string kernel;  // As recorded.
  LaunchShape shape;
  int64_t id = 0;
  int64_t process_id = 0;
  int64_t thread_id = 0;
  int64_t correlation_id = 0;
  int64_t start_ns = 0;
  int64_t end_ns = 0;
  double duration_ns = kUnknown;
  int32_t gpu_id = 0;
  bool has_rounded_times = false;

  void SetSymbol(const KernelSymbol& symbol);
  // Leaves the times unknown, and says why, if the timestamps cannot give a duration.
  std::optional<Flaw> SetTimes(const std::optional<Timestamp>& start,
                               const std::optional<Timestamp>& end);
  [[nodiscard]] Dispatch ToDispatch(Interner& interner) const;
};

// Where rounding has made most launches end as they start, the rest only straddle one of its steps,
// and their times become unknown too. `rounded` is how many did.
void ForgetTimesIfRounded(size_t rounded, Workload& workload);

// Gives `dispatch` the start, end and duration of `source`.
void CopyTimes(const Dispatch& source, Dispatch& dispatch);

}  // namespace ridge

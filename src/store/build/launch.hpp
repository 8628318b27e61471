#pragma once

#include <array>
#include <cstdint>
#include <optional>
#include <string>

#include "record/records.hpp"
#include "store/build/damage.hpp"
#include "store/workload/interner.hpp"
#include "store/workload/workload.hpp"

namespace ridge {

// Too large for a double: at 2^53 ns, a machine has been up for 104 days.
struct Timestamp {
  int64_t ns = 0;
  double fraction = 0;
  double resolution_ns = 1;  // The last written digit's worth; above 1 in scientific notation.
};

// What all launches of a kernel share, in formats that keep it apart from them.
struct KernelSymbol {
  std::string name;
  double vgprs = kUnknown;
  double agprs = kUnknown;
  double sgprs = kUnknown;
};

// Something that a host thread did or asked for. Times that are missing make it a damaged record.
struct HostSpan {
  std::optional<int64_t> start_ns;
  std::optional<int64_t> end_ns;
  int64_t correlation_id = 0;
  int64_t thread_id = 0;
  int64_t process_id = 0;  // 0 in a file that is about one process.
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
  std::array<uint32_t, 3> grid{};  // Along each axis, in work-items; 0 if unknown.
  std::array<uint32_t, 3> workgroup{};
  int64_t stream = -1;  // Or queue.
  int32_t gpu_id = 0;
  bool has_rounded_times = false;

  // These are the sizes along each axis.
  void SetSizes(const std::array<double, 3>& of_grid, const std::array<double, 3>& of_workgroup);
  void SetSymbol(const KernelSymbol& symbol);
  // Leaves the times unknown, and says why, if the timestamps cannot give a duration.
  std::optional<Flaw> SetTimes(const std::optional<Timestamp>& start,
                               const std::optional<Timestamp>& end);
  std::optional<Flaw> SetTimes(const HostSpan& span);
  [[nodiscard]] Dispatch ToDispatch(Interner& interner) const;
  [[nodiscard]] record::Shape ToShape() const;
};

// Gives `dispatch` the start, end and duration of `source`.
void CopyTimes(const Dispatch& source, Dispatch& dispatch);

}  // namespace ridge

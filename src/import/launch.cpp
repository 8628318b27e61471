#include "import/launch.hpp"

#include <algorithm>

namespace ridge {
namespace {

// rocprof-compute writes merged passes as running from 0 to their duration. Beyond this, the 0 is
// a start that the profiler failed to record.
constexpr int64_t kLongestFromZeroNs = 1'000'000'000'000;

// Fifteen digits, which doubles and spreadsheets keep, resolve this much of a typical timestamp.
constexpr double kHarmlessResolutionNs = 10;
constexpr double kHarmlessError = 0.01;

}  // namespace

void Launch::SetSymbol(const KernelSymbol& symbol) {
  kernel = symbol.name;
  shape.vgprs = symbol.vgprs;
  shape.agprs = symbol.agprs;
  shape.sgprs = symbol.sgprs;
}

std::optional<Flaw> Launch::SetTimes(const std::optional<Timestamp>& start,
                                     const std::optional<Timestamp>& end) {
  start_ns = end_ns = 0;
  duration_ns = kUnknown;
  if (!start || !end || start->ns < 0 || end->ns <= 0 ||
      (start->ns == 0 && end->ns > kLongestFromZeroNs)) {
    return Flaw::kReversedTimes;
  }
  const double duration =
      static_cast<double>(end->ns - start->ns) + (end->fraction - start->fraction);
  if (duration < 0) return Flaw::kReversedTimes;
  const double resolution = std::max(start->resolution_ns, end->resolution_ns);
  if (duration == 0 || resolution > std::max(kHarmlessResolutionNs, kHarmlessError * duration)) {
    has_rounded_times = true;
    return Flaw::kRoundedTimes;
  }
  start_ns = start->ns;
  end_ns = end->ns;
  duration_ns = duration;
  return std::nullopt;
}

Dispatch Launch::ToDispatch(Interner& interner) const {
  return {.id = id,
          .start_ns = start_ns,
          .end_ns = end_ns,
          .duration_ns = duration_ns,
          .kernel = interner.Kernel(kernel),
          .shape = interner.Shape(shape),
          .gpu_id = gpu_id};
}

void ForgetTimesIfRounded(size_t rounded, Workload& workload) {
  if (2 * rounded <= workload.dispatches.size()) return;
  Damage damage;
  for (Dispatch& dispatch : workload.dispatches) {
    if (dispatch.duration_ns > 0) damage.Add(Flaw::kRoundedTimes);
    CopyTimes({}, dispatch);
  }
  damage.Report(workload.name, workload.notes);
}

void CopyTimes(const Dispatch& source, Dispatch& dispatch) {
  dispatch.start_ns = source.start_ns;
  dispatch.end_ns = source.end_ns;
  dispatch.duration_ns = source.duration_ns;
}

}  // namespace ridge

#include "store/build/launch.hpp"

#include <algorithm>
#include <cmath>

namespace ridge {
namespace {

// rocprof-compute writes merged passes as running from 0 to their duration. Beyond this, the 0 is
// a start that the profiler failed to record.
constexpr int64_t kLongestFromZeroNs = 1'000'000'000'000;

// Fifteen digits, which doubles and spreadsheets keep, resolve this much of a typical timestamp.
constexpr double kHarmlessResolutionNs = 10;
constexpr double kHarmlessError = 0.01;

uint32_t Whole(double count) {
  return count > 0 && count <= UINT32_MAX ? static_cast<uint32_t>(count) : 0;
}

}  // namespace

void Launch::SetSizes(const std::array<double, 3>& of_grid,
                      const std::array<double, 3>& of_workgroup) {
  shape.grid_size = of_grid[0] * of_grid[1] * of_grid[2];
  shape.workgroup_size = of_workgroup[0] * of_workgroup[1] * of_workgroup[2];
  std::ranges::transform(of_grid, grid.begin(), Whole);
  std::ranges::transform(of_workgroup, workgroup.begin(), Whole);
}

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

std::optional<Flaw> Launch::SetTimes(const HostSpan& span) {
  if (!span.start_ns || !span.end_ns) return SetTimes(std::nullopt, std::nullopt);
  return SetTimes(Timestamp{*span.start_ns}, Timestamp{*span.end_ns});
}

Dispatch Launch::ToDispatch(Interner& interner) const {
  return {.id = id,
          .start_ns = start_ns,
          .end_ns = end_ns,
          .duration_ns = duration_ns,
          .kernel = interner.Kernel(kernel),
          .shape = interner.Shape(shape),
          .gpu_id = gpu_id,
          .stream = stream >= 0 && stream <= INT32_MAX ? static_cast<int32_t>(stream) : -1};
}

record::Shape Launch::ToShape() const {
  const auto groups = [&](size_t axis) {
    return workgroup[axis] > 0 ? Whole(std::ceil(1.0 * grid[axis] / workgroup[axis])) : 0;
  };
  return {groups(0),
          groups(1),
          groups(2),
          workgroup[0],
          workgroup[1],
          workgroup[2],
          Whole(shape.lds_bytes),
          Whole(shape.scratch_bytes),
          Whole(shape.vgprs),
          Whole(shape.sgprs),
          Whole(shape.agprs),
          uint64_t{grid[0]} * grid[1] * grid[2]};
}

void CopyTimes(const Dispatch& source, Dispatch& dispatch) {
  dispatch.start_ns = source.start_ns;
  dispatch.end_ns = source.end_ns;
  dispatch.duration_ns = source.duration_ns;
}

}  // namespace ridge

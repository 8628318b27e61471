#include "metrics/frame.hpp"

#include <algorithm>
#include <array>
#include <bit>
#include <utility>

#include "base/moments.hpp"
#include "metrics/formula_names.hpp"
#include "select/timer_columns.hpp"

namespace ridge {
namespace {

constexpr uint32_t kNoRow = UINT32_MAX;

// Maps groups onto fewer rows, given the old position at which each new row starts.
std::vector<Span> Shrink(const std::vector<Span>& groups, const std::vector<size_t>& starts) {
  const auto row_at = [&](size_t position) {
    return static_cast<size_t>(std::ranges::lower_bound(starts, position) - starts.begin());
  };
  std::vector<Span> shrunk;
  for (const Span& group : groups) shrunk.push_back({row_at(group.begin), row_at(group.end)});
  return shrunk;
}

// All that a formula can see of an uncounted launch.
struct Likeness {
  uint64_t duration = 0;  // Its bits, so that unknown equals unknown.
  ShapeIndex shape = 0;
  bool is_borrowed = false;

  bool operator==(const Likeness&) const = default;
  // Of 16 bits. The low bits of a whole number of nanoseconds are 0.
  [[nodiscard]] size_t Hash() const {
    return ((duration >> 24) + shape) * 0x9e3779b97f4a7c15 >> 48;
  }
};

// A kernel's launches lie far apart, so a later one is fetched meanwhile.
const Dispatch& DispatchAt(const Workload& workload, std::span<const DispatchIndex> order,
                           size_t position) {
  constexpr size_t kAhead = 16;
  if (position + kAhead < order.size()) {
    const Dispatch& later = workload.dispatches[order[position + kAhead]];
    __builtin_prefetch(&later.duration_ns);
    __builtin_prefetch(&later.duration_from_class);
  }
  return workload.dispatches[order[position]];
}

std::vector<bool> GroupEdges(const Grouping& grouping) {
  std::vector<bool> is_edge(grouping.dispatches.size() + 1);
  is_edge[0] = true;
  for (const Span& group : grouping.groups) is_edge[group.begin] = is_edge[group.end] = true;
  return is_edge;
}

std::vector<bool> CountedDispatches(const Workload& workload) {
  std::vector<bool> is_counted(workload.dispatches.size());
  for (const Pass& pass : workload.passes) {
    for (const DispatchIndex dispatch : pass.dispatches) is_counted[dispatch] = true;
  }
  return is_counted;
}

// With a `qualifier`, those of that column of the counter's passes.
std::vector<Moments> MomentsByClass(const Workload& workload, const CounterIndex& counters,
                                    const Input& input, std::string_view qualifier = "") {
  std::vector<Moments> moments(workload.class_count);
  if (!input.IsCounter()) {
    for (const Dispatch& dispatch : workload.dispatches) {
      moments[dispatch.launch_class].Add(
          input.IsDuration() ? dispatch.duration_ns
                             : FieldOf(workload.shapes[dispatch.shape], input.field));
    }
    return moments;
  }
  for (const CounterIndex::Place& place : counters.Find(input.counter, input.pass)) {
    const Pass& pass = workload.passes[place.pass];
    const CounterColumn* column = qualifier.empty() ? place.column : pass.Find(qualifier);
    for (size_t row = 0; column && row < pass.dispatches.size(); ++row) {
      moments[workload.dispatches[pass.dispatches[row]].launch_class].Add(column->values[row]);
    }
  }
  return moments;
}

void AddQualifiers(const Workload& workload, const CounterIndex& counters, const Input& input,
                   std::span<const uint32_t> classes, ClassFrame::Samples& samples) {
  const std::vector<Moments> spread = MomentsByClass(workload, counters, input, kSpreadColumn);
  const std::vector<Moments> shared = MomentsByClass(workload, counters, input, kSharedColumn);
  const std::vector<Moments> lent = MomentsByClass(workload, counters, input, kLentColumn);
  for (size_t row = 0; row < classes.size(); ++row) {
    const uint32_t own = classes[row];
    samples.deviation[row] =
        std::hypot(samples.deviation[row], samples.mean[row] * spread[own].Mean());
    samples.is_shared.push_back(shared[own].Mean() >= 0.5);
    samples.is_lent.push_back(lent[own].Mean() == 1);
  }
}

}  // namespace

Span Grouping::Append(const Workload& workload, std::span<const DispatchIndex> more) {
  const size_t begin = dispatches.size();
  if (workload.class_count == 0) {
    dispatches.insert(dispatches.end(), more.begin(), more.end());
    return {begin, dispatches.size()};
  }
  std::vector<uint32_t> classes(more.size());
  for (size_t i = 0; i < more.size(); ++i) classes[i] = DispatchAt(workload, more, i).launch_class;
  std::map<uint32_t, size_t> next;  // The size of each class, and then its next place.
  for (const uint32_t launch_class : classes) ++next[launch_class];
  size_t end = begin;
  for (auto& [launch_class, place] : next) place = std::exchange(end, end + place);
  dispatches.resize(end);
  for (size_t i = 0; i < more.size(); ++i) dispatches[next[classes[i]]++] = more[i];
  return {begin, end};
}

DispatchFrame::DispatchFrame(const Workload& workload, const CounterIndex& counters,
                             Grouping grouping)
    : workload_(workload), counters_(counters), grouping_(std::move(grouping)) {
  std::vector<uint32_t> row_of(workload.dispatches.size(), kNoRow);
  durations_.reserve(Rows());
  shapes_.reserve(Rows());
  for (uint32_t row = 0; row < Rows(); ++row) {
    row_of[grouping_.dispatches[row]] = row;
    durations_.push_back(workload.dispatches[grouping_.dispatches[row]].duration_ns);
    shapes_.push_back(workload.dispatches[grouping_.dispatches[row]].shape);
  }
  for (const Pass& pass : workload.passes) {
    std::vector<Move>& moves = moves_.emplace_back();
    const CounterColumn* lent = pass.IsFromTimer() ? pass.Find(kLentColumn) : nullptr;
    for (uint32_t pass_row = 0; pass_row < pass.dispatches.size(); ++pass_row) {
      if (lent && lent->values[pass_row] != 0) continue;  // It stands for its class alone.
      const uint32_t frame_row = row_of[pass.dispatches[pass_row]];
      if (frame_row != kNoRow) moves.push_back({pass_row, frame_row});
    }
  }
}

Column DispatchFrame::Load(const Input& input) const {
  if (input.IsDuration()) return durations_;
  Column column(Rows(), kUnknown);
  if (!input.IsCounter()) {
    for (size_t row = 0; row < Rows(); ++row) {
      column[row] = FieldOf(workload_.shapes[shapes_[row]], input.field);
    }
    return column;
  }
  // Last pass first, so that the first one that has a value wins.
  const std::span<const CounterIndex::Place> places = counters_.Find(input.counter, input.pass);
  for (auto place = places.rbegin(); place != places.rend(); ++place) {
    const double* values = place->column->values.data();
    for (const Move move : moves_[place->pass]) {
      if (!std::isnan(values[move.pass_row])) column[move.frame_row] = values[move.pass_row];
    }
  }
  return column;
}

bool DispatchFrame::MayLack(const Input& input) const {
  const auto has_gap = [](const Column& values) {
    return std::ranges::any_of(values, [](double value) { return std::isnan(value); });
  };
  if (!input.IsCounter()) return has_gap(Load(input));
  return std::ranges::all_of(counters_.Find(input.counter, input.pass), [&](const auto& place) {
    return moves_[place.pass].size() < Rows() || has_gap(place.column->values);
  });
}

ClassFrame::ClassFrame(const Workload& workload, const CounterIndex& counters,
                       const Program& program, const Grouping& grouping,
                       std::span<const Compiled> metrics) {
  std::vector<uint32_t> classes;
  std::vector<size_t> starts;
  const std::vector<bool> starts_a_group = GroupEdges(grouping);
  for (size_t position = 0; position < grouping.dispatches.size(); ++position) {
    const Dispatch& dispatch = workload.dispatches[grouping.dispatches[position]];
    if (starts_a_group[position] || classes.back() != dispatch.launch_class) {
      classes.push_back(dispatch.launch_class);
      starts.push_back(position);
      launches_.emplace_back();
    }
    launches_.back().Add(dispatch.duration_ns, grouping.CountAt(position));
  }
  groups_ = Shrink(grouping.groups, starts);

  const auto is_counter = [&](NodeId input) { return program.InputAt(input).IsCounter(); };
  for (const Compiled& metric : metrics) {
    if (std::ranges::none_of(program.InputsOf(metric.value), is_counter)) continue;
    for (const NodeId root : {metric.value, metric.weight}) {
      for (const NodeId input : program.InputsOf(root)) samples_.try_emplace(input);
    }
  }
  for (auto& [node, samples] : samples_) {
    const std::vector<Moments> moments = MomentsByClass(workload, counters, program.InputAt(node));
    for (const uint32_t launch_class : classes) {
      samples.mean.push_back(moments[launch_class].Mean());
      samples.deviation.push_back(std::sqrt(moments[launch_class].Variance()));
      samples.count.push_back(moments[launch_class].Count());
    }
    if (IsTimerColumn(program.InputAt(node).counter))
      AddQualifiers(workload, counters, program.InputAt(node), classes, samples);
  }
}

Grouping Folded(const Workload& workload, Grouping grouping) {
  struct Seen {
    Likeness likeness;
    uint32_t row_after = 0;
  };
  // It forgets on a collision, which only costs a row.
  std::vector<Seen> seen(std::bit_ceil(std::min(grouping.dispatches.size(), size_t{1} << 16)));
  const std::vector<bool> is_counted = CountedDispatches(workload);
  const std::vector<bool> is_edge = GroupEdges(grouping);
  std::vector<DispatchIndex>& rows = grouping.dispatches;
  std::vector<uint32_t>& counts = grouping.counts;
  std::map<size_t, size_t> row_at;  // For each edge.
  size_t first_row = 0;             // Of the present class in the present group.
  uint32_t launch_class = 0;
  for (size_t position = 0; position < rows.size(); ++position) {
    const Dispatch& dispatch = DispatchAt(workload, rows, position);
    if (is_edge[position]) row_at[position] = counts.size();
    if (is_edge[position] || dispatch.launch_class != launch_class) first_row = counts.size();
    launch_class = dispatch.launch_class;
    if (!is_counted[rows[position]] && !workload.totals) {
      const Likeness likeness{std::bit_cast<uint64_t>(dispatch.duration_ns), dispatch.shape,
                              dispatch.duration_from_class};
      Seen& slot = seen[likeness.Hash() & (seen.size() - 1)];
      if (slot.row_after > first_row && slot.likeness == likeness) {
        ++counts[slot.row_after - 1];
        continue;
      }
      slot = {likeness, static_cast<uint32_t>(counts.size() + 1)};
    }
    rows[counts.size()] = rows[position];
    counts.push_back(1);
  }
  row_at[rows.size()] = counts.size();
  for (Span& group : grouping.groups) group = {row_at[group.begin], row_at[group.end]};
  const bool is_shorter = counts.size() < rows.size();
  rows.resize(counts.size());
  rows.shrink_to_fit();
  if (!is_shorter) counts = {};
  return grouping;
}

Grouping CountedOnly(const Workload& workload, const Grouping& grouping) {
  const std::vector<bool> is_counted = CountedDispatches(workload);
  Grouping counted;
  std::vector<size_t> starts;
  for (size_t position = 0; position < grouping.dispatches.size(); ++position) {
    if (!is_counted[grouping.dispatches[position]]) continue;
    counted.dispatches.push_back(grouping.dispatches[position]);
    starts.push_back(position);
  }
  counted.groups = Shrink(grouping.groups, starts);
  return counted;
}

}  // namespace ridge

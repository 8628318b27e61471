#include "store/workload/selection.hpp"

#include <algorithm>
#include <cmath>
#include <map>
#include <numeric>
#include <set>

#include "base/duration.hpp"
#include "base/error.hpp"
#include "base/text.hpp"
#include "select/launch_filter.hpp"
#include "store/timeline/timeline.hpp"
#include "store/workload/kernel_name.hpp"

namespace ridge {
namespace {

constexpr size_t kChoicesListed = 12;

std::string Listing(std::vector<std::string> choices) {
  if (choices.empty()) return "none";
  if (choices.size() > kChoicesListed) {
    const size_t more = choices.size() - kChoicesListed;
    choices.resize(kChoicesListed);
    choices.push_back(Format("and {} more", more));
  }
  return Join(choices, ", ");
}

AnyOf<int32_t> ParseNumbers(const std::vector<std::string>& tokens, std::string_view option) {
  AnyOf<int32_t> numbers;
  for (const std::string& token : tokens) {
    const std::optional<int64_t> number = ParseInteger(token);
    if (!(number >= 0 && number <= INT32_MAX))
      throw UsageError("{} takes whole numbers, not '{}'", option, token);
    numbers.named.push_back(static_cast<int32_t>(*number));
  }
  return numbers;
}

std::vector<std::string> Texts(const auto& numbers) {
  std::vector<std::string> texts;
  texts.reserve(numbers.size());
  for (const int32_t number : numbers) texts.push_back(std::to_string(number));
  return texts;
}

bool HasTimestamps(const Dispatch& dispatch) { return dispatch.end_ns != 0; }

class Narrowing {
 public:
  explicit Narrowing(const Workload& workload)
      : workload_(workload), kept_(workload.dispatches.size()) {
    std::iota(kept_.begin(), kept_.end(), 0);
    if (kept_.empty()) throw Error("{} holds no kernel launch", workload.source.string());
  }

  void ByNumber(const AnyOf<int32_t>& wanted, std::string_view option, int32_t Dispatch::*member) {
    if (wanted.TakesAll()) return;
    std::set<int32_t> present;
    for (const DispatchIndex index : kept_) present.insert(workload_.dispatches[index].*member);
    if (Keep([&](const Dispatch& dispatch) { return wanted.Names(dispatch.*member); })) return;
    present.erase(Dispatch().stream);
    if (present.empty()) {
      throw Error("{} does not say on which stream a launch ran, so {} cannot select from it",
                  workload_.name, option);
    }
    throw Error("no launch matches {} {}; there are {}", option, Join(Texts(wanted.named), " "),
                Listing(Texts(present)));
  }

  void ByRange(const AnyOf<std::string>& ranges) {
    if (ranges.TakesAll()) return;
    std::vector<bool> is_inside;
    std::set<std::string> present;
    for (const std::vector<std::string>& stack : workload_.range_stacks) {
      is_inside.push_back(ranges.TakesAnyOf(stack));
      present.insert(stack.begin(), stack.end());
    }
    if (Keep([&](const Dispatch& dispatch) { return is_inside[dispatch.ranges]; })) return;
    throw Error("no launch is inside the range '{}'; recorded ranges: {}",
                Join(ranges.named, "', '"), Listing({present.begin(), present.end()}));
  }

  void ById(const DispatchIds& ids) {
    if (ids.TakesAll()) return;
    if (Keep([&](const Dispatch& dispatch) { return ids.Contains(dispatch.id); })) return;
    const auto [first, last] = std::ranges::minmax(workload_.dispatches, {}, &Dispatch::id);
    throw Error(
        "no dispatch has the ids asked for; those of {} run from {} to {} (see --list-stats)",
        workload_.name, first.id, last.id);
  }

  void ByKernel(const Selection& selection, const KernelFilter& filter,
                const std::vector<KernelIndex>& rows) {
    if (filter.TakesAll()) return;
    std::vector<std::string_view> row_names;
    row_names.reserve(rows.size());
    for (const KernelIndex kernel : rows) row_names.push_back(workload_.kernels[kernel].name);
    const std::vector<bool> takes_row = filter.ChooseAmong(row_names);
    std::vector<bool> is_chosen(workload_.kernels.size());
    for (size_t row = 0; row < rows.size(); ++row) is_chosen[rows[row]] = takes_row[row];
    if (Keep([&](const Dispatch& dispatch) { return is_chosen[dispatch.kernel]; })) return;
    std::vector<std::string> names;
    std::set<std::string> listed;
    for (const KernelIndex kernel : rows) {
      std::string name = ShortKernelName(workload_.kernels[kernel].name);
      if (listed.insert(name).second) names.push_back(std::move(name));
    }
    throw Error(
        "no kernel {} '{}'; the kernels are {}",
        selection.excluded_kernels.empty() ? "matches" : "is left by excluding",
        Join(selection.excluded_kernels.empty() ? selection.kernels : selection.excluded_kernels,
             "', '"),
        Listing(names));
  }

  void ByKernelIndex(const std::vector<KernelIndex>& indices) {
    if (indices.empty()) return;
    const std::set<KernelIndex> wanted(indices.begin(), indices.end());
    if (Keep([&](const Dispatch& dispatch) { return wanted.contains(dispatch.kernel); })) return;
    throw Error("the filters leave no launch of the chosen {}",
                wanted.size() == 1 ? "kernel" : "kernels");
  }

  void ByLaunch(const std::vector<std::string>& tokens, const LaunchSpec& spec) {
    if (spec.TakesAll()) return;
    std::map<int32_t, LaunchNumbers> ranks;
    std::vector<uint64_t> numbers;
    for (const Dispatch& dispatch : workload_.dispatches) {
      numbers.push_back(ranks[dispatch.rank].Next(dispatch.process, dispatch.kernel));
    }
    uint64_t most = 0;
    for (const DispatchIndex index : kept_) most = std::max(most, numbers[index]);
    std::erase_if(kept_, [&](DispatchIndex index) { return !spec.Contains(numbers[index]); });
    if (!kept_.empty()) return;
    throw Error("--launches {} selects nothing: the selected kernels have at most {}",
                Join(tokens, ","), Count(most, "launch"));
  }

  void ByTime(const LaunchFilter& filter) {
    if (!filter.HasWindow()) return;
    const std::optional<int64_t> start_ns = StartOf(workload_);
    if (!start_ns) {
      throw Error("{} has no timestamps, so --from and --to cannot select from it", workload_.name);
    }
    const timeline::Window window = WindowOf(filter, *start_ns);
    timeline::Window span{INT64_MAX, 0};
    const auto meets = [&](const Dispatch& launch) {
      if (!HasTimestamps(launch)) return false;
      span = {std::min(span.begin_ns, launch.start_ns), std::max(span.end_ns, launch.ShownEndNs())};
      return window.Meets(launch.start_ns, launch.ShownEndNs());
    };
    if (Keep(meets)) return;
    if (span.end_ns == 0) throw Error("the selected launches have no timestamps to select by");
    throw Error("no launch lies between --from and --to; the selected ones run from {:g}s to {:g}s",
                static_cast<double>(span.begin_ns - *start_ns) / 1e9,
                static_cast<double>(span.end_ns - *start_ns) / 1e9);
  }

  [[nodiscard]] const std::vector<DispatchIndex>& Kept() const { return kept_; }

 private:
  // Returns whether anything is left.
  template <typename Predicate>
  bool Keep(Predicate predicate) {
    std::erase_if(kept_, [&](DispatchIndex i) { return !predicate(workload_.dispatches[i]); });
    return !kept_.empty();
  }

  const Workload& workload_;
  std::vector<DispatchIndex> kept_;
};

}  // namespace

LaunchFilter ParseSelection(const Selection& selection) {
  LaunchFilter filter;
  filter.kernels = {selection.kernels, selection.excluded_kernels};
  filter.launches = LaunchSpec(Join(selection.launches, ","));
  filter.ranges = {selection.ranges};
  filter.gpus = ParseNumbers(selection.gpu_ids, "--gpu-id");
  filter.ranks = ParseNumbers(selection.ranks, "--rank");
  filter.streams = ParseNumbers(selection.streams, "--stream");
  filter.ids = {selection.dispatches, selection.dispatch_regexes};
  filter.from_ns = ParseDurationNs("--from", selection.from);
  filter.to_ns = ParseDurationNs("--to", selection.to);
  if (filter.to_ns && *filter.to_ns <= filter.from_ns.value_or(0))
    throw UsageError("--to must be later than --from");
  return filter;
}

std::optional<int64_t> StartOf(const Workload& workload) {
  if (workload.timeline) return workload.timeline->GetFacts().span.begin_ns;
  std::optional<int64_t> start_ns;
  for (const Dispatch& dispatch : workload.dispatches) {
    if (HasTimestamps(dispatch))
      start_ns = std::min(dispatch.start_ns, start_ns.value_or(INT64_MAX));
  }
  return start_ns;
}

timeline::Window WindowOf(const LaunchFilter& filter, int64_t start_ns) {
  const auto moment = [&](int64_t at_ns) {
    return start_ns + std::min(at_ns, INT64_MAX - std::max<int64_t>(start_ns, 0));
  };
  timeline::Window window;
  if (filter.from_ns) window.begin_ns = moment(*filter.from_ns);
  if (filter.to_ns) window.end_ns = moment(*filter.to_ns);
  return window;
}

Selected Select(const Workload& workload, const Selection& selection) {
  const LaunchFilter filter = ParseSelection(selection);
  Narrowing narrowing(workload);
  narrowing.ByNumber(filter.ranks, "--rank", &Dispatch::rank);
  narrowing.ByNumber(filter.gpus, "--gpu-id", &Dispatch::gpu_id);
  narrowing.ByNumber(filter.streams, "--stream", &Dispatch::stream);
  narrowing.ByRange(filter.ranges);
  narrowing.ById(filter.ids);
  std::vector<KernelIndex> rows = RankKernels(workload, narrowing.Kept());
  narrowing.ByKernel(selection, filter.kernels, rows);
  narrowing.ByKernelIndex(selection.kernel_indices);
  narrowing.ByLaunch(selection.launches, filter.launches);
  narrowing.ByTime(filter);
  return {narrowing.Kept(), std::move(rows)};
}

std::vector<KernelIndex> RankKernels(const Workload& workload,
                                     const std::vector<DispatchIndex>& dispatches) {
  std::vector<std::pair<double, size_t>> time_and_launches(workload.kernels.size());
  std::vector<KernelIndex> kernels;
  for (const DispatchIndex index : dispatches) {
    const Dispatch& dispatch = workload.dispatches[index];
    auto& [time, launches] = time_and_launches[dispatch.kernel];
    if (!std::isnan(dispatch.duration_ns)) time += dispatch.duration_ns;
    if (launches++ == 0) kernels.push_back(dispatch.kernel);
  }
  std::ranges::stable_sort(kernels, std::greater(),
                           [&](KernelIndex kernel) { return time_and_launches[kernel]; });
  return kernels;
}

}  // namespace ridge

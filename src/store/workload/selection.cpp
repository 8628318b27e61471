#include "store/workload/selection.hpp"

#include <algorithm>
#include <cmath>
#include <map>
#include <set>
#include <unordered_map>

#include "base/duration.hpp"
#include "base/error.hpp"
#include "base/text.hpp"
#include "select/kernel_name.hpp"
#include "select/launch_filter.hpp"
#include "store/timeline/call_sites.hpp"
#include "store/timeline/timeline.hpp"
#include "store/workload/only_totals.hpp"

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

// Tests launches one by one, and remembers enough of them to explain why none passed.
class Sieve {
 public:
  // `rows` are needed only if the filter names any.
  Sieve(const Workload& workload, const Selection& selection, const std::vector<KernelIndex>& rows)
      : workload_(workload),
        selection_(selection),
        filter_(ParseSelection(selection)),
        start_ns_(filter_.HasWindow() ? StartOf(workload) : std::nullopt),
        window_(WindowOf(filter_, start_ns_.value_or(0))),
        indices_(selection.kernel_indices.begin(), selection.kernel_indices.end()) {
    if (!rows.empty()) ChooseAmong(rows);
    if (!selection.operators.empty()) operators_.emplace(workload, selection.operators);
  }

  bool Takes(const Dispatch& launch) {
    ids_ = {std::min(ids_.first, launch.id), std::max(ids_.second, launch.id)};
    const uint64_t number =
        filter_.launches.TakesAll() ? 0 : numbers_[launch.rank].Next(launch.process, launch.kernel);
    if (!Passes(kRank, filter_.ranks, launch.rank) || !Passes(kGpu, filter_.gpus, launch.gpu_id) ||
        !Passes(kStream, filter_.streams, launch.stream) ||
        !Passes(kRange, IsInRange(launch.ranges)) ||
        !Passes(kOperator, !operators_ || operators_->Holds(launch)) ||
        !Passes(kId, filter_.ids.TakesAll() || filter_.ids.Contains(launch.id))) {
      return false;
    }
    ranking_.Add(launch.kernel, launch.duration_ns);
    if (!Passes(kKernel, IsChosen(launch.kernel)) ||
        !Passes(kKernelIndex, indices_.empty() || indices_.contains(launch.kernel))) {
      return false;
    }
    highest_number_ = std::max(highest_number_, number);
    return Passes(kLaunch, number == 0 || filter_.launches.Contains(number)) &&
           Passes(kTime, IsInWindow(launch));
  }

  // Returns the rows. Throws Error, about the first test that none passed, if there is one.
  [[nodiscard]] std::vector<KernelIndex> Finish() const {
    if (ids_.first > ids_.second)
      throw Error("{} holds no kernel launch", workload_.source.string());
    switch (passed_) {
      case kRank:
        throw NoSuchNumber("--rank", filter_.ranks);
      case kGpu:
        throw NoSuchNumber("--gpu-id", filter_.gpus);
      case kStream:
        throw NoSuchNumber("--stream", filter_.streams);
      case kRange:
        throw NoSuchRange();
      case kOperator:
        throw NoSuchOperator();
      case kId:
        throw Error(
            "no dispatch has the ids asked for; those of {} run from {} to {} (see --list-stats)",
            workload_.name, ids_.first, ids_.second);
      case kKernel:
        throw NoSuchKernel();
      case kKernelIndex:
        throw Error("the filters leave no launch of the chosen {}",
                    indices_.size() == 1 ? "kernel" : "kernels");
      case kLaunch:
        throw Error("--launches {} selects nothing: the selected kernels have at most {}",
                    Join(selection_.launches, ","), Count(highest_number_, "launch"));
      case kTime:
        throw NoSuchTime();
      default:
        return ranking_.Rows();
    }
  }

 private:
  enum Test : uint8_t {
    kRank,
    kGpu,
    kStream,
    kRange,
    kOperator,
    kId,
    kKernel,
    kKernelIndex,
    kLaunch,
    kTime
  };

  bool Passes(Test test, bool holds) {
    passed_ = std::max(passed_, test + holds);
    return holds;
  }

  bool Passes(Test test, const AnyOf<int32_t>& wanted, int32_t number) {
    if (Passes(test, wanted.Takes(number))) return true;
    if (passed_ == test) refused_[test].insert(number);
    return false;
  }

  bool IsInRange(uint32_t stack) {
    if (filter_.ranges.TakesAll()) return true;
    while (is_in_range_.size() <= stack)
      is_in_range_.push_back(
          filter_.ranges.TakesAnyOf(workload_.range_stacks[is_in_range_.size()]));
    return is_in_range_[stack];
  }

  void ChooseAmong(const std::vector<KernelIndex>& rows) {
    std::vector<std::string_view> names;
    names.reserve(rows.size());
    for (const KernelIndex kernel : rows) names.push_back(workload_.kernels[kernel].name);
    const std::vector<bool> takes_row = filter_.kernels.ChooseAmong(names);
    for (size_t row = 0; row < rows.size(); ++row) is_chosen_[rows[row]] = takes_row[row];
  }

  bool IsChosen(KernelIndex kernel) {
    if (filter_.kernels.TakesAll()) return true;
    if (!is_chosen_.contains(kernel)) ChooseAmong({kernel});
    return is_chosen_[kernel];
  }

  bool IsInWindow(const Dispatch& launch) {
    if (!filter_.HasWindow()) return true;
    if (!HasTimestamps(launch)) return false;
    span_.Widen(launch.start_ns, launch.ShownEndNs());
    return window_.Meets(launch.start_ns, launch.ShownEndNs());
  }

  [[nodiscard]] Error NoSuchNumber(std::string_view option, const AnyOf<int32_t>& wanted) const {
    std::set<int32_t> present = refused_.at(passed_);
    present.erase(Dispatch().stream);
    if (present.empty()) {
      return Error("{} does not say on which stream a launch ran, so {} cannot select from it",
                   workload_.name, option);
    }
    return Error("no launch matches {} {}; there are {}", option, Join(Texts(wanted.named), " "),
                 Listing(Texts(present)));
  }

  [[nodiscard]] Error NoSuchRange() const {
    std::set<std::string> present;
    for (const auto& stack : workload_.range_stacks) present.insert(stack.begin(), stack.end());
    return Error("no launch is inside the range '{}'; recorded ranges: {}",
                 Join(selection_.ranges, "', '"), Listing({present.begin(), present.end()}));
  }

  [[nodiscard]] Error NoSuchOperator() const {
    const std::set<std::string> present =
        operators_ ? operators_->Operators() : std::set<std::string>();
    return Error(
        "no launch is inside an operator or module that matches '{}'; recorded operators: {}",
        Join(selection_.operators, "', '"), Listing({present.begin(), present.end()}));
  }

  [[nodiscard]] Error NoSuchKernel() const {
    std::vector<std::string> names;
    std::set<std::string> listed;
    for (const KernelIndex kernel : ranking_.Rows()) {
      std::string name = ShortKernelName(workload_.kernels[kernel].name);
      if (listed.insert(name).second) names.push_back(std::move(name));
    }
    const bool excludes = !selection_.excluded_kernels.empty();
    return Error(
        "no kernel {} '{}'; the kernels are {}", excludes ? "is left by excluding" : "matches",
        Join(excludes ? selection_.excluded_kernels : selection_.kernels, "', '"), Listing(names));
  }

  [[nodiscard]] Error NoSuchTime() const {
    if (!start_ns_)
      return Error("{} has no timestamps, so --from and --to cannot select from it",
                   workload_.name);
    if (span_.end_ns == 0) return Error("the selected launches have no timestamps to select by");
    return Error(
        "no launch lies between --from and --to; the selected ones run from {:g}s to {:g}s",
        static_cast<double>(span_.begin_ns - *start_ns_) / 1e9,
        static_cast<double>(span_.end_ns - *start_ns_) / 1e9);
  }

  const Workload& workload_;
  const Selection& selection_;
  const LaunchFilter filter_;
  const std::optional<int64_t> start_ns_;
  const timeline::Window window_;
  const std::set<KernelIndex> indices_;
  std::map<int32_t, LaunchNumbers> numbers_;  // By rank.
  std::vector<bool> is_in_range_;
  std::optional<timeline::OperatorLaunches> operators_;
  std::unordered_map<KernelIndex, bool> is_chosen_;
  KernelRanking ranking_;

  int passed_ = 0;  // The most tests that one launch has passed.
  std::map<int, std::set<int32_t>> refused_;
  std::pair<int64_t, int64_t> ids_{INT64_MAX, INT64_MIN};
  uint64_t highest_number_ = 0;
  timeline::Window span_ = timeline::kNoTime;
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

std::vector<KernelIndex> Select(const Workload& workload, const Selection& selection,
                                const std::function<void(const LaunchTest&)>& read) {
  const auto sift = [&](const Selection& wanted, const std::vector<KernelIndex>& rows, bool takes) {
    Sieve sieve(workload, wanted, rows);
    read([&](const Dispatch& launch) { return sieve.Takes(launch) && takes; });
    return sieve.Finish();
  };
  if (!ParseSelection(selection).kernels.NamesRows()) return sift(selection, {}, true);
  const Selection before_rows{.dispatches = selection.dispatches,
                              .dispatch_regexes = selection.dispatch_regexes,
                              .ranges = selection.ranges,
                              .operators = selection.operators,
                              .gpu_ids = selection.gpu_ids,
                              .ranks = selection.ranks,
                              .streams = selection.streams};
  return sift(selection, sift(before_rows, {}, false), true);
}

Selected Select(const Workload& workload, const Selection& selection) {
  for (const auto& [option, is_given] :
       {std::pair("--launches", !selection.launches.empty()),
        {"--dispatch", !selection.dispatches.empty() || !selection.dispatch_regexes.empty()},
        {"--operator", !selection.operators.empty()},
        {"--stream", !selection.streams.empty()},
        {"a window of time", !selection.from.empty() || !selection.to.empty()}}) {
    if (is_given) RequireSingleLaunches(workload, option);
  }
  const Selection rest{.kernel_indices = selection.kernel_indices};
  Selected selected;
  selected.dispatches.reserve(workload.dispatches.size());
  selected.kernel_rows =
      Select(workload, workload.preselection ? rest : selection, [&](const LaunchTest& takes) {
        for (DispatchIndex i = 0; i < workload.dispatches.size(); ++i) {
          if (takes(workload.dispatches[i])) selected.dispatches.push_back(i);
        }
      });
  if (workload.preselection) selected.kernel_rows = workload.preselection->kernel_rows;
  return selected;
}

void KernelRanking::Add(KernelIndex kernel, double duration_ns) {
  if (kernel >= time_and_launches_.size()) time_and_launches_.resize(kernel + 1);
  auto& [time, launches] = time_and_launches_[kernel];
  if (!std::isnan(duration_ns)) time += duration_ns;
  if (launches++ == 0) seen_.push_back(kernel);
}

std::vector<KernelIndex> KernelRanking::Rows() const {
  std::vector<KernelIndex> rows = seen_;
  std::ranges::stable_sort(rows, std::greater(),
                           [&](KernelIndex kernel) { return time_and_launches_[kernel]; });
  return rows;
}

}  // namespace ridge

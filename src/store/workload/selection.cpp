#include "store/workload/selection.hpp"

#include <algorithm>
#include <cmath>
#include <map>
#include <numeric>
#include <set>

#include "base/error.hpp"
#include "base/text.hpp"
#include "select/dispatch_ids.hpp"
#include "select/kernel_pattern.hpp"
#include "select/launch_spec.hpp"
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

class Narrowing {
 public:
  explicit Narrowing(const Workload& workload)
      : workload_(workload), kept_(workload.dispatches.size()) {
    std::iota(kept_.begin(), kept_.end(), 0);
    if (kept_.empty()) throw Error("{} holds no kernel launch", workload.source.string());
  }

  void ByNumber(const std::vector<std::string>& tokens, std::string_view option,
                int32_t Dispatch::*member) {
    if (tokens.empty()) return;
    std::set<int64_t> wanted;
    for (const std::string& token : tokens) {
      const std::optional<int64_t> number = ParseInteger(token);
      if (!number) throw UsageError("{} takes whole numbers, not '{}'", option, token);
      wanted.insert(*number);
    }
    std::set<int32_t> present;
    for (const DispatchIndex index : kept_) present.insert(workload_.dispatches[index].*member);
    if (Keep([&](const Dispatch& dispatch) { return wanted.contains(dispatch.*member); })) return;
    std::vector<std::string> choices;
    choices.reserve(present.size());
    for (const int32_t number : present) choices.push_back(std::to_string(number));
    throw Error("no launch matches {} {}; there are {}", option, Join(tokens, " "),
                Listing(choices));
  }

  void ByRange(const std::vector<std::string>& names) {
    if (names.empty()) return;
    std::vector<bool> is_inside;
    std::set<std::string> present;
    for (const std::vector<std::string>& stack : workload_.range_stacks) {
      is_inside.push_back(std::ranges::find_first_of(stack, names) != stack.end());
      present.insert(stack.begin(), stack.end());
    }
    if (Keep([&](const Dispatch& dispatch) { return is_inside[dispatch.ranges]; })) return;
    throw Error("no launch is inside the range '{}'; recorded ranges: {}", Join(names, "', '"),
                Listing({present.begin(), present.end()}));
  }

  void ById(const DispatchIds& ids) {
    if (Keep([&](const Dispatch& dispatch) { return ids.Contains(dispatch.id); })) return;
    const auto [first, last] = std::ranges::minmax(workload_.dispatches, {}, &Dispatch::id);
    throw Error(
        "no dispatch has the ids asked for; those of {} run from {} to {} (see --list-stats)",
        workload_.name, first.id, last.id);
  }

  void ByKernel(const Selection& selection, const std::vector<KernelIndex>& rows) {
    std::vector<bool> is_chosen(workload_.kernels.size(), selection.kernels.empty());
    for (const std::string& token : selection.kernels) Mark(token, rows, true, is_chosen);
    for (const std::string& token : selection.excluded_kernels) Mark(token, rows, false, is_chosen);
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

  // Launches are numbered in each process before any filter, as the collector numbers them.
  void ByLaunch(const std::vector<std::string>& tokens) {
    if (tokens.empty()) return;
    const LaunchSpec spec(Join(tokens, ","));
    std::map<std::tuple<int32_t, int32_t, KernelIndex>, uint64_t> launches;
    std::vector<uint64_t> numbers;
    for (const Dispatch& dispatch : workload_.dispatches) {
      numbers.push_back(++launches[{dispatch.rank, dispatch.process, dispatch.kernel}]);
    }
    uint64_t most = 0;
    for (const DispatchIndex index : kept_) most = std::max(most, numbers[index]);
    std::erase_if(kept_, [&](DispatchIndex index) { return !spec.Contains(numbers[index]); });
    if (!kept_.empty()) return;
    throw Error("--launches {} selects nothing: the selected kernels have at most {}",
                Join(tokens, ","), Count(most, "launch"));
  }

  [[nodiscard]] const std::vector<DispatchIndex>& Kept() const { return kept_; }

 private:
  // Returns whether anything is left.
  template <typename Predicate>
  bool Keep(Predicate predicate) {
    std::erase_if(kept_, [&](DispatchIndex i) { return !predicate(workload_.dispatches[i]); });
    return !kept_.empty();
  }

  void Mark(const std::string& token, const std::vector<KernelIndex>& rows, bool chosen,
            std::vector<bool>& is_chosen) const {
    if (const std::optional<int64_t> row = ParseInteger(token); row >= 0) {
      if (static_cast<size_t>(*row) >= rows.size()) {
        throw Error("there is no kernel in row {}: the rows of {} run from 0 to {}", *row,
                    workload_.name, rows.size() - 1);
      }
      is_chosen[rows[*row]] = chosen;
      return;
    }
    const KernelPattern pattern(token);
    for (const KernelIndex kernel : rows) {
      if (pattern.Matches(workload_.kernels[kernel].name)) is_chosen[kernel] = chosen;
    }
  }

  const Workload& workload_;
  std::vector<DispatchIndex> kept_;
};

}  // namespace

Selected Select(const Workload& workload, const Selection& selection) {
  Narrowing narrowing(workload);
  narrowing.ByNumber(selection.ranks, "--rank", &Dispatch::rank);
  narrowing.ByNumber(selection.gpu_ids, "--gpu-id", &Dispatch::gpu_id);
  narrowing.ByRange(selection.ranges);
  narrowing.ById(DispatchIds(selection.dispatches, selection.dispatch_regexes));
  std::vector<KernelIndex> rows = RankKernels(workload, narrowing.Kept());
  narrowing.ByKernel(selection, rows);
  narrowing.ByKernelIndex(selection.kernel_indices);
  narrowing.ByLaunch(selection.launches);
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

#include <algorithm>
#include <cmath>
#include <map>

#include "analysis/compare/repetition.hpp"
#include "analysis/compare/steps.hpp"
#include "analysis/compare/time_sums.hpp"
#include "base/format.hpp"
#include "base/text.hpp"

namespace ridge {
namespace {

using Term = std::array<TimeSum, 2>;

// Launches and their steady time, at the baseline's number of repetitions.
struct Tally {
  std::array<double, 2> count{};
  std::array<double, 2> ns{};

  void Add(const Term& term) {
    for (size_t side = 0; side < 2; ++side) {
      count[side] += term[side].weight * static_cast<double>(term[side].measured_ns.size());
      ns[side] += term[side].weight * term[side].steady_ns;
    }
  }
  [[nodiscard]] double Growth() const { return ns[1] - ns[0]; }
  [[nodiscard]] bool KeepsItsCount() const { return std::abs(count[1] - count[0]) < 1e-6; }
};

// A kernel of either side, with its partner if it has one.
struct Member {
  std::optional<size_t> baseline;
  std::optional<size_t> current;
  const KernelPair* pair = nullptr;
  std::vector<size_t> shared_groups;  // Those that both sides have.
  Tally unshared;
  double warm_up_growth_ns = 0;
};

class TotalComparer {
 public:
  TotalComparer(const Analysis& baseline, const Analysis& current, Comparison& comparison)
      : analyses_{&baseline, &current},
        sides_{
            {{*baseline.workload, baseline.dispatches}, {*current.workload, current.dispatches}}},
        comparison_(comparison),
        groups_(GroupByNameAndShape(sides_)) {}

  void Run() {
    const Repetition repetition = RepetitionOfSelection();
    AddTerms(repetition);
    comparison_.total = {.baseline_ns = analyses_[0]->timing.total_ns,
                         .current_ns = analyses_[1]->timing.total_ns,
                         .repetitions = repetition.factor,
                         .speedup = SpeedupOfSums(terms_)};
    const std::vector<Member> members = Members();
    if (repetition.seems_rebatched) {
      comparison_.notes.push_back({"larger_batch_assumed",
                                   "No grid sizes are recorded, so fewer launches that take "
                                   "about as long in all are taken for a larger batch."});
    }
    is_rebatched_ =
        repetition.seems_rebatched || std::ranges::any_of(members, HasFewerOfAnotherShape);
    for (const Member& member : members) {
      AddToAccount(member);
      AddLikeLaunches(member);
    }
    CloseAccount();
  }

 private:
  // One kernel that is launched more often looks like a longer run, until the others are seen.
  [[nodiscard]] Repetition RepetitionOfSelection() const {
    Repetition found = FindRepetition(sides_, groups_);
    const bool is_refuted = found.factor != 1 && LeavesOutOnlyKernels(0) &&
                            LeavesOutOnlyKernels(1) && RepetitionOfRuns(sides_).is_refuted;
    return is_refuted ? Repetition::None(groups_.size()) : found;
  }

  [[nodiscard]] bool LeavesOutOnlyKernels(size_t side) const {
    const Workload& workload = sides_[side].workload;
    std::vector<bool> is_selected(workload.kernels.size());
    for (const KernelAnalysis& kernel : analyses_[side]->kernels) is_selected[kernel.kernel] = true;
    const auto launches = static_cast<size_t>(std::ranges::count_if(
        workload.dispatches, [&](const Dispatch& each) { return is_selected[each.kernel]; }));
    return launches == sides_[side].Count() && launches < workload.dispatches.size();
  }

  // A group that has no time on one side is left out of both.
  void AddTerms(const Repetition& repetition) {
    size_t left_out = 0;
    for (size_t i = 0; i < groups_.size(); ++i) {
      const auto [before, after] = groups_[i].In(sides_);
      Term& term = terms_.emplace_back(Term{SumOf(before), SumOf(after)});
      term[1].weight = repetition.weights[i];
      if (!std::isnan(term[0].steady_ns + term[1].steady_ns)) continue;
      left_out += std::max(before.Count(), after.Count());
      term = {};
    }
    if (left_out == 0 || std::isnan(analyses_[0]->timing.total_ns + analyses_[1]->timing.total_ns))
      return;
    comparison_.notes.push_back(
        {"untimed_launches", Format("The verdict leaves out {} with no time in one of the runs.",
                                    Count(left_out, "launch"))});
  }

  // Kernels that are paired only by dominance may do different jobs, so they count as gone and new.
  [[nodiscard]] std::vector<Member> Members() const {
    std::vector<Member> members;
    std::array<std::map<KernelIndex, size_t>, 2> member_of;
    const auto add = [&](const Member& member) {
      if (member.baseline)
        member_of[0][analyses_[0]->kernels[*member.baseline].kernel] = members.size();
      if (member.current)
        member_of[1][analyses_[1]->kernels[*member.current].kernel] = members.size();
      members.push_back(member);
    };
    for (const KernelPair& pair : comparison_.pairs) {
      if (pair.rule != PairedBy::kDominant) {
        add({pair.baseline, pair.current, &pair});
        continue;
      }
      add({.baseline = pair.baseline});
      add({.current = pair.current});
    }
    for (const size_t kernel : comparison_.only_in_baseline) add({.baseline = kernel});
    for (const size_t kernel : comparison_.only_in_current) add({.current = kernel});

    for (size_t i = 0; i < groups_.size(); ++i) {
      const size_t side = groups_[i].launches[0].empty() ? 1 : 0;
      Member& member = members[member_of[side].at(groups_[i].In(sides_)[side][0].kernel)];
      member.warm_up_growth_ns += terms_[i][1].warm_up_ns - terms_[i][0].warm_up_ns;
      if (!groups_[i].IsOnBothSides()) {
        member.unshared.Add(terms_[i]);
      } else if (terms_[i][0].steady_ns > 0) {
        member.shared_groups.push_back(i);
      }
    }
    return members;
  }

  static bool HasFewerOfAnotherShape(const Member& member) {
    const auto [before, after] = member.unshared.count;
    return member.pair && member.pair->rule == PairedBy::kName && after > 0 && after < before;
  }

  void Enter(Reason reason, const Member& member, double ns) {
    if (std::abs(ns) < 0.5) return;
    account_[size_t(reason)].ns += ns;
    account_[size_t(reason)].kernels.push_back({member.baseline, member.current, ns});
  }

  void AddToAccount(const Member& member) {
    Enter(Reason::kWarmUp, member, member.warm_up_growth_ns);
    if (!member.pair)
      return Enter(member.current ? Reason::kNew : Reason::kGone, member, member.unshared.Growth());

    double by_count_ns = 0;
    double by_speed_ns = 0;
    double unchanged_ns = 0;  // What the current launches would take at the baseline's speed.
    const auto split = [&](const Tally& tally) {
      const double expected_ns = tally.ns[0] * tally.count[1] / tally.count[0];
      by_count_ns += expected_ns - tally.ns[0];
      by_speed_ns += tally.ns[1] - expected_ns;
      unchanged_ns += expected_ns;
    };
    for (const size_t group : member.shared_groups) split(TallyOf({&group, 1}));
    if (member.unshared.count[0] == 0 || member.unshared.count[1] == 0) {
      by_count_ns += member.unshared.Growth();
    } else if (member.unshared.KeepsItsCount()) {
      split(member.unshared);
    } else {
      Enter(Reason::kOtherLaunches, member, member.unshared.Growth());
    }
    Enter(by_count_ns > 0 ? Reason::kMoreOften : Reason::kLessOften, member, by_count_ns);
    const double noise_percent = std::min(comparison_.threshold_percent, kDefaultThresholdPercent);
    if (std::abs(by_speed_ns) > unchanged_ns * noise_percent / 100)
      Enter(by_speed_ns > 0 ? Reason::kSlower : Reason::kFaster, member, by_speed_ns);
  }

  void CloseAccount() {
    double rest_ns = comparison_.total.current_ns - comparison_.total.baseline_ns;
    if (std::isnan(rest_ns)) return;
    for (const Term& term : terms_)
      account_[size_t(Reason::kRepetitions)].ns += (1 - term[1].weight) * term[1].steady_ns;
    for (size_t i = 0; i < kReasonCount; ++i) {
      Difference& difference = account_[i];
      difference.reason = Reason(i);
      if (difference.reason == Reason::kRest) difference.ns = rest_ns;
      rest_ns -= difference.ns;
      std::ranges::stable_sort(difference.kernels, std::greater(),
                               [](const KernelDifference& kernel) { return std::abs(kernel.ns); });
      if (std::abs(difference.ns) >= 0.5) comparison_.account.push_back(std::move(difference));
    }
  }

  [[nodiscard]] Tally TallyOf(std::span<const size_t> groups) const {
    Tally tally;
    for (const size_t group : groups) tally.Add(terms_[group]);
    return tally;
  }

  // All of a kernel's shared shapes together, as each may be slight, and then each by itself.
  void AddLikeLaunches(const Member& member) {
    AddLike(member, member.shared_groups, std::nullopt);
    if (member.shared_groups.size() < 2) return;
    for (const size_t group : member.shared_groups)
      AddLike(member, {&group, 1}, groups_[group].shape);
  }

  void AddLike(const Member& member, std::span<const size_t> groups,
               std::optional<ShapeKey> shape) {
    Match match;
    bool matters = false;
    for (size_t side = 0; side < 2; ++side) {
      double time_ns = 0;
      for (const size_t group : groups) {
        std::ranges::copy(groups_[group].launches[side], std::back_inserter(match.launches[side]));
        time_ns += groups_[group].total_ns[side];
      }
      matters = matters || time_ns >= analyses_[side]->timing.total_ns / 100;
    }
    if (!matters) return;

    // A larger batch may keep the shape. Its fewer launches then take no longer in all.
    const Tally tally = TallyOf(groups);
    if (!tally.KeepsItsCount() && tally.count[1] < tally.count[0] &&
        tally.Growth() <= tally.ns[0] * comparison_.threshold_percent / 100 &&
        (is_rebatched_ || HaveOtherArguments(match.In(sides_)))) {
      return;
    }
    const KernelPair& pair = *member.pair;
    const bool is_whole_pair =
        match.launches[0].size() == analyses_[0]->kernels[pair.baseline].dispatches.size() &&
        match.launches[1].size() == analyses_[1]->kernels[pair.current].dispatches.size();
    if (!is_whole_pair && groups.size() > 1)
      std::ranges::for_each(match.launches, std::ranges::sort);
    comparison_.like_launches.push_back(
        {pair.baseline, pair.current, shape,
         is_whole_pair ? pair.speedup
                       : SpeedupPerLaunch(match.In(sides_), comparison_.threshold_percent)});
  }

  std::array<const Analysis*, 2> analyses_;
  Sides sides_;
  Comparison& comparison_;
  std::vector<ShapeGroup> groups_;
  std::vector<Term> terms_;  // For each group.
  bool is_rebatched_ = false;
  std::array<Difference, kReasonCount> account_;
};

}  // namespace

void CompareTotals(const Analysis& baseline, const Analysis& current, Comparison& comparison) {
  TotalComparer(baseline, current, comparison).Run();
}

}  // namespace ridge

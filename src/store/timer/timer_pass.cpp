#include "store/timer/timer_pass.hpp"

#include <algorithm>
#include <cmath>
#include <functional>
#include <iterator>
#include <tuple>
#include <utility>

#include "select/timer_columns.hpp"

namespace ridge::timer {
namespace {

constexpr double kGoodSpread = 0.04;
constexpr size_t kMostSharesOfKind = 256;

double WidestKept(double least_spread) { return 1.5 * least_spread + kGoodSpread / 2; }

struct Class {
  DispatchIndex example = 0;
  double time_ns = 0;
};

// Those with most time first.
std::vector<Class> ClassesOf(const Workload& workload) {
  std::vector<Class> classes(workload.class_count);
  for (DispatchIndex i = 0; i < workload.dispatches.size(); ++i) {
    const Dispatch& dispatch = workload.dispatches[i];
    if (std::isnan(dispatch.duration_ns)) continue;
    Class& own = classes[dispatch.launch_class];
    own = {i, own.time_ns + dispatch.duration_ns};
  }
  std::erase_if(classes, [](const Class& one) { return one.time_ns == 0; });
  std::ranges::stable_sort(classes, std::greater(), &Class::time_ns);
  return classes;
}

}  // namespace

void TimerPass::Add(Share share) {
  Best& best = kinds_[share.work.kind];
  if (share.spread < best.spread) {
    best.spread = share.spread;
    std::erase_if(best.shares,
                  [&](const Share& one) { return one.spread > WidestKept(best.spread); });
  }
  // A long launch may lie in several bursts.
  const auto is_same = [&](const Share& one) { return one.work.launch == share.work.launch; };
  if (share.spread <= WidestKept(best.spread) && best.shares.size() < kMostSharesOfKind &&
      std::ranges::none_of(best.shares, is_same)) {
    best.shares.push_back(std::move(share));
  }
}

bool TimerPass::HasPlenty(uint32_t kind) const {
  const auto found = kinds_.find(kind);
  return found != kinds_.end() && found->second.spread < kGoodSpread &&
         found->second.shares.size() == kMostSharesOfKind;
}

std::vector<double> TimerPass::MeanRates(const Best& best) const {
  std::vector<double> rates(counters_.size());
  for (const Share& share : best.shares) {
    for (size_t i = 0; i < rates.size(); ++i)
      rates[i] += share.rates[i] / static_cast<double>(best.shares.size());
  }
  return rates;
}

KnownRates TimerPass::Known() const {
  KnownRates known;
  for (const auto& [kind, best] : kinds_) {
    if (best.spread >= kGoodSpread) continue;
    const auto length_ns = static_cast<double>(best.shares.front().work.LengthNs());
    for (double& rate : known[kind] = MeanRates(best))
      rate *= length_ns / (length_ns + 2 * kPaddingNs);
  }
  return known;
}

// A launch that waited has its clock run, and its percentages count, over all its time.
void TimerPass::AddRow(const Share& share, bool is_lent, Pass& pass) const {
  const double duration_ns = workload_.dispatches[share.work.launch].duration_ns;
  const auto work_ns = static_cast<double>(share.work.LengthNs());
  pass.dispatches.push_back(share.work.launch);
  auto column = pass.counters.begin();
  for (const double qualifier : {share.spread, double(share.is_shared), double(is_lent)})
    (column++)->values.push_back(qualifier);
  for (size_t i = 0; i < counters_.size(); ++i) {
    const double amount = share.rates[i] * (counters_[i] == kClockCounter ? duration_ns : work_ns);
    const double percent = std::min(std::round(1000 * amount / duration_ns) / 1000, 100.0);
    (column++)->values.push_back(IsPercentOfPeak(counters_[i]) ? percent : std::round(amount));
  }
}

void TimerPass::Lend(Pass& pass) const {
  constexpr double kFarthestRatio = 3;
  constexpr size_t kMostBorrowers = 50'000;
  using Family = std::tuple<KernelIndex, double, int32_t>;
  const auto family_of = [&](const Dispatch& launch) {
    return Family(launch.kernel, std::fmax(workload_.shapes[launch.shape].workgroup_size, 0),
                  launch.gpu_id);
  };
  std::map<Family, std::map<double, const Best*>> lenders;  // By duration.
  for (const auto& [kind, best] : kinds_) {
    const Dispatch& launch = workload_.dispatches[best.shares.front().work.launch];
    const Best*& lender = lenders[family_of(launch)][launch.duration_ns];
    if (!lender || best.spread < lender->spread) lender = &best;
  }

  const size_t own_rows = pass.dispatches.size();
  for (const Class& borrower : ClassesOf(workload_)) {
    const Dispatch& launch = workload_.dispatches[borrower.example];
    const auto family = lenders.find(family_of(launch));
    if (kinds_.contains(kFirstClass + launch.launch_class) || family == lenders.end()) continue;
    const auto distance = [&](auto lender) {
      return std::abs(std::log(lender->first / launch.duration_ns));
    };
    auto nearest = family->second.lower_bound(launch.duration_ns);
    if (nearest == family->second.end() ||
        (nearest != family->second.begin() && distance(std::prev(nearest)) < distance(nearest))) {
      --nearest;
    }
    if (distance(nearest) > std::log(kFarthestRatio)) continue;
    const Share& model = nearest->second->shares.front();
    const bool has_same_shape = workload_.dispatches[model.work.launch].shape == launch.shape;
    const double length_ns =
        static_cast<double>(model.work.LengthNs()) * launch.duration_ns / nearest->first;
    AddRow({.work = {.end_ns = std::llround(length_ns), .launch = borrower.example},
            .spread = model.spread + (has_same_shape ? 0.02 : 0.1) + 0.5 * distance(nearest),
            .is_shared = model.is_shared,
            .rates = MeanRates(*nearest->second)},
           true, pass);
    if (pass.dispatches.size() - own_rows == kMostBorrowers) return;
  }
}

Pass TimerPass::Finish() const {
  Pass pass;
  for (const std::string_view name : {kSpreadColumn, kSharedColumn, kLentColumn})
    pass.counters.push_back({std::string(name)});
  for (const std::string& counter : counters_) pass.counters.push_back({TimerColumn(counter)});
  for (const auto& [kind, best] : kinds_) {
    for (const Share& share : best.shares) AddRow(share, false, pass);
  }
  Lend(pass);
  return pass;
}

}  // namespace ridge::timer

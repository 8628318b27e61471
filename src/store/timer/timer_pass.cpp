#include "store/timer/timer_pass.hpp"

#include <algorithm>
#include <cmath>
#include <utility>

#include "select/timer_columns.hpp"
#include "store/timer/lenders.hpp"

namespace ridge::timer {
namespace {

constexpr double kGoodSpread = 0.04;
constexpr size_t kMostSharesOfKind = 256;

double WidestKept(double least_spread) { return 1.5 * least_spread + kGoodSpread / 2; }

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
  Lenders<const Best*> lenders(workload_);  // By duration.
  for (const auto& [kind, best] : kinds_) {
    const Dispatch& launch = workload_.dispatches[best.shares.front().work.launch];
    const Best*& lender = lenders.At(launch, launch.duration_ns);
    if (!lender || best.spread < lender->spread) lender = &best;
  }

  const size_t own_rows = pass.dispatches.size();
  for (const DispatchIndex borrower : ExamplesOfClasses(workload_)) {
    const Dispatch& launch = workload_.dispatches[borrower];
    if (kinds_.contains(kFirstClass + launch.launch_class)) continue;
    const auto nearest = lenders.Nearest(launch, launch.duration_ns, kFarthestRatio);
    if (!nearest) continue;
    const Share& model = nearest->lender->shares.front();
    const bool has_same_shape = workload_.dispatches[model.work.launch].shape == launch.shape;
    const double length_ns = static_cast<double>(model.work.LengthNs()) * nearest->ratio;
    AddRow({.work = {.end_ns = std::llround(length_ns), .launch = borrower},
            .spread = model.spread + (has_same_shape ? 0.02 : 0.1) + 0.5 * nearest->Distance(),
            .is_shared = model.is_shared,
            .rates = MeanRates(*nearest->lender)},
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

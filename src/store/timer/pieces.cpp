#include "store/timer/pieces.hpp"

#include <algorithm>
#include <unordered_map>
#include <utility>

#include "store/timer/context_switches.hpp"

namespace ridge::timer {
namespace {

class Cutter {
 public:
  explicit Cutter(Pieces& result) : result_(result) { AddItem({}); }

  void Cut(const FittedBurst& fitted, const WorkList& list) {
    const record::Burst& burst = fitted.burst;
    const std::vector<Switch> switches = SwitchesOf(burst);
    has_unknown_ = fitted.fit.ShowsUnknownWork();
    // Other contexts take turns with ours, and those turns are left out. Without any, unknown work
    // may run at the same time.
    is_beside_unknown_ = has_unknown_ && !fitted.lacks_own_work &&
                         std::ranges::count(switches, Switch::kOneOfMany) == 0;

    int64_t end_ns = burst.begin_ns + fitted.fit.shift_ns;
    std::span<const Work> coming =
        list.Around(end_ns - kPaddingNs, burst.EndNs() + fitted.fit.shift_ns + kPaddingNs);
    running_.clear();
    for (size_t i = 0; i < burst.lengths_ns.size(); ++i) {
      const int64_t begin_ns = std::exchange(end_ns, end_ns + int64_t(burst.lengths_ns[i]));
      const auto has_ended = [&](const Work& one) { return one.end_ns + kPaddingNs <= begin_ns; };
      std::erase_if(running_, [&](uint32_t item) { return has_ended(result_.items[item].work); });
      for (; !coming.empty() && coming[0].begin_ns - kPaddingNs < end_ns;
           coming = coming.subspan(1)) {
        if (!has_ended(coming[0])) running_.push_back(ItemOf(coming[0]));
      }
      const bool starts_switch =
          switches[i] != Switch::kNone && (i == 0 || switches[i - 1] == Switch::kNone);
      for (const uint32_t number : running_) {
        Pieces::Item& item = result_.items[number];
        item.is_interrupted |=
            switches[i] == Switch::kOneOfMany || (starts_switch && item.work.begin_ns < begin_ns);
      }
      if (switches[i] != Switch::kOneOfMany)
        AddSample({&burst, i, result_.pieces.size()}, begin_ns, end_ns);
    }
  }

  // Two kinds can be told apart if at least one of them also runs alone, for whole samples.
  void FindUnparted() {
    constexpr double kLeastShareAlone = 0.05;
    std::vector<double> surplus_alone_ns(result_.kinds.size());
    for (const Pieces::Item& item : result_.items)
      surplus_alone_ns[item.kind] += item.apart_ns - kLeastShareAlone * item.sampled_ns;
    for (const auto& [pair, length_ns] : together_ns_) {
      Pieces::Item& first = result_.items[pair >> 32];
      Pieces::Item& second = result_.items[static_cast<uint32_t>(pair)];
      if (first.kind == second.kind ||
          (surplus_alone_ns[first.kind] < 0 && surplus_alone_ns[second.kind] < 0)) {
        first.unparted_ns += length_ns;
        second.unparted_ns += length_ns;
      }
    }
  }

 private:
  uint32_t AddItem(const Work& work) {
    const auto [kind, is_new] = kinds_.try_emplace(work.kind, kinds_.size());
    if (is_new) result_.kinds.push_back(work.kind);
    result_.items.push_back({work, kind->second});
    return result_.items.size() - 1;
  }

  uint32_t ItemOf(const Work& work) {
    const auto [item, is_new] = items_.try_emplace(&work);
    return is_new ? item->second = AddItem(work) : item->second;
  }

  void AddSample(Pieces::Sample sample, int64_t begin_ns, int64_t end_ns) {
    int64_t gap_ns = 0;
    int64_t covered_until_ns = begin_ns;
    double work_ns = 0;
    for (const uint32_t item : running_) {
      const Work& work = result_.items[item].work;
      const int64_t from_ns = std::max(work.begin_ns - kPaddingNs, begin_ns);
      const int64_t to_ns = std::min(work.end_ns + kPaddingNs, end_ns);
      result_.pieces.push_back({item, static_cast<double>(to_ns - from_ns)});
      if (work.kind == kHostCopy) continue;  // It leaves the SMs to others.
      work_ns += static_cast<double>(to_ns - from_ns);
      gap_ns += std::max<int64_t>(0, from_ns - covered_until_ns);
      covered_until_ns = std::max(covered_until_ns, to_ns);
    }
    gap_ns += end_ns - covered_until_ns;
    if (has_unknown_) work_ns += static_cast<double>(gap_ns);
    for (const auto& [number, length_ns] : std::span(result_.pieces).subspan(sample.first_piece)) {
      Pieces::Item& item = result_.items[number];
      item.sampled_ns += length_ns;
      item.mixed_ns += length_ns * (1 - length_ns / std::max(work_ns, length_ns));
      item.is_beside_unknown |= is_beside_unknown_;
    }
    if (gap_ns > 0) result_.pieces.push_back({0, static_cast<double>(gap_ns)});
    sample.piece_count = result_.pieces.size() - sample.first_piece;
    result_.samples.push_back(sample);
    if (AddConcurrency(begin_ns, end_ns)) return;
    for (const auto& [number, length_ns] : result_.Of(sample))
      result_.items[number].apart_ns += length_ns;
  }

  // Returns whether there is any.
  bool AddConcurrency(int64_t begin_ns, int64_t end_ns) {
    bool has_any = false;
    for (auto first = running_.begin(); first != running_.end(); ++first) {
      Pieces::Item& earlier = result_.items[*first];
      for (auto second = first + 1; second != running_.end(); ++second) {
        Pieces::Item& later = result_.items[*second];
        if (later.work.begin_ns >= earlier.work.end_ns) break;
        const auto length_ns =
            static_cast<double>(std::min({earlier.work.end_ns, later.work.end_ns, end_ns}) -
                                std::max(later.work.begin_ns, begin_ns));
        if (length_ns <= 0 || earlier.work.kind == kHostCopy || later.work.kind == kHostCopy)
          continue;
        earlier.concurrent_ns += length_ns;
        later.concurrent_ns += length_ns;
        together_ns_[uint64_t{*first} << 32 | *second] += length_ns;
        has_any = true;
      }
    }
    return has_any;
  }

  Pieces& result_;
  std::unordered_map<uint32_t, uint32_t> kinds_;
  std::unordered_map<const Work*, uint32_t> items_;
  std::unordered_map<uint64_t, double> together_ns_;  // By two items.
  // In the burst and the sample at hand.
  bool has_unknown_ = false;
  bool is_beside_unknown_ = false;
  std::vector<uint32_t> running_;
};

}  // namespace

Pieces::Pieces(std::span<const FittedBurst> bursts, const WorkList& work) {
  Cutter cutter(*this);
  for (const FittedBurst& burst : bursts) cutter.Cut(burst, work);
  cutter.FindUnparted();
}

}  // namespace ridge::timer

#pragma once

#include <cmath>
#include <cstdint>
#include <iterator>
#include <map>
#include <optional>
#include <tuple>
#include <vector>

#include "store/workload/workload.hpp"

namespace ridge::timer {

inline constexpr size_t kMostBorrowers = 50'000;

// A timed launch of each class that has one, from the class with most time on.
std::vector<DispatchIndex> ExamplesOfClasses(const Workload& workload);

// What was measured for some launches, to be found for those of the same kernel, workgroup size and
// GPU that are nearest in some positive size.
template <typename Lender>
class Lenders {
 public:
  struct Match {
    Lender lender;
    double ratio = 1;  // Of the borrower's size to the lender's.

    [[nodiscard]] double Distance() const { return std::abs(std::log(ratio)); }
  };

  explicit Lenders(const Workload& workload) : workload_(workload) {}

  Lender& At(const Dispatch& launch, double size) { return families_[FamilyOf(launch)][size]; }

  [[nodiscard]] std::optional<Match> Nearest(const Dispatch& launch, double size,
                                             double farthest_ratio) const {
    const auto family = families_.find(FamilyOf(launch));
    if (family == families_.end() || !(size > 0)) return std::nullopt;
    const auto match = [&](auto entry) { return Match{entry->second, size / entry->first}; };
    auto nearest = family->second.lower_bound(size);
    if (nearest == family->second.end() ||
        (nearest != family->second.begin() &&
         match(std::prev(nearest)).Distance() < match(nearest).Distance())) {
      --nearest;
    }
    if (match(nearest).Distance() > std::log(farthest_ratio)) return std::nullopt;
    return match(nearest);
  }

 private:
  using Family = std::tuple<KernelIndex, double, int32_t>;

  [[nodiscard]] Family FamilyOf(const Dispatch& launch) const {
    return {launch.kernel, std::fmax(workload_.shapes[launch.shape].workgroup_size, 0),
            launch.gpu_id};
  }

  const Workload& workload_;
  std::map<Family, std::map<double, Lender>> families_;
};

}  // namespace ridge::timer

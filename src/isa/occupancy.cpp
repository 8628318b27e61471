#include "isa/occupancy.hpp"

#include <algorithm>
#include <array>

namespace ridge::isa {
namespace {

constexpr uint64_t kLargestWorkgroup = 1024;
constexpr uint64_t kUnlimited = UINT32_MAX;

uint64_t DivideUp(uint64_t amount, uint64_t unit) { return (amount + unit - 1) / unit; }
uint64_t RoundUp(uint64_t amount, uint64_t unit) { return DivideUp(amount, unit) * unit; }
uint32_t Excess(uint64_t used, uint64_t allowed) { return used > allowed ? used - allowed : 0; }

// The SIMDs and the LDS that a workgroup's waves are placed in: a CU, or on RDNA a pair of them.
// The functions that start with "By" give the waves that fit in all of it.
class Pool {
 public:
  Pool(const Resources& resources, const Device& chip) {
    const auto fact = [&](std::string_view name, double otherwise = 1) {
      return static_cast<uint64_t>(std::max(chip.Fact(name).value_or(otherwise), otherwise));
    };
    const uint64_t cus = chip.arch.starts_with("gfx1") ? 2 : 1;
    const uint64_t wave_size = resources.wave_size == 64 ? 64 : fact("wave_size");
    simds = fact("simd_per_cu") * cus;
    slots = fact("max_waves_per_cu") * cus;
    registers_ = fact("registers_per_cu") / (fact("simd_per_cu") * wave_size);
    register_granule_ = DivideUp(fact("register_granule") * fact("wave_size"), wave_size);
    sgprs_ = fact("sgprs_per_simd", 0);
    lds_ = fact("lds_per_cu") * cus;
    lds_granule_ = fact("lds_granule");
    lds_reserved_ = fact("lds_reserved_per_workgroup", 0);
    group_ = DivideUp(std::max<uint64_t>(resources.workgroup_size.value_or(kLargestWorkgroup), 1),
                      wave_size);
    // Waves come in whole workgroups, but a bound on their size leaves it open.
    step = resources.is_workgroup_exact ? group_ : 1;
    // On AMD the cap is on barriers, which a workgroup of one wave does without.
    const bool is_capped = chip.maker == Maker::kNvidia || group_ > 1;
    most_groups_ = is_capped ? fact("max_workgroups_per_cu") * cus : slots;
  }

  [[nodiscard]] uint64_t ByVgprs(uint64_t count) const {
    return Whole(registers_ / RoundUp(std::max<uint64_t>(count, 1), register_granule_) * simds);
  }
  [[nodiscard]] uint64_t BySgprs(uint64_t count) const {
    return sgprs_ == 0 || count == 0 ? kUnlimited : Whole(sgprs_ / count * simds);
  }
  [[nodiscard]] uint64_t ByLds(uint64_t bytes) const {
    return bytes == 0 ? kUnlimited : lds_ / RoundUp(bytes + lds_reserved_, lds_granule_) * group_;
  }
  [[nodiscard]] uint64_t BySize() const { return std::min(Whole(slots), most_groups_ * group_); }

  // The most of each resource that leaves room for `waves`.
  [[nodiscard]] uint64_t VgprsFor(uint64_t waves) const {
    return registers_ / DivideUp(waves, simds) / register_granule_ * register_granule_;
  }
  [[nodiscard]] uint64_t SgprsFor(uint64_t waves) const {
    return sgprs_ == 0 ? kUnlimited : sgprs_ / DivideUp(waves, simds);
  }
  [[nodiscard]] uint64_t LdsFor(uint64_t waves) const {
    return Excess(lds_ / DivideUp(waves, group_) / lds_granule_ * lds_granule_, lds_reserved_);
  }

  uint64_t simds, slots, step;

 private:
  [[nodiscard]] uint64_t Whole(uint64_t waves) const { return waves / step * step; }

  uint64_t registers_, register_granule_, sgprs_;  // Of one SIMD.
  uint64_t lds_, lds_granule_, lds_reserved_;
  uint64_t group_, most_groups_;  // Waves in a workgroup, and workgroups in the pool.
};

}  // namespace

std::string_view Name(Limiter limiter) {
  constexpr auto kNames = std::to_array<std::string_view>(
      {"none", "vgpr", "sgpr", "lds", "workgroup_size", "waves_per_eu"});
  return kNames[static_cast<size_t>(limiter)];
}

std::optional<Occupancy> OccupancyOf(const Resources& resources, const Device& chip) {
  if (!resources.total_vgpr || !chip.Fact("registers_per_cu")) return std::nullopt;
  const Pool pool(resources, chip);
  const uint32_t vgprs = *resources.total_vgpr;
  const uint32_t sgprs = resources.sgpr.value_or(0);
  const uint32_t lds_bytes = resources.lds_bytes.value_or(0);
  using Limit = std::pair<uint64_t, Limiter>;
  // Of equal limits the first counts. The compiler pads the allocation to match any other limit.
  const auto limits = std::to_array<Limit>({
      {pool.slots, Limiter::kNothing},
      {pool.BySize(), Limiter::kWorkgroupSize},
      {pool.ByVgprs(vgprs), Limiter::kVgpr},
      {pool.ByLds(lds_bytes), Limiter::kLds},
      {pool.BySgprs(sgprs), Limiter::kSgpr},
      {pool.ByVgprs(resources.allocated_vgpr.value_or(vgprs)), Limiter::kWavesAttribute},
  });
  const auto [fit, limiter] = std::ranges::min(limits, {}, &Limit::first);
  const auto per_simd = [&](uint64_t waves) {
    return static_cast<uint32_t>(DivideUp(waves, pool.simds));
  };
  Occupancy occupancy{
      .waves = per_simd(fit), .most_waves = per_simd(pool.slots), .limiter = limiter};

  const uint64_t wanted = RoundUp(occupancy.waves * pool.simds + 1, pool.step);
  if (wanted > pool.BySize() || limiter == Limiter::kWavesAttribute) return occupancy;
  NextLevel next{.fewer_vgprs = Excess(vgprs, pool.VgprsFor(wanted)),
                 .fewer_sgprs = Excess(sgprs, pool.SgprsFor(wanted)),
                 .fewer_lds_bytes = Excess(lds_bytes, pool.LdsFor(wanted))};
  next.waves = per_simd(std::min({pool.BySize(), pool.ByVgprs(vgprs - next.fewer_vgprs),
                                  pool.BySgprs(sgprs - next.fewer_sgprs),
                                  pool.ByLds(lds_bytes - next.fewer_lds_bytes)}));
  occupancy.next = next;
  return occupancy;
}

}  // namespace ridge::isa

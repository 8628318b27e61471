#include "store/workload/pc_samples.hpp"

#include "store/workload/rearrange.hpp"

namespace ridge {

uint64_t AdoptPcSamples(Workload& to, const Workload& from, std::span<const DispatchIndex> match) {
  const auto first_site = static_cast<uint32_t>(to.sample_sites.size());
  to.sample_sites.insert(to.sample_sites.end(), from.sample_sites.begin(), from.sample_sites.end());
  uint64_t left_out = 0;
  for (const auto& [dispatch, site, count] : from.pc_samples) {
    if (match[dispatch] == kNoDispatch) {
      left_out += count;
    } else {
      to.pc_samples.push_back({match[dispatch], first_site + site, count});
    }
  }
  return left_out;
}

}  // namespace ridge

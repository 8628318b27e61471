#pragma once

#include <cstdint>
#include <functional>
#include <queue>
#include <utility>
#include <vector>

#include "store/timeline/tables.hpp"

namespace ridge {

// Lays out the events of one track so that slices nest, as viewers demand. Lane 0 takes all that
// nest. A slice that ends after the one it begins in, or runs beside other GPU work, goes to the
// first free one of the further lanes, in which nothing nests.
class Lanes {
 public:
  struct Place {
    uint32_t lane = 0;
    uint32_t depth = 0;  // How many slices of the lane enclose it.
  };

  // Events must come in the order of ComesBefore.
  Place Add(const timeline::Event& event);

 private:
  template <typename T>
  using LowestFirst = std::priority_queue<T, std::vector<T>, std::greater<>>;

  struct OpenSlice {
    int64_t end_ns;
    bool is_gpu_work;
  };

  uint32_t TakeFurtherLane(const timeline::Event& event);

  std::vector<OpenSlice> open_;                     // In lane 0, outermost first.
  LowestFirst<std::pair<int64_t, uint32_t>> busy_;  // Further lanes, each with its end.
  LowestFirst<uint32_t> free_;
};

}  // namespace ridge

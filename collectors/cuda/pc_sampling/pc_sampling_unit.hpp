#pragma once

#include <cstdint>
#include <functional>
#include <map>
#include <string>
#include <vector>

#include "cuda/api/api.hpp"

namespace ridge::collector::cuda {

// The sampling hardware of one context, which must be current. Every function may throw Error. As
// measured with CUDA 13.0:
//  - Kernel tracing goes on beside it, but cannot be switched on while it exists, and a kernel that
//    first ran with tracing off gets no samples. Those in the tracing code are left out.
//  - CUPTI decodes 30 million samples a second. Once its buffer has overflowed, it gives no more.
//  - A function that is not inlined counts as a part of the kernel that calls it.
class PcSamplingUnit {
 public:
  // `cycles` is a power of 2.
  PcSamplingUnit(const Cupti& cupti, CUcontext context, uint64_t cycles);
  PcSamplingUnit(const PcSamplingUnit&) = delete;  // CUPTI keeps pointers into it.
  PcSamplingUnit& operator=(const PcSamplingUnit&) = delete;
  ~PcSamplingUnit();

  void Start();
  // Hands over the samples since the start. `state` is "issued" or the reason for a stall. Returns
  // false if some were lost.
  using Receiver = std::function<void(const CUpti_PCSamplingPCData& place, const std::string& state,
                                      uint64_t count)>;
  bool Stop(const Receiver& receive);

 private:
  struct Batch {
    std::vector<CUpti_PCSamplingStallReason> counts;
    std::vector<CUpti_PCSamplingPCData> places;
    CUpti_PCSamplingData data{};

    void MakeRoom(size_t states);
  };

  void FindStates();
  void Configure(uint64_t cycles);
  void HandOver(const Receiver& receive) const;
  void Disable();

  const Cupti& cupti_;
  CUcontext context_;
  std::map<uint32_t, std::string> states_;  // By CUPTI's index.
  Batch next_;                              // CUPTI keeps it filled.
  Batch fetched_;
};

}  // namespace ridge::collector::cuda

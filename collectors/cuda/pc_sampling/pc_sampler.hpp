#pragma once

#include <cstdint>
#include <optional>
#include <unordered_map>
#include <vector>

#include "core/session.hpp"
#include "cuda/counters/services.hpp"
#include "cuda/pc_sampling/pc_sampling_unit.hpp"

namespace ridge::collector::cuda {

// Takes PC samples of the first launches of each kernel and shape in one context. Each of those
// runs alone, so that its samples are its own. If sampling fails, launches are only timed. One
// thread at a time.
class PcSampler {
 public:
  PcSampler(Services& services, CUcontext context);

  [[nodiscard]] bool Wants(const Kernel& kernel, uint32_t shape) const;

  // The GPU must be idle. Returns whether the launch is sampled; if so, call `EndLaunch` after it.
  bool BeginLaunch(const Candidate& candidate);
  // Waits for the launch to end.
  std::vector<record::Samples> EndLaunch();

  // Frees the hardware. It is taken again when needed.
  void Close() { unit_.reset(); }

 private:
  struct Taken {
    uint32_t launches = 0;
    uint64_t samples = 0;
  };

  void SlowDown();
  void GiveUp(const Error& error);

  Services& services_;
  Session& session_;
  CUcontext context_;
  record::Watch& watch_;
  std::optional<PcSamplingUnit> unit_;
  uint64_t cycles_;
  bool has_failed_ = false;
  std::unordered_map<uint64_t, Taken> taken_;  // By kernel and shape.
  Taken* current_ = nullptr;
};

}  // namespace ridge::collector::cuda

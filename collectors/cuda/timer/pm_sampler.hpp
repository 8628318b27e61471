#pragma once

#include <cstdint>
#include <span>
#include <vector>

#include "cuda/counters/metric_host.hpp"
#include "record/timer.hpp"

namespace ridge::collector::cuda {

// One GPU's counters, through CUPTI's PM sampling. As measured with CUDA 13.0 on an H100:
//  - A sample of a busy GPU takes 13 kB of the hardware's buffer and 280 bytes more for each
//    microsecond, and about 100 kB of the image that it is decoded into. Decoding, evaluating and
//    clearing it take about 70, 55 and 35 microseconds.
//  - Decoding takes all that the buffer holds. What the image has no room for is lost, and a buffer
//    that overflows loses everything.
//  - After a stop, it must decode before it starts again.
//  - Any change of pass or interval takes a new object, and 0.2 s.
// Every function may throw Error.
class PmSampler {
 public:
  struct Setting {
    uint32_t pass = 0;
    int64_t interval_ns = 0;
    size_t images = 1;        // With two, one is evaluated while the other is filled.
    size_t memory_bytes = 0;  // For those and the buffer.
  };

  PmSampler(const Driver& driver, const Cupti& cupti, CUdevice device,
            const std::vector<record::TimerPass>& passes);

  // Reserves the counters, in place of any earlier setting.
  void Configure(const Setting& setting);
  void Release();
  // The samples that each image holds.
  [[nodiscard]] size_t Capacity() const { return capacity_; }

  void Start();
  void Stop();
  // Moves the samples so far into an empty image. False if any were lost; it then needs to be
  // configured again.
  bool Decode(size_t image);
  // Empties the image. Times are on the steady clock. Another thread may decode into the other
  // image meanwhile.
  std::vector<record::Burst> Evaluate(size_t image);

 private:
  struct Pass {
    record::TimerPass fitted;
    CounterList::Host host;
    Image config;
  };

  const Pass& Prepare(uint32_t number);
  size_t ImageBytes(size_t samples) const;
  std::span<uint8_t> ImageAt(size_t image);
  void Clear(size_t image);

  const Cupti& cupti_;
  const CUdevice device_;
  const std::vector<record::TimerPass>& wanted_;
  CounterList list_;
  double cycles_per_ns_ = 1;
  std::vector<Pass> passes_;

  Setting setting_;
  CUpti_PmSampling_Object* object_ = nullptr;
  size_t capacity_ = 0;
  size_t image_bytes_ = 0;
  Image images_;
};

}  // namespace ridge::collector::cuda

#pragma once

#include <cstdint>
#include <functional>
#include <map>
#include <mutex>
#include <optional>
#include <vector>

#include "core/sampler.hpp"
#include "core/session.hpp"
#include "cuda/activity/activity_stream.hpp"
#include "cuda/api/api.hpp"
#include "cuda/code/cubin.hpp"

namespace ridge::collector::cuda {

// Times the launches that are not counted, through CUPTI's activity records. A process has at most
// one, and it must never be destroyed. Any thread may use it.
class KernelTrace {
 public:
  // Starts tracing in every context. Throws Error.
  KernelTrace(const Cupti& cupti, CodeIndex& code, Session& session);

  // What ties an activity record to its launch: the driver call, and the node if that ran a graph.
  struct Tag {
    uint32_t correlation = 0;
    std::optional<uint32_t> node;

    auto operator<=>(const Tag&) const = default;
  };

  // Announces a launch. If it is given, it is recorded and `sampler` hears of its time.
  void Expect(Tag tag, std::optional<record::Launch> launch, Sampler& sampler);
  // Announces a launch that is recorded once it has its time and has been amended.
  void ExpectUnfinished(uint32_t correlation, record::Launch launch);
  void Amend(uint32_t correlation, const std::function<void(record::Launch&)>& change);
  // The last launch of this call, or all of its graph's, did not happen.
  void Withdraw(uint32_t correlation);

  void SetEnabled(CUcontext context, bool enabled) const;
  // Records the launches that have ended.
  void Flush() const;
  // Waits a moment for the others, and records all.
  void FlushAll();
  void Stop() const;

 private:
  struct Expected {
    std::optional<record::Launch> launch;
    Sampler* sampler = nullptr;
    bool awaits_amendment = false;
  };

  void Add(const CUpti_ActivityKernel9& activity);
  std::optional<record::Launch> Unannounced(const CUpti_ActivityKernel9& activity);
  [[nodiscard]] size_t ExpectedCount();

  const Cupti& cupti_;
  CodeIndex& code_;
  Session& session_;
  std::mutex mutex_;
  std::multimap<Tag, Expected> expected_;
  const int64_t steady_to_1970_ns_ = record::SteadyTo1970();
  ActivityStream activities_;
};

}  // namespace ridge::collector::cuda

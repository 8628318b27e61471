#pragma once

#include <cstdint>
#include <functional>
#include <map>
#include <mutex>
#include <optional>

#include "core/sampler.hpp"
#include "core/session.hpp"
#include "cuda/activity/call_trace.hpp"
#include "cuda/api/api.hpp"
#include "cuda/code/cubin.hpp"

namespace ridge::collector::cuda {

// A profile's launches that are not counted, from their call until CUPTI's record gives their time
// and stream. Any thread may use it.
class ExpectedLaunches {
 public:
  ExpectedLaunches(CodeIndex& code, Session& session) : code_(code), session_(session) {}

  // What ties an activity record to its launch: the driver call, and the node if that ran a graph.
  struct Tag {
    uint32_t correlation = 0;
    std::optional<uint32_t> node;

    auto operator<=>(const Tag&) const = default;
  };

  // Announces a launch. If it was taken, it is recorded and `sampler` hears of its time.
  void Expect(Tag tag, std::optional<Candidate> taken, Sampler& sampler);
  // Announces a launch that is recorded once it has its time and has been amended.
  void ExpectUnfinished(uint32_t correlation, record::Launch launch);
  void Amend(uint32_t correlation, const std::function<void(record::Launch&)>& change);
  // The last launch of this call, or all of its graph's, did not happen.
  void Withdraw(uint32_t correlation);

  // Returns whether the kernel was announced. `node_site` is where its graph's node was made, or 0.
  bool Complete(const CUpti_ActivityKernel9& activity, uint32_t node_site);
  // Kernels in child graphs and conditional nodes, and those launched by long-deprecated calls.
  void AddUnannounced(const CUpti_ActivityKernel9& activity, const record::Shape& shape,
                      Origin origin);
  [[nodiscard]] bool ExpectsMore();

 private:
  struct Expected {
    std::optional<record::Launch> launch;
    Sampler* sampler = nullptr;
    bool awaits_amendment = false;
  };

  // False, with a note, if the record has no time.
  bool TakeTime(const CUpti_ActivityKernel9& activity, record::Launch& launch);

  CodeIndex& code_;
  Session& session_;
  std::mutex mutex_;
  std::multimap<Tag, Expected> expected_;
};

}  // namespace ridge::collector::cuda

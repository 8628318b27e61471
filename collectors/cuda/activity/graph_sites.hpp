#pragma once

#include <array>
#include <cstdint>
#include <mutex>
#include <unordered_map>

#include "core/tracer.hpp"
#include "cuda/api/api.hpp"

namespace ridge::collector::cuda {

// Where each node of a graph was captured or added. Any thread may use it.
class GraphSites {
 public:
  GraphSites(Tracer& tracer, const Cupti& cupti) : tracer_(tracer), cupti_(cupti) {}

  void Listen(CUpti_SubscriberHandle subscriber) const;
  // Returns whether the callback was one of those.
  bool OnResource(CUpti_CallbackId id, const CUpti_ResourceData& data);

  // For the node of an activity record; `otherwise` if that is not known.
  uint32_t Of(uint64_t node, uint32_t otherwise);

 private:
  Tracer& tracer_;
  const Cupti& cupti_;
  std::mutex mutex_;
  // The newer and the older ones. Records come late, so a graph's end is no time to forget.
  std::array<std::unordered_map<uint64_t, uint32_t>, 2> sites_;
};

}  // namespace ridge::collector::cuda

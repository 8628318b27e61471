#include "cuda/activity/graph_sites.hpp"

#include <utility>

#include "core/sites/call_site.hpp"
#include "cuda/activity/call_trace.hpp"

namespace ridge::collector::cuda {

void GraphSites::Listen(CUpti_SubscriberHandle subscriber) const {
  if (tracer_.Settings().without_contexts) return;
  for (const CUpti_CallbackId id :
       {CUPTI_CBID_RESOURCE_GRAPHNODE_CREATED, CUPTI_CBID_RESOURCE_GRAPHNODE_CLONED}) {
    cupti_.Listen(subscriber, CUPTI_CB_DOMAIN_RESOURCE, id);
  }
}

// An executable's nodes are made anew, and then said to be clones of its graph's.
bool GraphSites::OnResource(CUpti_CallbackId id, const CUpti_ResourceData& data) {
  constexpr size_t kMostNodes = 1 << 18;
  const bool is_clone = id == CUPTI_CBID_RESOURCE_GRAPHNODE_CLONED;
  if (!is_clone && id != CUPTI_CBID_RESOURCE_GRAPHNODE_CREATED) return false;
  const auto& graph = *static_cast<const CUpti_GraphData*>(data.resourceDescriptor);
  uint64_t node = 0, original = 0;
  if (cupti_.cuptiGetGraphNodeId(graph.node, &node) != CUPTI_SUCCESS) return true;
  if (is_clone) cupti_.cuptiGetGraphNodeId(graph.originalNode, &original);
  uint32_t site = is_clone ? Of(original, 0) : CallTrace::SiteOfThisCall();
  if (!is_clone && site == 0) site = CallSite(tracer_);
  const std::lock_guard lock(mutex_);
  if (sites_[0].size() == kMostNodes) sites_[1] = std::exchange(sites_[0], {});
  sites_[0][node] = site;
  return true;
}

uint32_t GraphSites::Of(uint64_t node, uint32_t otherwise) {
  if (node == 0) return otherwise;
  const std::lock_guard lock(mutex_);
  for (const auto& generation : sites_) {
    const auto found = generation.find(node);
    if (found != generation.end() && found->second != 0) return found->second;
  }
  return otherwise;
}

}  // namespace ridge::collector::cuda

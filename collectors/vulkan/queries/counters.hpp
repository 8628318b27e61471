#pragma once

#include <cstdint>
#include <map>
#include <memory>
#include <mutex>
#include <optional>
#include <set>
#include <vector>

#include "counting/policy.hpp"
#include "vulkan/context.hpp"

// VK_KHR_performance_query.
namespace ridge::collector::vulkan {

class CounterQuery;

// Counters of one queue family that the driver reads in a single run.
struct CounterPass {
  std::vector<uint32_t> indices;
  std::vector<std::string> names;
  std::vector<VkPerformanceCounterStorageKHR> storages;
  VkQueryPool pool = VK_NULL_HANDLE;
  std::vector<uint32_t> free_queries;
};

// Gives queries to the dispatches that the counting policy wants. Work is never run again for it,
// and a command buffer may use only one pool, so passes take turns as command buffers are recorded.
// Any thread may call it.
class Counters {
 public:
  // Holds the device's profiling lock, if it can be had, until it is destroyed.
  explicit Counters(const Context& context);
  ~Counters();
  Counters(const Counters&) = delete;
  Counters& operator=(const Counters&) = delete;

  [[nodiscard]] bool HoldsLock() const { return holds_lock_; }

  // What has been chosen for one recording of a command buffer.
  struct Choices {
    std::optional<size_t> pass;
    std::set<uint64_t> counted;  // Families of launches, each of which gets one query.
  };
  // Null if the dispatch is not to be counted. Throws Error.
  std::unique_ptr<CounterQuery> QueryFor(const Command& dispatch, uint32_t family,
                                         Choices& choices);

 private:
  friend class CounterQuery;

  struct QueueFamily {
    std::vector<CounterPass> passes;
    Policy policy;
  };

  QueueFamily& QueueFamilyOf(uint32_t number);
  void MakePool(uint32_t family, CounterPass& pass) const;

  const Context& context_;
  const bool holds_lock_;
  std::mutex mutex_;
  Budget budget_{0, 1, 0};  // Never spent, as counting costs nothing.
  std::map<uint32_t, QueueFamily> queue_families_;
};

// One query of a pass, around one dispatch.
class CounterQuery {
 public:
  CounterQuery(Counters& owner, CounterPass& pass, Policy& policy, const Finding& attempt);
  ~CounterQuery();
  CounterQuery(const CounterQuery&) = delete;
  CounterQuery& operator=(const CounterQuery&) = delete;

  void Begin(VkCommandBuffer commands) const;
  void End(VkCommandBuffer commands) const;

  // Both only while no command buffer with the query is pending. Read gives none if that fails.
  void Reset() const;
  [[nodiscard]] Figures Read() const;

 private:
  Counters& owner_;
  const DeviceApi& api_;
  CounterPass& pass_;
  Policy& policy_;
  const Finding attempt_;
  const uint32_t query_;
  mutable bool was_read_ = false;
};

}  // namespace ridge::collector::vulkan

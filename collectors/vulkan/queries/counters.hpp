#pragma once

#include <cstdint>
#include <list>
#include <map>
#include <memory>
#include <mutex>
#include <set>
#include <tuple>
#include <vector>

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

// Chooses which dispatches are counted, and in which pass. Work is never run again for it, and a
// command buffer may use only one pool, so passes take turns as command buffers are recorded. Any
// thread may call it.
class Counters {
 public:
  // Holds the device's profiling lock, if it can be had, until it is destroyed.
  explicit Counters(const Context& context);
  ~Counters();
  Counters(const Counters&) = delete;
  Counters& operator=(const Counters&) = delete;

  [[nodiscard]] bool HoldsLock() const { return holds_lock_; }

  using WorkKey = std::tuple<uint64_t, Dimensions>;  // A shader's hash, and its workgroups.
  // What has been chosen for one recording of a command buffer.
  struct Choices {
    CounterPass* pass = nullptr;
    std::set<WorkKey> counted;
  };
  // Null if the dispatch is not to be counted. Throws Error.
  std::unique_ptr<CounterQuery> QueryFor(const Command& dispatch, uint32_t family,
                                         Choices& choices);

 private:
  friend class CounterQuery;

  struct Tally {
    uint32_t recorded = 0;
    uint32_t read = 0;
  };

  std::list<CounterPass>& PassesOf(uint32_t family);
  void MakePool(uint32_t family, CounterPass& pass) const;

  const Context& context_;
  const bool holds_lock_;
  std::mutex mutex_;
  std::map<uint32_t, std::list<CounterPass>> passes_;
  std::map<std::pair<const CounterPass*, WorkKey>, Tally> tallies_;
};

// One query of a pass, around one dispatch.
class CounterQuery {
 public:
  CounterQuery(Counters& owner, CounterPass& pass, Counters::Tally& tally);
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
  Counters::Tally& tally_;
  const uint32_t query_;
};

}  // namespace ridge::collector::vulkan

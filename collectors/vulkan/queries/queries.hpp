#pragma once

#include <cstdint>
#include <list>
#include <map>
#include <memory>
#include <mutex>
#include <utility>
#include <vector>

#include "vulkan/context.hpp"

namespace ridge::collector::vulkan {

struct Execution;
class QueryBlock;

// Hands out blocks, which come back when their last owner lets go. Any thread may call it.
class QueryStore {
 public:
  explicit QueryStore(const Context& context) : context_(context) {}
  ~QueryStore();
  QueryStore(const QueryStore&) = delete;
  QueryStore& operator=(const QueryStore&) = delete;

  // Throws Error.
  std::shared_ptr<QueryBlock> Take();

 private:
  friend class QueryBlock;

  // Vulkan's objects are dear, so many blocks share them.
  struct Slab {
    VkQueryPool timestamps = VK_NULL_HANDLE;
    VkQueryPool invocations = VK_NULL_HANDLE;
    VkBuffer buffer = VK_NULL_HANDLE;
    VkDeviceMemory memory = VK_NULL_HANDLE;
    void* mapped = nullptr;
  };
  struct Place {
    const Slab* slab;
    uint32_t index;
  };

  void AddSlab();
  void AddBuffer(Slab& slab) const;

  const Context& context_;
  std::mutex mutex_;
  std::list<Slab> slabs_;
  std::vector<Place> free_;
};

// Queries for a few commands, and host memory with room for as many results. A block that is
// recorded into a command buffer uses the first; a copy of it, the second.
class QueryBlock {
 public:
  static constexpr uint32_t kCommands = 32;

  QueryBlock(QueryStore& store, QueryStore::Place place) : store_(store), place_(place) {}
  ~QueryBlock();
  QueryBlock(const QueryBlock&) = delete;
  QueryBlock& operator=(const QueryBlock&) = delete;

  [[nodiscard]] bool IsFull() const { return timed_ == kCommands || counted_ == kCommands; }

  // Each Begin returns the slot of the result. The first of its kind also resets the queries,
  // unless the host is to do so.
  uint32_t BeginTiming(VkCommandBuffer commands, bool is_reset_on_host);
  void EndTiming(VkCommandBuffer commands) const;
  uint32_t BeginCounting(VkCommandBuffer commands);
  void EndCounting(VkCommandBuffer commands) const;

  // Makes `copy` hold this block's results once `commands` have run.
  void CopyTo(QueryBlock& copy, VkCommandBuffer commands) const;
  void Reset(VkCommandBuffer commands) const;
  [[nodiscard]] bool IsCopy() const { return is_copy_; }

  // For queues that can neither reset nor copy queries, while the block is not in use.
  void ResetOnHost() const;
  [[nodiscard]] bool CopyOnHostTo(QueryBlock& copy) const;

  // Of a copy.
  [[nodiscard]] std::pair<uint64_t, uint64_t> Ticks(uint32_t slot) const;
  [[nodiscard]] uint64_t Invocations(uint32_t slot) const;

  // On each queue, the last execution that writes to it. Submissions keeps this.
  std::map<VkQueue, std::weak_ptr<Execution>> users;

 private:
  [[nodiscard]] const DeviceApi& Api() const { return store_.context_.api; }
  [[nodiscard]] uint32_t FirstTimestamp() const { return place_.index * 2 * kCommands; }
  [[nodiscard]] uint32_t FirstCount() const { return place_.index * kCommands; }
  [[nodiscard]] VkDeviceSize Offset() const;
  [[nodiscard]] uint64_t* Results() const;

  QueryStore& store_;
  const QueryStore::Place place_;
  uint32_t timed_ = 0;
  uint32_t counted_ = 0;
  bool is_copy_ = false;
};

}  // namespace ridge::collector::vulkan

#include "vulkan/queries/queries.hpp"

namespace ridge::collector::vulkan {
namespace {

constexpr uint32_t kBlocksPerSlab = 64;
constexpr uint32_t kTimestamps = 2 * QueryBlock::kCommands;
constexpr uint32_t kResults = kTimestamps + QueryBlock::kCommands;  // The timestamps come first.
constexpr VkDeviceSize kResultSize = sizeof(uint64_t);

// A timestamp at this stage is written once all earlier commands have ended, and holds up no later
// one. At the top of the pipe, a dispatch's time would include its wait at a barrier.
constexpr VkPipelineStageFlagBits kStage = VK_PIPELINE_STAGE_BOTTOM_OF_PIPE_BIT;

// Every buffer can have memory with the second set of properties, but reading it may be slow.
uint32_t ReadableMemoryType(const VkPhysicalDeviceMemoryProperties& memory, uint32_t allowed) {
  constexpr VkFlags kCoherent =
      VK_MEMORY_PROPERTY_HOST_VISIBLE_BIT | VK_MEMORY_PROPERTY_HOST_COHERENT_BIT;
  for (const VkFlags wanted : {kCoherent | VK_MEMORY_PROPERTY_HOST_CACHED_BIT, kCoherent}) {
    for (uint32_t type = 0; type < memory.memoryTypeCount; ++type) {
      if ((allowed >> type & 1) && (memory.memoryTypes[type].propertyFlags & wanted) == wanted) {
        return type;
      }
    }
  }
  throw Error("the device has no memory that the host can read");
}

}  // namespace

QueryStore::~QueryStore() {
  const DeviceApi& api = context_.api;
  for (const Slab& slab : slabs_) {
    api.DestroyQueryPool(api.handle, slab.timestamps, nullptr);
    api.DestroyQueryPool(api.handle, slab.invocations, nullptr);
    api.DestroyBuffer(api.handle, slab.buffer, nullptr);
    api.FreeMemory(api.handle, slab.memory, nullptr);
  }
}

std::shared_ptr<QueryBlock> QueryStore::Take() {
  const std::lock_guard lock(mutex_);
  if (free_.empty()) AddSlab();
  auto block = std::make_shared<QueryBlock>(*this, free_.back());
  free_.pop_back();
  return block;
}

void QueryStore::AddSlab() {
  const DeviceApi& api = context_.api;
  Slab& slab = slabs_.emplace_back();
  VkQueryPoolCreateInfo pool{.sType = VK_STRUCTURE_TYPE_QUERY_POOL_CREATE_INFO,
                             .queryType = VK_QUERY_TYPE_TIMESTAMP,
                             .queryCount = kBlocksPerSlab * kTimestamps};
  Check(api.CreateQueryPool(api.handle, &pool, nullptr, &slab.timestamps), "make a query pool");
  if (context_.can.invocations) {
    pool.queryType = VK_QUERY_TYPE_PIPELINE_STATISTICS;
    pool.queryCount = kBlocksPerSlab * QueryBlock::kCommands;
    pool.pipelineStatistics = VK_QUERY_PIPELINE_STATISTIC_COMPUTE_SHADER_INVOCATIONS_BIT;
    Check(api.CreateQueryPool(api.handle, &pool, nullptr, &slab.invocations), "make a query pool");
  }
  AddBuffer(slab);
  free_.reserve(slabs_.size() * kBlocksPerSlab);  // So that giving one back cannot fail.
  for (uint32_t index = 0; index < kBlocksPerSlab; ++index) free_.push_back({&slab, index});
}

// Queue families use it with no transfer of ownership, which is allowed as none of them reads what
// another wrote.
void QueryStore::AddBuffer(Slab& slab) const {
  const DeviceApi& api = context_.api;
  const VkBufferCreateInfo buffer{
      .sType = VK_STRUCTURE_TYPE_BUFFER_CREATE_INFO,
      .size = kResultSize * kResults * kBlocksPerSlab,
      .usage = VK_BUFFER_USAGE_TRANSFER_SRC_BIT | VK_BUFFER_USAGE_TRANSFER_DST_BIT};
  Check(api.CreateBuffer(api.handle, &buffer, nullptr, &slab.buffer), "make a buffer");
  VkMemoryRequirements needs;
  api.GetBufferMemoryRequirements(api.handle, slab.buffer, &needs);
  const VkMemoryAllocateInfo allocation{
      .sType = VK_STRUCTURE_TYPE_MEMORY_ALLOCATE_INFO,
      .allocationSize = needs.size,
      .memoryTypeIndex = ReadableMemoryType(context_.gpu.memory, needs.memoryTypeBits)};
  Check(api.AllocateMemory(api.handle, &allocation, nullptr, &slab.memory), "allocate memory");
  Check(api.BindBufferMemory(api.handle, slab.buffer, slab.memory, 0), "bind memory");
  Check(api.MapMemory(api.handle, slab.memory, 0, VK_WHOLE_SIZE, 0, &slab.mapped), "map memory");
}

QueryBlock::~QueryBlock() {
  const std::lock_guard lock(store_.mutex_);
  store_.free_.push_back(place_);
}

uint32_t QueryBlock::BeginTiming(VkCommandBuffer commands, bool is_reset_on_host) {
  const auto pool = place_.slab->timestamps;
  if (timed_ == 0 && !is_reset_on_host) {
    Api().CmdResetQueryPool(commands, pool, FirstTimestamp(), kTimestamps);
  }
  Api().CmdWriteTimestamp(commands, kStage, pool, FirstTimestamp() + 2 * timed_);
  return timed_++;
}

void QueryBlock::EndTiming(VkCommandBuffer commands) const {
  Api().CmdWriteTimestamp(commands, kStage, place_.slab->timestamps,
                          FirstTimestamp() + 2 * timed_ - 1);
}

uint32_t QueryBlock::BeginCounting(VkCommandBuffer commands) {
  const auto pool = place_.slab->invocations;
  if (counted_ == 0) Api().CmdResetQueryPool(commands, pool, FirstCount(), kCommands);
  Api().CmdBeginQuery(commands, pool, FirstCount() + counted_, 0);
  return counted_++;
}

void QueryBlock::EndCounting(VkCommandBuffer commands) const {
  Api().CmdEndQuery(commands, place_.slab->invocations, FirstCount() + counted_ - 1);
}

void QueryBlock::CopyTo(QueryBlock& copy, VkCommandBuffer commands) const {
  constexpr VkQueryResultFlags kFlags = VK_QUERY_RESULT_64_BIT | VK_QUERY_RESULT_WAIT_BIT;
  const QueryStore::Slab& slab = *place_.slab;
  const auto target = copy.place_.slab->buffer;
  copy.is_copy_ = true;
  if (is_copy_) {
    const VkBufferCopy region{Offset(), copy.Offset(), kResultSize * kResults};
    Api().CmdCopyBuffer(commands, slab.buffer, target, 1, &region);
  }
  if (timed_ > 0) {
    Api().CmdCopyQueryPoolResults(commands, slab.timestamps, FirstTimestamp(), 2 * timed_, target,
                                  copy.Offset(), kResultSize, kFlags);
  }
  if (counted_ > 0) {
    Api().CmdCopyQueryPoolResults(commands, slab.invocations, FirstCount(), counted_, target,
                                  copy.Offset() + kResultSize * kTimestamps, kResultSize, kFlags);
  }
}

void QueryBlock::Reset(VkCommandBuffer commands) const {
  const QueryStore::Slab& slab = *place_.slab;
  if (timed_ > 0) Api().CmdResetQueryPool(commands, slab.timestamps, FirstTimestamp(), kTimestamps);
  if (counted_ > 0) Api().CmdResetQueryPool(commands, slab.invocations, FirstCount(), kCommands);
}

void QueryBlock::ResetOnHost() const {
  Api().ResetQueryPoolEXT(Api().handle, place_.slab->timestamps, FirstTimestamp(), kTimestamps);
}

bool QueryBlock::CopyOnHostTo(QueryBlock& copy) const {
  return Api().GetQueryPoolResults(Api().handle, place_.slab->timestamps, FirstTimestamp(),
                                   2 * timed_, kResultSize * kTimestamps, copy.Results(),
                                   kResultSize, VK_QUERY_RESULT_64_BIT) == VK_SUCCESS;
}

std::pair<uint64_t, uint64_t> QueryBlock::Ticks(uint32_t slot) const {
  return {Results()[2 * slot], Results()[2 * slot + 1]};
}

uint64_t QueryBlock::Invocations(uint32_t slot) const { return Results()[kTimestamps + slot]; }

VkDeviceSize QueryBlock::Offset() const { return kResultSize * kResults * place_.index; }

uint64_t* QueryBlock::Results() const {
  return static_cast<uint64_t*>(place_.slab->mapped) + place_.index * kResults;
}

}  // namespace ridge::collector::vulkan

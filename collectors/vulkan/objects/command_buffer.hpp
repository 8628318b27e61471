#pragma once

#include <cstdint>
#include <memory>
#include <optional>
#include <unordered_map>
#include <vector>

#include "vulkan/context.hpp"
#include "vulkan/queries/counters.hpp"
#include "vulkan/queries/queries.hpp"

namespace ridge::collector::vulkan {

// A command, and where its measurements will be.
struct Step {
  Command command;
  size_t block = 0;
  std::optional<uint32_t> time_slot;
  std::optional<uint32_t> count_slot;
  std::optional<size_t> counter_query;
};

// What a command buffer does each time it runs, with its secondary ones spelled out. It outlives a
// reset for as long as an execution of it is unread.
struct Recording {
  uint32_t family = 0;
  std::vector<Step> steps;
  std::vector<std::shared_ptr<QueryBlock>> blocks;
  std::vector<std::unique_ptr<CounterQuery>> counter_queries;
  bool has_secondaries = false;
};

// Adds queries to one of the program's command buffers while it is recorded. Like that, it is for
// one thread at a time.
class CommandBuffer {
 public:
  struct Origin {
    uint32_t family = 0;
    bool is_protected = false;
    bool is_secondary = false;
  };
  CommandBuffer(const Context& context, QueryStore& queries, Counters& counters,
                VkCommandBuffer handle, Origin origin);

  void Begin(const VkCommandBufferBeginInfo& info);
  void Reset() { state_ = State(); }
  // Null if it has nothing to follow.
  [[nodiscard]] std::shared_ptr<const Recording> Recorded() const { return state_.recording; }

  void Bind(std::shared_ptr<const Shader> shader) { state_.shader = std::move(shader); }
  // Only one pipeline statistics query may be active, and the program's comes first.
  void SetProgramCounts(bool counts) { state_.program_counts = counts; }
  void AddLabel(Command label) { Own().steps.push_back({std::move(label)}); }

  // To call just before the command is passed on. EndStep must follow it, unless the first returns
  // false. They throw Error only before they have begun a query.
  [[nodiscard]] bool BeginDispatch(std::optional<Dimensions> groups);
  void BeginTransfer(Command transfer) { BeginStep(std::move(transfer), false); }
  void EndStep();

  // Whether running `secondary` would overwrite results of its own from earlier in this buffer.
  [[nodiscard]] bool Repeats(const Recording& secondary) const;
  // To call just before it is passed on. It records copies of any such results.
  void Include(const Recording& secondary);

 private:
  struct State {
    std::shared_ptr<Recording> recording;
    bool is_simultaneous = false;
    bool program_counts = false;
    std::shared_ptr<const Shader> shader;
    std::optional<size_t> open_block;
    Counters::Choices choices;
    std::unordered_map<const QueryBlock*, size_t> included_blocks;
  };

  Recording& Own();
  [[nodiscard]] const char* WhyUntimed() const;
  void BeginStep(Command command, bool counts_invocations);

  const Context& context_;
  QueryStore& queries_;
  Counters& counters_;
  VkCommandBuffer handle_;
  const Origin origin_;
  const VkQueueFamilyProperties& family_;
  State state_;
};

}  // namespace ridge::collector::vulkan

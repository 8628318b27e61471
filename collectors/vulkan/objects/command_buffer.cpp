#include "vulkan/objects/command_buffer.hpp"

#include <algorithm>

namespace ridge::collector::vulkan {

CommandBuffer::CommandBuffer(const Context& context, QueryStore& queries, Counters& counters,
                             VkCommandBuffer handle, Origin origin)
    : context_(context),
      queries_(queries),
      counters_(counters),
      handle_(handle),
      origin_(origin),
      family_(context.gpu.families.at(origin.family)) {}

void CommandBuffer::Begin(const VkCommandBufferBeginInfo& info) {
  Reset();
  state_.is_simultaneous = (info.flags & VK_COMMAND_BUFFER_USAGE_SIMULTANEOUS_USE_BIT) != 0;
  state_.program_counts = origin_.is_secondary && info.pInheritanceInfo->pipelineStatistics;
}

Recording& CommandBuffer::Own() {
  if (!state_.recording) state_.recording = std::make_shared<Recording>(Recording{origin_.family});
  return *state_.recording;
}

bool CommandBuffer::BeginDispatch(std::optional<Dimensions> groups) {
  if (!state_.shader || !context_.sink.Follows(*state_.shader)) return false;
  // The count is also the only way to a size that the command does not state.
  bool counts = context_.can.invocations && !origin_.is_protected &&
                (context_.wanted.counts || !groups || state_.shader->workgroup[0] == 0);
  if (counts && state_.program_counts) {
    context_.sink.AddNote("own_queries",
                          "Dispatches inside the program's own pipeline statistics queries have "
                          "no invocation counts.");
    counts = false;
  }
  BeginStep({.shader = state_.shader, .groups = groups}, counts);
  return true;
}

const char* CommandBuffer::WhyUntimed() const {
  if (origin_.is_protected) return "in protected command buffers, which allow no queries";
  if (family_.timestampValidBits == 0) return "on queues without timestamps";
  if (RunsShaders(family_)) return nullptr;
  if (!context_.can.host_reset) return "on transfer queues, for lack of VK_EXT_host_query_reset";
  return state_.is_simultaneous ? "in simultaneous-use command buffers on transfer queues"
                                : nullptr;
}

// The timestamps are innermost, so that they leave out what the other queries cost.
void CommandBuffer::BeginStep(Command command, bool counts_invocations) {
  Recording& recording = Own();
  command.site = context_.sink.Site();
  const char* why_untimed = WhyUntimed();
  if (why_untimed) {
    context_.sink.AddNote("untimed_work", Format("Work has no times {}.", why_untimed));
  }
  const bool needs_block = !why_untimed || counts_invocations;
  if (needs_block && (!state_.open_block || recording.blocks[*state_.open_block]->IsFull())) {
    recording.blocks.push_back(queries_.Take());
    state_.open_block = recording.blocks.size() - 1;
  }
  // The host reads and resets counters, so it must know that they are at rest between executions.
  const bool may_read_counters =
      command.shader && !why_untimed && !origin_.is_secondary && !state_.is_simultaneous;
  std::optional<size_t> counter_query;
  if (auto query = may_read_counters ? counters_.QueryFor(command, origin_.family, state_.choices)
                                     : nullptr) {
    counter_query = recording.counter_queries.size();
    recording.counter_queries.push_back(std::move(query));
  }
  Step& step = recording.steps.emplace_back(Step{.command = std::move(command),
                                                 .block = state_.open_block.value_or(0),
                                                 .counter_query = counter_query});
  if (!needs_block) return;
  QueryBlock& block = *recording.blocks[step.block];
  if (counts_invocations) step.count_slot = block.BeginCounting(handle_);
  if (counter_query) recording.counter_queries.back()->Begin(handle_);
  if (!why_untimed) step.time_slot = block.BeginTiming(handle_, !RunsShaders(family_));
}

void CommandBuffer::EndStep() {
  const Recording& recording = *state_.recording;
  const Step& step = recording.steps.back();
  if (step.time_slot) recording.blocks[step.block]->EndTiming(handle_);
  if (step.counter_query) recording.counter_queries.back()->End(handle_);
  if (step.count_slot) recording.blocks[step.block]->EndCounting(handle_);
}

bool CommandBuffer::Repeats(const Recording& secondary) const {
  return std::ranges::any_of(secondary.blocks, [&](const std::shared_ptr<QueryBlock>& block) {
    return state_.included_blocks.contains(block.get());
  });
}

void CommandBuffer::Include(const Recording& secondary) {
  Recording& recording = Own();
  recording.has_secondaries = true;
  const size_t first_block = recording.blocks.size();
  for (const std::shared_ptr<QueryBlock>& block : secondary.blocks) {
    const auto [place, is_new] = state_.included_blocks.try_emplace(block.get());
    if (!is_new) {
      const std::shared_ptr<QueryBlock> copy = queries_.Take();
      block->CopyTo(*copy, handle_);
      recording.blocks[place->second] = copy;
    }
    place->second = recording.blocks.size();
    recording.blocks.push_back(block);
  }
  for (const Step& step : secondary.steps) recording.steps.emplace_back(step).block += first_block;
}

}  // namespace ridge::collector::vulkan

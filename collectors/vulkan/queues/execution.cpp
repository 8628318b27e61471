#include "vulkan/queues/execution.hpp"

#include <algorithm>
#include <utility>

namespace ridge::collector::vulkan {

Execution::Execution(std::shared_ptr<const Recording> recorded, QueryStore& queries,
                     bool on_transfer_queue)
    : recording(std::move(recorded)),
      is_timed_on_host(on_transfer_queue),
      copies(recording->blocks.size()) {
  std::ranges::generate(copies, [&] { return queries.Take(); });
}

void Execution::ResetOnHost() const {
  for (const auto& query : recording->counter_queries) query->Reset();
  if (!is_timed_on_host) return;
  for (const auto& block : recording->blocks) block->ResetOnHost();
}

void Execution::ReadOnHost() {
  if (std::exchange(is_read_on_host, true)) return;
  for (auto& [step, work] : taken) {
    if (step->counter_query)
      work.counters = recording->counter_queries[*step->counter_query]->Read();
  }
  for (size_t i = 0; is_timed_on_host && i < copies.size(); ++i) {
    if (!recording->blocks[i]->CopyOnHostTo(*copies[i])) is_spoiled = true;
  }
}

std::optional<std::pair<uint64_t, uint64_t>> Execution::Ticks() const {
  std::optional<std::pair<uint64_t, uint64_t>> whole;
  for (const auto& [step, work] : taken) {
    if (is_spoiled || !step->time_slot) continue;
    const auto [begin, end] = copies[step->block]->Ticks(*step->time_slot);
    whole = {whole ? whole->first : begin, end};
  }
  return whole;
}

void Execution::Resolve(const GpuClock& clock) {
  if (is_spoiled) return;
  for (auto& [step, work] : taken) {
    if (step->count_slot) work.invocations = copies[step->block]->Invocations(*step->count_slot);
    if (!step->time_slot) continue;
    const auto [begin, end] = copies[step->block]->Ticks(*step->time_slot);
    const Interval time{clock.HostNanoseconds(begin), clock.HostNanoseconds(end)};
    if (time.end_ns < time.begin_ns) continue;
    work.time = time;
    for (const std::shared_ptr<Label>& label : *work.labels) {
      label->covered = {label->covered.value_or(time).begin_ns, time.end_ns};
      label->track = work.queue.track;
    }
  }
}

}  // namespace ridge::collector::vulkan

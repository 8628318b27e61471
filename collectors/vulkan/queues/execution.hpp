#pragma once

#include <memory>
#include <optional>
#include <vector>

#include "vulkan/objects/command_buffer.hpp"
#include "vulkan/queues/gpu_clock.hpp"

namespace ridge::collector::vulkan {

// One run of a primary command buffer, and the results that are its alone.
struct Execution {
  // Takes a copy for each of the recording's blocks. Throws Error.
  Execution(std::shared_ptr<const Recording> recorded, QueryStore& queries, bool on_transfer_queue);

  // For results that the GPU cannot copy. The first is for just before the submit; the second for
  // any time after the run and before the next, and does nothing when it is called again.
  void ResetOnHost() const;
  void ReadOnHost();

  // The first and the last timestamp of the taken work.
  [[nodiscard]] std::optional<std::pair<uint64_t, uint64_t>> Ticks() const;
  // Fills in the taken work, once all results are here.
  void Resolve(const GpuClock& clock);

  const std::shared_ptr<const Recording> recording;
  const bool is_timed_on_host;
  std::vector<std::shared_ptr<QueryBlock>> copies;
  std::vector<std::pair<const Step*, Work>> taken;
  bool is_read_on_host = false;
  bool is_covered = false;  // By a command buffer that fills its copies.
  bool is_spoiled = false;  // Another execution may have written to the same queries.
};

}  // namespace ridge::collector::vulkan

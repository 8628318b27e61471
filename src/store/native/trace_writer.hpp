#pragma once

#include <cstdint>
#include <deque>
#include <filesystem>
#include <optional>
#include <span>
#include <vector>

#include "record/chunk_file.hpp"
#include "store/timeline/timeline.hpp"

namespace ridge::native {

// Writes one run's trace so that it can be read at any moment. Every function may throw Error.
class TraceWriter {
 public:
  // If `ring_ns` is not 0, only that much of the latest time is kept.
  TraceWriter(std::filesystem::path run_folder, const timeline::Tables& tables,
              int64_t ring_ns = 0);

  // Its numbers are those of the tables, and its time counts from 1970.
  void Add(const timeline::Event& event);
  [[nodiscard]] size_t UnwrittenEvents() const { return events_.size(); }

  // For what the tables do not hold. It goes with the next flush.
  record::TraceDefinitions& Extra() { return extra_; }

  void Flush();
  // Flushes, and marks the trace as whole.
  void Finish();

 private:
  struct EventFileSpan {
    int number = 0;
    int64_t opened_ns = 0;  // The end of its first chunk.
    int64_t end_ns = 0;
  };

  void WriteDefinitions();
  void WriteEvents(std::span<const timeline::Event> events);
  void DropOldFiles();

  std::filesystem::path folder_;
  const timeline::Tables& tables_;
  int64_t ring_ns_;

  record::ChunkWriter definitions_;
  record::TraceDefinitions extra_;
  // How much of each table is in the file.
  size_t names_ = 1, stacks_ = 1, shapes_ = 1, processes_ = 0, tracks_ = 0, devices_ = 0,
         notes_ = 0;
  uint64_t written_dropped_ = 0;

  std::vector<timeline::Event> events_;
  std::optional<record::ChunkWriter> event_file_;
  std::deque<EventFileSpan> event_files_;
  int64_t latest_ns_ = 0;
};

// Stores a whole timeline in a new folder. Throws Error.
void WriteTrace(const timeline::Timeline& source, const std::filesystem::path& folder);

}  // namespace ridge::native

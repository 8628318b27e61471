#pragma once

#include <cstdint>
#include <filesystem>
#include <map>
#include <optional>
#include <string>
#include <string_view>
#include <unordered_map>

#include "collect/host/call_stacks.hpp"
#include "collect/job/trace_recorder.hpp"
#include "record/spool.hpp"
#include "store/timeline/translation.hpp"

namespace ridge::collect {

// The launcher's end of one library's spool in one process.
class Guest {
 public:
  // `number` tells it from the run's other guests. Throws Error.
  Guest(const std::filesystem::path& spool, uint64_t number, TraceRecorder& recorder,
        CallStacks& stacks);

  // Passes on what the guest has written, and returns how many bytes that was.
  size_t Drain();
  // Repeats the memory levels that have not changed for a while, so that every window shows them.
  void RepeatLevels(int64_t now_ns);
  [[nodiscard]] bool HasEnded() const;
  // Ends the ranges that are still open.
  void Finish(int64_t now_ns);

  [[nodiscard]] int32_t Pid() const { return pid_; }
  [[nodiscard]] bool HasWriter() const { return spool_.HasWriter(); }

 private:
  struct Memory {
    std::unordered_map<uint64_t, double> blocks;
    double bytes = 0;
    int64_t shown_ns = 0;
  };

  void Take(record::Message type, std::string_view bytes);
  void TakeDefinitions(std::string_view bytes);
  void TakeFrame(record::SourceFrame frame);
  void TakeMappings(std::string_view text);
  void TakeWait(timeline::Event wait, std::string_view callers);
  void TakeEvent(record::Message type, timeline::Event event);
  void TakeMemoryChange(record::Message type, timeline::Event event);
  void CloseRange(timeline::Event range, int64_t end_ns);
  void ShowLevel(uint32_t track, Memory& memory, int64_t time_ns);
  [[nodiscard]] std::string ThreadName(uint64_t thread_id) const;

  record::SpoolReader spool_;
  const uint64_t number_;
  TraceRecorder& recorder_;
  CallStacks& stacks_;
  timeline::Translation translation_;
  int32_t pid_ = 0;
  std::optional<record::Process> logged_;  // With the number that the guest gave itself.
  uint64_t counted_dropped_ = 0;
  std::map<uint64_t, timeline::Event> open_ranges_;
  std::map<uint32_t, Memory> memories_;  // By track.
  std::unordered_map<uint64_t, uint32_t> waiting_threads_;
  std::string mapping_line_;
};

}  // namespace ridge::collect

#pragma once

#include <cstdint>
#include <memory>
#include <optional>
#include <string_view>
#include <unordered_map>
#include <utility>
#include <vector>

#include "base/privacy.hpp"
#include "store/timeline/source_files.hpp"
#include "store/timeline/timeline.hpp"
#include "store/workload/workload.hpp"

namespace ridge {

// Makes a timeline of another tool's trace, which is parsed once and never held in memory. Such
// files have their events in any order, and may describe a track after them.
class TraceBuilder {
 public:
  explicit TraceBuilder(Privacy privacy = Privacy::kShared);
  ~TraceBuilder();

  timeline::Tables& GetTables();
  timeline::Facts& GetFacts();
  void AddNotes(const std::vector<Note>& notes);

  // Unless the trace is wanted with what is private, notes and the names of processes and tracks
  // lose the hosts of the file that is being read, and those names whatever else is not harmless.
  void SetHosts(std::vector<std::string> hosts) { hosts_ = std::move(hosts); }
  [[nodiscard]] bool KeepsArgument(std::string_view name, std::string_view value) const;

  // Past limits::kTraceTextBytes, new names and details are left out with a note.
  uint32_t Name(std::string_view text);
  uint32_t KernelName(std::string_view symbol);
  uint32_t Detail(std::string_view text);

  // For the `site` of a range that is a Python frame, a module or an operator: `frame` with that
  // file. NestedSites says what Finish makes of such ranges.
  uint32_t Frame(timeline::StackFrame frame, std::string_view file);

  // A number for Event::track, and for Event::thread less 1. It must be defined before Finish,
  // which drops it if it is the track of no event.
  uint32_t ReserveTrack();
  void DefineTrack(uint32_t reserved, timeline::Process process, timeline::Track track);

  // Whether its times are neither negative nor beyond any clock's.
  static bool HasSoundTimes(const timeline::Event& event);
  // Returns false, and leaves the event out, unless it has sound times.
  bool Add(const timeline::Event& event);
  [[nodiscard]] bool IsEmpty() const { return event_count_ == 0; }
  [[nodiscard]] bool HasKernels() const { return kernel_count_ > 0; }
  [[nodiscard]] bool HasOnlyKernels() const { return kernel_count_ == event_count_; }

  // For a rank whose times count from this moment of the clock that all ranks share.
  void SetBaseTime(int64_t base_ns) { base_ns_ = base_ns; }
  // Returns whether there were events since the last call. Until Finish, Facts::span is of those.
  bool EndRank();
  // Moves the ranks that have ended by their base times, and returns the time that each covers.
  std::vector<timeline::Window> AlignRanks();

  std::shared_ptr<const timeline::Timeline> Finish() &&;

 private:
  class Stored;

  uint32_t TextWithin(size_t& used_bytes, std::string_view text);

  Privacy privacy_;
  std::vector<std::string> hosts_;
  std::unique_ptr<Stored> stored_;
  std::vector<bool> is_used_;  // Of each reserved track.
  std::unordered_map<uint32_t, uint32_t> kernel_names_;
  timeline::SourceFiles files_{privacy_};
  std::vector<timeline::StackFrame> frames_;
  std::unordered_map<timeline::StackFrame, uint32_t, timeline::StackFrame::Hash> frame_numbers_;
  size_t name_bytes_ = 0;
  size_t detail_bytes_ = 0;
  uint64_t lost_texts_ = 0;
  int64_t base_ns_ = 0;
  std::vector<std::pair<timeline::Window, int64_t>> ranks_;  // Each one's span and base time.
  uint64_t ended_count_ = 0;
  uint64_t event_count_ = 0;
  uint64_t kernel_count_ = 0;
};

// Whether a function of a GPU's API does nothing but wait for the GPU.
bool IsWaitingCall(std::string_view function);

}  // namespace ridge

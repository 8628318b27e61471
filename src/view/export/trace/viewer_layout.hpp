#pragma once

#include <cstdint>
#include <deque>
#include <functional>
#include <map>
#include <set>
#include <string>
#include <tuple>
#include <vector>

#include "store/timeline/timeline.hpp"
#include "store/workload/workload.hpp"
#include "view/export/trace/event_merger.hpp"
#include "view/export/trace/flow_set.hpp"
#include "view/export/trace/lanes.hpp"
#include "view/export/trace/trace_writer.hpp"

namespace ridge {

// Appends further arguments for a kernel.
using DescribeKernel = std::function<void(const timeline::Event&, Arguments&)>;

// Gives a timeline's events their tracks, flows and arguments in a viewer, and has them written.
// Times then count from the timeline's first event, as JSON's doubles could not hold a clock's.
class ViewerLayout {
 public:
  ViewerLayout(const timeline::Timeline& source, DescribeKernel describe_kernel,
               TraceWriter& writer);

  // The events of each track must come in order.
  void Add(const MergedEvent& merged);
  // Shows the GPUs' models and these texts on a track of their own, beside the first event.
  void AddNotes(const std::vector<Note>& notes);

  [[nodiscard]] size_t NameCount() const { return name_count_; }

 private:
  // Hands out numbers that are unique in the file, and the ones asked for where it can.
  class Ids {
   public:
    uint32_t Take(uint64_t wanted);

   private:
    std::set<uint32_t> taken_;
    uint32_t next_spare_ = 1 << 22;  // Above those that Linux uses.
  };

  struct Stream {
    Lanes lanes;
    std::vector<const ViewerTrack*> tracks;  // Of each lane.
  };

  const ViewerTrack& TrackFor(const timeline::Event& event);
  const ViewerTrack& AddTrack(ViewerTrack track, uint32_t process, uint64_t thread_id);
  void AddRemark(const NumberedText& category, std::string_view text, const Arguments& arguments);
  void Describe(const timeline::Event& event, ViewerEvent& shown);
  void DescribeMerged(const MergedEvent& merged, ViewerEvent& shown);
  const std::string& CommonArgumentsOf(const timeline::Event& event);

  const timeline::Tables& tables_;
  DescribeKernel describe_kernel_;  // May be empty.
  TraceWriter& writer_;
  int64_t origin_ns_;
  std::vector<std::string> process_labels_;
  std::vector<uint32_t> positions_;
  bool has_threads_;

  std::vector<uint32_t> pids_;  // In the file, of each process; 0 until it has an event.
  Ids free_pids_;
  Ids free_tids_;
  std::deque<ViewerTrack> tracks_;
  std::vector<Stream> streams_;
  FlowSet begun_flows_;
  std::map<std::tuple<timeline::EventKind, uint32_t, uint32_t, uint32_t, uint8_t>, std::string>
      common_;
  size_t common_bytes_ = 0;
  std::vector<bool> is_name_used_;
  size_t name_count_ = 0;
  uint32_t remark_count_ = 0;
  int64_t first_ns_ = INT64_MAX;
  Arguments arguments_;  // Of the event at hand, as is the next.
  std::string encoded_;
};

}  // namespace ridge

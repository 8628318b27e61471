#include "view/export/trace/viewer_layout.hpp"

#include <algorithm>

#include "base/format.hpp"
#include "base/terminal_text.hpp"
#include "select/kernel_name.hpp"
#include "store/timeline/kind_names.hpp"

namespace ridge {
namespace {

using timeline::Event;
using timeline::EventKind;
using timeline::TrackKind;

constexpr auto kKindCount = static_cast<uint32_t>(timeline::kKindNames.size());
constexpr NumberedText kMerged{kKindCount, timeline::kMergedCategory};
constexpr NumberedText kNote{kKindCount + 1, timeline::kNoteCategory};
constexpr NumberedText kDevice{kKindCount + 2, timeline::kDeviceCategory};

// Names are numbered: the kinds, this one, the timeline's own, and then the remarks.
constexpr NumberedText kMergedName{kKindCount, timeline::kMergedName};
constexpr uint32_t kFirstOwnName = kKindCount + 1;

constexpr size_t kMostCommonBytes = size_t{16} << 20;
constexpr size_t kLongestNameInMerged = 60;

NumberedText CategoryOf(EventKind kind) {
  return {static_cast<uint32_t>(kind), timeline::NameOf(kind)};
}

}  // namespace

uint32_t ViewerLayout::Ids::Take(uint64_t wanted) {
  auto id = static_cast<uint32_t>(wanted > 0 && wanted <= INT32_MAX ? wanted : ++next_spare_);
  while (!taken_.insert(id).second) id = ++next_spare_;
  return id;
}

ViewerLayout::ViewerLayout(const timeline::Timeline& source, DescribeKernel describe_kernel,
                           TraceWriter& writer)
    : tables_(source.GetTables()),
      describe_kernel_(std::move(describe_kernel)),
      writer_(writer),
      origin_ns_(source.GetFacts().span.begin_ns),
      process_labels_(ProcessLabels(tables_)),
      positions_(TrackPositions(tables_)),
      has_threads_(std::ranges::any_of(tables_.Tracks(),
                                       [](auto& track) { return track.kind < TrackKind::kQueue; })),
      pids_(process_labels_.size()),
      streams_(positions_.size() * 2),
      is_name_used_(tables_.Names().size()) {}

void ViewerLayout::Add(const MergedEvent& merged) {
  const Event& event = merged.event;
  const ViewerTrack& track = TrackFor(event);
  ViewerEvent shown{.begin_ns = event.begin_ns - origin_ns_, .duration_ns = event.duration_ns};
  first_ns_ = std::min(first_ns_, shown.begin_ns);
  if (event.kind == EventKind::kCounter) {
    return writer_.AddReading(track, shown.begin_ns, event.value);
  }
  encoded_.clear();
  arguments_.clear();
  if (merged.count == 1) {
    Describe(event, shown);
  } else {
    DescribeMerged(merged, shown);
  }
  if (!arguments_.empty()) writer_.Encode(arguments_, encoded_);
  shown.arguments = encoded_;
  writer_.AddEvent(track, shown);
}

void ViewerLayout::AddNotes(const std::vector<Note>& notes) {
  for (const auto& device : tables_.Devices()) {
    if (device.arch.empty() && device.model.empty()) continue;
    AddRemark(kDevice,
              Format("GPU {}: {}", device.id, device.model.empty() ? device.arch : device.model),
              {{"id", int64_t{device.id}},
               {"vendor", device.vendor},
               {"arch", device.arch},
               {"model", device.model}});
  }
  for (const Note& note : notes) AddRemark(kNote, note.message, {});
}

void ViewerLayout::AddRemark(const NumberedText& category, std::string_view text,
                             const Arguments& arguments) {
  if (remark_count_ == 0) {
    const auto process = std::ranges::find(pids_, tracks_.front().pid) - pids_.begin();
    AddTrack({.name = "Notes from Ridge"}, process, 0);
  }
  const auto number = static_cast<uint32_t>(kFirstOwnName + is_name_used_.size() + remark_count_++);
  encoded_.clear();
  writer_.Encode(arguments, encoded_);
  writer_.AddEvent(tracks_.back(), {.begin_ns = first_ns_,
                                    .is_slice = false,
                                    .category = category,
                                    .name = {number, text},
                                    .arguments = encoded_});
}

const ViewerTrack& ViewerLayout::TrackFor(const Event& event) {
  Stream& stream = streams_[StreamOf(event)];
  const bool is_reading = event.kind == EventKind::kCounter;
  const uint32_t lane = is_reading ? 0 : stream.lanes.Add(event).lane;
  if (lane < stream.tracks.size()) return *stream.tracks[lane];

  const timeline::Track& own = tables_.Tracks()[event.track];
  ViewerTrack track{.position = positions_[event.track] + 1,
                    .name = tables_.TrackLabel(event.track),
                    .unit = own.unit};
  if (is_reading) {
    track.kind = ViewerTrack::kCounter;
  } else if (own.kind >= TrackKind::kGpuCounter) {
    track.name += ": allocations";
  } else if (own.kind == TrackKind::kThread && lane == 0) {
    track.kind = ViewerTrack::kThread;
    track.name = own.name.empty() ? "Thread" : own.name;
  }
  const uint64_t thread_id = track.kind == ViewerTrack::kThread ? own.id : 0;
  return *stream.tracks.emplace_back(&AddTrack(std::move(track), own.process, thread_id));
}

const ViewerTrack& ViewerLayout::AddTrack(ViewerTrack track, uint32_t process, uint64_t thread_id) {
  if (pids_[process] == 0) {
    pids_[process] = free_pids_.Take(tables_.Processes()[process].pid);
    writer_.AddProcess(pids_[process], process_labels_[process]);
  }
  track.number = static_cast<uint32_t>(tracks_.size());
  track.pid = pids_[process];
  track.tid = free_tids_.Take(thread_id);
  writer_.AddTrack(tracks_.emplace_back(std::move(track)));
  return tracks_.back();
}

void ViewerLayout::Describe(const Event& event, ViewerEvent& shown) {
  shown.is_slice = IsSlice(event.kind);
  shown.name = shown.category = CategoryOf(event.kind);
  if (event.name != 0) {
    shown.name = {kFirstOwnName + event.name, tables_.Names()[event.name]};
    name_count_ += !is_name_used_[event.name];
    is_name_used_[event.name] = true;
  }
  if (const uint64_t flow = LaunchFlowOf(event); flow != 0 && has_threads_) {
    shown.flow = FlowInFile(tables_.Tracks()[event.track].process, flow);
    // A runtime's call and the driver's call within it may share one.
    shown.flows_out = IsApiCall(event.kind);
    shown.flows_in = !shown.flows_out || !begun_flows_.Insert(shown.flow);
  }
  if (event.detail != 0 || event.stack != 0 || event.site != 0 || event.flags != 0)
    encoded_ = CommonArgumentsOf(event);
  AddOwnArguments(event, arguments_);
  if (event.kind == EventKind::kKernel && describe_kernel_) describe_kernel_(event, arguments_);
}

void ViewerLayout::DescribeMerged(const MergedEvent& merged, ViewerEvent& shown) {
  const Event& longest = merged.event;
  std::string name = tables_.Names()[longest.name];
  if (longest.kind == EventKind::kKernel) name = ShortKernelName(name);
  if (name.empty()) name = timeline::NameOf(longest.kind);
  shown.category = kMerged;
  shown.name = kMergedName;
  arguments_ = {{"events", static_cast<int64_t>(merged.count)},
                {"busy_ns", merged.busy_ns},
                {"longest", ElideEnd(name, kLongestNameInMerged)}};
}

const std::string& ViewerLayout::CommonArgumentsOf(const Event& event) {
  if (common_bytes_ > kMostCommonBytes) {
    common_.clear();
    common_bytes_ = 0;
  }
  const auto [entry, is_new] =
      common_.try_emplace({event.kind, event.detail, event.stack, event.site, event.flags});
  if (is_new) {
    Arguments arguments;
    AddCommonArguments(tables_, event, arguments);
    writer_.Encode(arguments, entry->second);
    common_bytes_ += sizeof *entry + entry->second.capacity();
  }
  return entry->second;
}

}  // namespace ridge

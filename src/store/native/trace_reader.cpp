#include "store/native/trace_reader.hpp"

#include <algorithm>
#include <deque>
#include <optional>
#include <utility>

#include "base/text.hpp"
#include "record/chunk_file.hpp"
#include "record/codec.hpp"
#include "record/event_codec.hpp"
#include "store/native/inventory.hpp"
#include "store/native/layout.hpp"
#include "store/native/native.hpp"
#include "store/timeline/harmless_names.hpp"
#include "store/timeline/merge.hpp"
#include "store/timeline/source_files.hpp"
#include "store/timeline/translation.hpp"

namespace ridge::native {
namespace fs = std::filesystem;
namespace {

using record::FileEnd;
using timeline::Event;
using timeline::Window;

void ApplyRenamings(record::TraceDefinitions& definitions, std::optional<int32_t> rank) {
  for (record::Renaming& renaming : definitions.renamed_names) {
    if (renaming.number - 1 >= definitions.names.size()) continue;
    definitions.names[renaming.number - 1] = std::move(renaming.name);
  }
  for (record::Renaming& renaming : definitions.renamed_processes) {
    if (renaming.number >= definitions.processes.size()) continue;
    timeline::Process& process = definitions.processes[renaming.number];
    process = {process.pid, renaming.rank, std::move(renaming.name)};
  }
  for (timeline::Process& process : definitions.processes)
    process.rank = rank.value_or(process.rank);
}

void KeepHarmlessNames(record::TraceDefinitions& definitions) {
  for (timeline::Process& process : definitions.processes)
    process.name = HarmlessProcessName(process.name);
  for (timeline::Track& track : definitions.tracks)
    track.name = timeline::HarmlessNameOf(track, {});
  timeline::SourceFiles(Privacy::kShared).Filter(definitions);
}

void NumberLoneVulkanFromZero(record::TraceDefinitions& definitions) {
  std::vector<record::Device>& devices = definitions.devices;
  if (!std::ranges::all_of(devices, timeline::IsVulkans)) return;
  for (record::Device& device : devices) device.id %= record::kFirstVulkanId;
  for (timeline::Track& track : definitions.tracks) track.gpu %= record::kFirstVulkanId;
}

// What one launcher wrote.
class TracedRun {
 public:
  // Events are listed first, as everything that they refer to was written before them.
  TracedRun(const EventFolder& place, Privacy privacy, timeline::Tables& tables,
            timeline::Facts& facts)
      : folder_(place.path), files_(EventFiles(folder_)), translation_(tables) {
    const fs::path file = folder_ / kTraceFile;
    const uintmax_t size_before = fs::file_size(file);
    FileEnd events_end = FileEnd::kWhole;
    for (size_t i = 0; i < files_.size(); ++i) events_end = std::max(events_end, ListChunks(i));
    record::TraceDefinitions definitions;
    const FileEnd end = record::ReadChunks(
        file, [&](std::string_view piece) { record::DecodeInto(piece, definitions); });
    ApplyRenamings(definitions, place.rank);
    if (folder_.filename() != kTimelineFolder) NumberLoneVulkanFromZero(definitions);
    if (privacy == Privacy::kShared) KeepHarmlessNames(definitions);
    translation_.Add(definitions);

    is_finished_ = definitions.finished && fs::file_size(file) == size_before;
    kept_from_ns_ = definitions.kept_from_ns;
    lacks_definitions_ = end != FileEnd::kWhole || !is_finished_;
    std::erase_if(chunks_, [&](const Chunk& chunk) { return chunk.span.end_ns < kept_from_ns_; });
    for (Chunk& chunk : chunks_) {
      chunk.span.begin_ns = std::max(chunk.span.begin_ns, kept_from_ns_);
      facts.span.Widen(chunk.span.begin_ns, chunk.span.end_ns);
    }
    facts.folders.push_back(folder_);
    facts.dropped += definitions.dropped;
    facts.omits_gpu_work |= definitions.omits_gpu_work;
    is_corrupt_ = end == FileEnd::kCorrupt || events_end == FileEnd::kCorrupt ||
                  (is_finished_ && events_end == FileEnd::kCutOff);
    if (!is_corrupt_) return;
    facts.is_corrupt = true;
    tables.AddNote(
        {"corrupt_file", Format("The trace in {} is corrupt; only its sound part is used.",
                                folder_.parent_path().filename().string())});
  }

  [[nodiscard]] bool EndsEarly() const { return !is_finished_ && !is_corrupt_; }

  // Notes what the inventory, or the lack of one, says of it.
  void Judge(const RunAudit& audit, timeline::Tables& tables, timeline::Facts& facts) {
    facts.is_unfinished |= EndsEarly() && !audit.is_listed;
    if (EndsEarly() && audit.is_listed && audit.losses.empty()) {
      tables.AddNote({"partial_recording", Format("{} ends early: there was no room to write it.",
                                                  NameInWorkload(folder_ / kTraceFile))});
    }
    if (!is_finished_ || audit.is_listed || !audit.losses.empty()) return;
    if (const std::optional<Note> note = UnlistedNote(audit)) tables.AddNote(*note);
    // Only a ring buffer gives up its first file.
    if (kept_from_ns_ == 0 && !files_.empty() && NumberOf(files_.front()) > 0)
      tables.AddNote(MissingNote(NameInWorkload(EventFile(folder_, 0))));
    may_have_lost_all_ = files_.empty();
  }

  // It has ended and has no events, and no inventory says whether it ever had any.
  [[nodiscard]] bool MayHaveLostAll() const { return may_have_lost_all_; }
  [[nodiscard]] const fs::path& Folder() const { return folder_; }

  void Read(const Window& window, const timeline::EventSink& sink) const {
    std::vector<timeline::SortedPiece> pieces;
    for (const Chunk& chunk : chunks_) {
      if (!window.Meets(chunk.span.begin_ns, chunk.span.end_ns)) continue;
      pieces.push_back({chunk.span.begin_ns, [this, &chunk, &window](std::vector<Event> spare) {
                          return Load(chunk, window, std::move(spare));
                        }});
    }
    timeline::MergeInOrder(std::move(pieces), sink);
  }

 private:
  struct Chunk {
    size_t file = 0;
    uint64_t offset = 0;
    Window span;
  };

  // A ring that is still being written may give up a file at any moment.
  [[nodiscard]] std::optional<record::ChunkReader> Open(size_t file, uint64_t offset) const {
    try {
      return record::ChunkReader(files_[file], offset);
    } catch (const Error&) {
      if (fs::exists(files_[file])) throw;
      return std::nullopt;
    }
  }

  FileEnd ListChunks(size_t file) {
    std::optional<record::ChunkReader> reader = Open(file, 0);
    if (!reader) return FileEnd::kWhole;
    while (reader->Next()) {
      const auto [begin_ns, end_ns] = reader->Span();
      if (begin_ns < 0 || end_ns < begin_ns) return FileEnd::kCorrupt;
      chunks_.push_back({file, reader->Offset(), {begin_ns, end_ns}});
    }
    return reader->End();
  }

  [[nodiscard]] std::vector<Event> Load(const Chunk& chunk, const Window& window,
                                        std::vector<Event> spare) const {
    std::optional<record::ChunkReader> reader = Open(chunk.file, chunk.offset);
    if (!reader) return {};
    std::string payload;
    if (!reader->Next() || !reader->Load(payload)) {
      throw Error("{} changed while it was being read", files_[chunk.file].string());
    }
    std::vector<Event> events = record::DecodeEvents(payload, std::move(spare));
    if (!events.empty() && events.front().begin_ns < kept_from_ns_) CutToRing(events);
    size_t kept = 0;
    // Version 1 gave launches no id, so they are known by their place.
    uint64_t place = record::LaunchId(timeline::kNoGuest,
                                      (&chunk - chunks_.data()) * record::kMostEventsPerChunk);
    for (Event& event : events) {
      if (event.kind == timeline::EventKind::kKernel && event.launch == 0) event.launch = place++;
      if (!window.Meets(event)) continue;
      if (translation_.Apply(event)) {
        if (&events[kept++] != &event) events[kept - 1] = event;
      } else if (!lacks_definitions_) {
        throw Error("{} is corrupt: an event refers to a missing record",
                    files_[chunk.file].string());
      }
    }
    events.resize(kept);
    return events;
  }

  // A kernel that was cut would count with a wrong time, so it goes whole.
  void CutToRing(std::vector<Event>& events) const {
    std::erase_if(events, [&](const Event& event) {
      return (IsGpuWork(event.kind) ? event.begin_ns : event.End()) < kept_from_ns_;
    });
    for (Event& event : events) {
      if (event.begin_ns >= kept_from_ns_) break;
      event.duration_ns = event.End() - kept_from_ns_;
      event.begin_ns = kept_from_ns_;
      event.flags |= timeline::kUnfinished;
    }
    std::ranges::stable_sort(events, timeline::ComesBefore);
  }

  fs::path folder_;
  std::vector<fs::path> files_;
  std::vector<Chunk> chunks_;
  timeline::Translation translation_;
  int64_t kept_from_ns_ = 0;
  bool is_finished_ = false;
  bool is_corrupt_ = false;
  bool lacks_definitions_ = false;
  bool may_have_lost_all_ = false;
};

class NativeTrace final : public timeline::Timeline {
 public:
  NativeTrace(std::span<const fs::path> workloads, Privacy privacy) : privacy_(privacy) {
    facts_.span = timeline::kNoTime;
    for (const fs::path& workload : workloads) AddWorkload(workload);
    Complete();
  }

  NativeTrace(std::span<const EventFolder> runs, bool has_counters, Privacy privacy)
      : privacy_(privacy) {
    facts_ = {.span = timeline::kNoTime, .has_counters = has_counters};
    for (const EventFolder& run : runs) facts_.is_unfinished |= AddRun(run).EndsEarly();
    Complete();
  }

  void ReadInOrder(const Window& window, const timeline::EventSink& sink) const override {
    for (const TracedRun& run : runs_) run.Read(window, sink);
  }

 private:
  void Complete() {
    if (facts_.span.end_ns < facts_.span.begin_ns) facts_.span = {0, 0};
    NoteRunsWithoutEvents();
    if (facts_.is_unfinished) {
      tables_.AddNote({"partial_recording",
                       "The trace is still being written, or its ridge was killed. This covers "
                       "what it holds so far."});
    }
    if (facts_.dropped > 0) {
      tables_.AddNote({"dropped_events",
                       Format("The trace lacks {} that came faster than they could be stored.",
                              Count(facts_.dropped, "event"))});
    }
  }

  TracedRun& AddRun(const EventFolder& folder) {
    try {
      return runs_.emplace_back(folder, privacy_, tables_, facts_);
    } catch (const Error& error) {
      throw Error("cannot read the trace in {}: {}", folder.path.string(), error.what());
    }
  }

  void AddWorkload(const fs::path& workload) {
    const Manifest manifest = ReadManifest(workload);
    facts_.name = manifest.name;
    const std::vector<fs::path> folders = RankFolders(workload);
    if (const std::optional<Note> lost = LostRanksNote(workload, folders)) tables_.AddNote(*lost);
    int ranks = 0;
    for (const fs::path& rank : folders) {
      const RankAudit audit = AuditRank(rank);
      for (const Note& note : audit.losses) tables_.AddNote(note);
      if (audit.runs.empty()) continue;
      const RunAudit& run = audit.runs.front();
      for (const Note& note : run.losses) tables_.AddNote(note);
      if (!fs::exists(run.folder / kTraceFile)) continue;
      AddRun({run.folder}).Judge(run, tables_, facts_);
      ++ranks;
    }
    if (ranks < manifest.ranks) tables_.AddNote(MissingRanksNote(ranks, manifest.ranks));
  }

  // A lone run without events is never kept. One of a job is, if it did nothing at the times
  // chosen, but no times were chosen if another rank has the mark of its program's start.
  void NoteRunsWithoutEvents() {
    if (std::ranges::none_of(runs_, &TracedRun::MayHaveLostAll)) return;
    bool must_have_events = runs_.size() == 1;
    ForEachInOrder({facts_.span.begin_ns, facts_.span.begin_ns}, [&](const Event& event) {
      must_have_events |= tables_.Names()[event.name] == "Program starts";
    });
    for (const TracedRun& run : runs_) {
      if (must_have_events && run.MayHaveLostAll())
        tables_.AddNote(MissingNote(NameInWorkload(EventFile(run.Folder(), 0))));
    }
  }

  Privacy privacy_;
  std::deque<TracedRun> runs_;
};

}  // namespace

bool IsTrace(const fs::path& workload) {
  if (!IsNativeWorkload(workload)) return false;
  bool has_events = false;
  for (const fs::path& rank : RankFolders(workload)) {
    for (const fs::path& run : RunFolders(rank)) {
      if (!ProcessFiles(run).empty()) return false;
      has_events |= HoldsTrace(run);
    }
  }
  return has_events;
}

std::shared_ptr<const timeline::Timeline> OpenTrace(std::span<const fs::path> workloads,
                                                    Privacy privacy) {
  return std::make_shared<NativeTrace>(workloads, privacy);
}

std::shared_ptr<const timeline::Timeline> OpenRuns(std::span<const EventFolder> folders,
                                                   bool has_counters, Privacy privacy) {
  return std::make_shared<NativeTrace>(folders, has_counters, privacy);
}

void JobTimeline::Add(const Workload& rank, std::optional<int32_t> number) {
  has_events_ &= rank.timeline || rank.dispatches.empty();
  has_true_gaps_ &= rank.has_true_gaps || rank.dispatches.empty();
  if (!rank.timeline) return;
  const timeline::Facts& facts = rank.timeline->GetFacts();
  // Launch ids would repeat if several runs became one rank.
  has_events_ &= facts.folders.size() == 1;
  has_counters_ |= facts.has_counters;
  if (has_events_) folders_.push_back({facts.folders.front(), number});
}

void JobTimeline::GiveTo(Workload& job, Privacy privacy) const {
  job.timeline = has_events_ ? OpenRuns(folders_, has_counters_, privacy) : nullptr;
  job.has_true_gaps = has_true_gaps_ && !has_events_;
}

}  // namespace ridge::native

#include "import/native/trace_reader.hpp"

#include <algorithm>
#include <deque>

#include "base/text.hpp"
#include "import/native/layout.hpp"
#include "import/native/native.hpp"
#include "record/chunk_file.hpp"
#include "record/codec.hpp"
#include "record/event_codec.hpp"
#include "timeline/merge.hpp"
#include "timeline/translation.hpp"

namespace ridge::native {
namespace fs = std::filesystem;
namespace {

using record::FileEnd;
using timeline::Event;
using timeline::Window;

void ApplyRenamings(record::TraceDefinitions& definitions) {
  for (record::Renaming& renaming : definitions.renamed_names) {
    if (renaming.number - 1 >= definitions.names.size()) continue;
    definitions.names[renaming.number - 1] = std::move(renaming.name);
  }
  for (record::Renaming& renaming : definitions.renamed_processes) {
    if (renaming.number >= definitions.processes.size()) continue;
    timeline::Process& process = definitions.processes[renaming.number];
    process = {process.pid, renaming.rank, std::move(renaming.name)};
  }
}

// What one launcher wrote.
class TracedRun {
 public:
  // Events are listed first, as everything that they refer to was written before them.
  TracedRun(const fs::path& folder, timeline::Tables& tables, timeline::Facts& facts)
      : files_(EventFiles(folder)), translation_(tables) {
    const fs::path file = folder / kTraceFile;
    const uintmax_t size_before = fs::file_size(file);
    FileEnd events_end = FileEnd::kWhole;
    for (size_t i = 0; i < files_.size(); ++i) events_end = std::max(events_end, ListChunks(i));
    record::TraceDefinitions definitions;
    const FileEnd end = ReadDefinitions(file, definitions);

    const bool is_finished = definitions.finished && fs::file_size(file) == size_before;
    kept_from_ns_ = definitions.kept_from_ns;
    lacks_definitions_ = end != FileEnd::kWhole || !is_finished;
    std::erase_if(chunks_, [&](const Chunk& chunk) { return chunk.span.end_ns < kept_from_ns_; });
    for (Chunk& chunk : chunks_) chunk.span.begin_ns = std::max(chunk.span.begin_ns, kept_from_ns_);
    facts.dropped += definitions.dropped;
    facts.omits_gpu_work |= definitions.omits_gpu_work;
    if (end == FileEnd::kCorrupt || events_end == FileEnd::kCorrupt ||
        (is_finished && events_end == FileEnd::kCutOff)) {
      tables.AddNote(
          {"corrupt_file", Format("The trace in {} is corrupt; only its sound part is used.",
                                  folder.parent_path().filename().string())});
    } else if (!is_finished) {
      facts.is_unfinished = true;
    }
  }

  void Widen(std::optional<Window>& span) const {
    for (const Chunk& chunk : chunks_) {
      if (!span) span = chunk.span;
      span = {std::min(span->begin_ns, chunk.span.begin_ns),
              std::max(span->end_ns, chunk.span.end_ns)};
    }
  }

  [[nodiscard]] std::vector<timeline::SortedPiece> Pieces(const Window& window) const {
    std::vector<timeline::SortedPiece> pieces;
    for (const Chunk& chunk : chunks_) {
      if (!window.Meets(chunk.span.begin_ns, chunk.span.end_ns)) continue;
      pieces.push_back(
          {chunk.span.begin_ns, [this, &chunk, &window] { return Load(chunk, window); }});
    }
    return pieces;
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

  FileEnd ReadDefinitions(const fs::path& file, record::TraceDefinitions& definitions) {
    const FileEnd end = record::ReadChunks(
        file, [&](std::string_view piece) { record::DecodeInto(piece, definitions); });
    ApplyRenamings(definitions);
    translation_.Add(definitions);
    return end;
  }

  [[nodiscard]] std::vector<Event> Load(const Chunk& chunk, const Window& window) const {
    std::optional<record::ChunkReader> reader = Open(chunk.file, chunk.offset);
    if (!reader) return {};
    std::string payload;
    if (!reader->Next() || !reader->Load(payload)) {
      throw Error("{} changed while it was being read", files_[chunk.file].string());
    }
    std::vector<Event> events = record::DecodeEvents(payload);
    if (!events.empty() && events.front().begin_ns < kept_from_ns_) CutToRing(events);
    size_t kept = 0;
    for (Event& event : events) {
      if (!window.Meets(event)) continue;
      if (translation_.Apply(event)) {
        events[kept++] = event;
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

  std::vector<fs::path> files_;
  std::vector<Chunk> chunks_;
  timeline::Translation translation_;
  int64_t kept_from_ns_ = 0;
  bool lacks_definitions_ = false;
};

class NativeTrace : public timeline::Timeline {
 public:
  explicit NativeTrace(std::span<const fs::path> workloads) {
    for (const fs::path& workload : workloads) AddWorkload(workload);
    std::optional<Window> span;
    for (const TracedRun& run : runs_) run.Widen(span);
    if (span) facts_.span = *span;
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

  void Read(const Window& window, const timeline::EventSink& sink) const override {
    for (const TracedRun& run : runs_) {
      for (const timeline::SortedPiece& piece : run.Pieces(window)) {
        if (const std::vector<Event> events = piece.load(); !events.empty()) sink(events);
      }
    }
  }

  void ReadInOrder(const Window& window, const timeline::EventSink& sink) const override {
    for (const TracedRun& run : runs_) timeline::MergeInOrder(run.Pieces(window), sink);
  }

 private:
  void AddWorkload(const fs::path& workload) {
    const Manifest manifest = ReadManifest(workload);
    facts_.name = manifest.name;
    int ranks = 0;
    for (const fs::path& rank : RankFolders(workload)) {
      const fs::path folder = RunFolder(rank, 0);
      if (!fs::exists(folder / kTraceFile)) continue;
      try {
        runs_.emplace_back(folder, tables_, facts_);
      } catch (const Error& error) {
        throw Error("cannot read the trace in {}: {}", folder.string(), error.what());
      }
      ++ranks;
    }
    if (ranks >= manifest.ranks) return;
    tables_.AddNote({"missing_ranks",
                     Format("Only {} of the job's {} ranks recorded.", ranks, manifest.ranks)});
  }

  std::deque<TracedRun> runs_;
};

}  // namespace

bool IsTrace(const fs::path& workload) {
  return IsNativeWorkload(workload) &&
         std::ranges::any_of(RankFolders(workload), [](const fs::path& rank) {
           return fs::exists(RunFolder(rank, 0) / kTraceFile);
         });
}

std::shared_ptr<const timeline::Timeline> OpenTrace(std::span<const fs::path> workloads) {
  return std::make_shared<NativeTrace>(workloads);
}

}  // namespace ridge::native

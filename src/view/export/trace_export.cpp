#include "view/export/trace_export.hpp"

#include <algorithm>
#include <cerrno>
#include <cstring>
#include <fstream>
#include <optional>

#include "base/error.hpp"
#include "base/text.hpp"
#include "store/timeline/kind_names.hpp"
#include "tables/wording/number_text.hpp"

namespace ridge {
namespace {

namespace fs = std::filesystem;

constexpr size_t kMostNamesInTracy = 32767;

// Thrown to abandon a file that has outgrown its limit.
struct Overflow {
  uint64_t events;  // That were written by then.
};

// One try at writing the file.
class Attempt {
 public:
  Attempt(const timeline::Timeline& source, const TraceExportOptions& options, const fs::path& path)
      : source_(source),
        options_(options),
        path_(path),
        file_(path, std::ios::binary),
        writer_(options.format == TraceFormat::kPerfetto ? MakePerfettoWriter(buffer_)
                                                         : MakeChromeWriter(buffer_)),
        layout_(source, options.describe_kernel, *writer_) {}

  TraceExportResult Write(const EventFilter& filter, int64_t grain_ns) && {
    EventMerger merger(source_.GetTables().Tracks().size(), grain_ns,
                       [&](const MergedEvent& event) { Add(event); });
    filter.Read([&](const timeline::Event& event) { merger.Add(event); });
    merger.Finish();
    NoteWhatIsMissing(merger.MergedCount(), grain_ns);
    layout_.AddNotes(result_.notes);
    writer_->Finish();
    CheckSize();
    Flush();
    if (options_.format == TraceFormat::kChrome && layout_.NameCount() > kMostNamesInTracy) {
      result_.notes.push_back(
          {"many_names", Format("The events have {} names, and Tracy holds {}; filter them for it.",
                                layout_.NameCount(), kMostNamesInTracy)});
    }
    return std::move(result_);
  }

 private:
  void Add(const MergedEvent& event) {
    constexpr size_t kBufferBytes = size_t{256} << 10;
    layout_.Add(event);
    ++result_.events;
    CheckSize();
    if (buffer_.size() >= kBufferBytes) Flush();
  }

  void CheckSize() const {
    if (result_.bytes + buffer_.size() > options_.max_bytes) throw Overflow{result_.events};
  }

  void Flush() {
    if (!file_.write(buffer_.data(), std::ssize(buffer_)).flush()) {
      throw Error("cannot write {}: {}", path_.string(), std::strerror(errno));
    }
    result_.bytes += buffer_.size();
    buffer_.clear();
  }

  void NoteWhatIsMissing(uint64_t merged, int64_t grain_ns) {
    const timeline::Facts& facts = source_.GetFacts();
    grain_ns = std::min(grain_ns, facts.span.end_ns - facts.span.begin_ns + 1);
    result_.notes = options_.notes;
    if (merged > 0) {
      result_.notes.push_back(
          {"merged_events",
           Format("To fit {} bytes, {} shorter than {} were merged with their neighbours.",
                  options_.max_bytes, Count(merged, "event"),
                  DurationText(static_cast<double>(grain_ns)))});
    }
    if (facts.omits_gpu_work || options_.events.LeavesOutGpuWork()) {
      result_.notes.push_back({"omits_gpu_work", std::string(timeline::kOmitsGpuWorkNote)});
    }
    if (facts.dropped > 0) {
      result_.notes.push_back(
          {"dropped_events", Format("{} could not be recorded.", Count(facts.dropped, "event"))});
    }
    if (facts.is_unfinished) {
      result_.notes.push_back(
          {"partial_recording", "The trace had not ended when it was exported."});
    }
  }

  const timeline::Timeline& source_;
  const TraceExportOptions& options_;
  const fs::path& path_;
  std::ofstream file_;
  std::string buffer_;
  std::unique_ptr<TraceWriter> writer_;
  ViewerLayout layout_;
  TraceExportResult result_;
};

}  // namespace

TraceExportResult ExportTrace(const timeline::Timeline& source, const TraceExportOptions& options,
                              const fs::path& path) {
  const EventFilter filter(source, options.events);
  // With this grain, all events of a track begin in one cell.
  const int64_t coarsest_ns = source.GetFacts().span.end_ns + 1;
  std::optional<GrainCensus> census;
  double share_of_room = 1;
  for (int64_t grain_ns = 0;;) {
    uint64_t room = 0;
    try {
      return Attempt(source, options, path).Write(filter, grain_ns);
    } catch (const Overflow& overflow) {
      room = overflow.events;
    }
    if (grain_ns == coarsest_ns) {
      throw Error(
          "{} bytes are too few even for one slice on each track; raise --max-size, or choose "
          "fewer tracks with --rank, --gpu-id or --events",
          options.max_bytes);
    }
    if (!census) {
      census.emplace(source.GetTables().Tracks().size());
      filter.Read([&](const timeline::Event& event) { census->Add(event); });
    }
    // The census is an estimate, so each further try aims lower.
    share_of_room *= 0.9 * share_of_room;
    grain_ns = std::max(census->GrainThatLeaves(share_of_room * static_cast<double>(room)),
                        grain_ns + grain_ns / 4 + 1);
    grain_ns = std::min(grain_ns, coarsest_ns);
  }
}

}  // namespace ridge

#include "store/native/trace_writer.hpp"

#include <algorithm>
#include <string>
#include <utility>

#include "record/codec.hpp"
#include "record/event_codec.hpp"
#include "store/native/layout.hpp"
#include "store/timeline/translation.hpp"

namespace ridge::native {
namespace {

using timeline::Event;

template <typename Table>
auto NewEntries(const Table& table, size_t& written) {
  const auto first = static_cast<std::ptrdiff_t>(std::exchange(written, table.size()));
  return std::vector(table.begin() + first, table.end());
}

// A slice is known only when it ends. The few that began long before the rest get a chunk of their
// own, or a reader in time order would have to hold the rest for all that time.
size_t CountStragglers(std::span<const Event> sorted) {
  constexpr size_t kFewestWorthSplitting = 1024;
  if (sorted.size() < kFewestWorthSplitting) return 0;
  const int64_t middle_ns = sorted[sorted.size() / 2].begin_ns;
  const int64_t limit_ns = middle_ns - 4 * (sorted.back().begin_ns - middle_ns);
  return std::ranges::lower_bound(sorted, limit_ns, {}, &Event::begin_ns) - sorted.begin();
}

// An importer may have names that nothing shows, and so nothing has checked for private text.
std::vector<std::string> NamesInUse(const timeline::Timeline& source) {
  const timeline::Tables& tables = source.GetTables();
  std::vector<std::string> names(tables.Names().size());
  const auto use = [&](uint32_t name) {
    if (names[name].empty()) names[name] = tables.Names()[name];
  };
  for (const timeline::StackFrame& frame : tables.Stacks()) {
    for (const uint32_t name : {frame.name, frame.file, frame.detail}) use(name);
  }
  source.ForEachInOrder({}, [&](const Event& event) {
    use(event.name);
    if (event.kind != timeline::EventKind::kKernel) use(event.detail);
  });
  names.erase(names.begin());
  return names;
}

}  // namespace

TraceWriter::TraceWriter(std::filesystem::path run_folder, const timeline::Tables& tables,
                         int64_t ring_ns)
    : folder_(std::move(run_folder)),
      tables_(tables),
      ring_ns_(ring_ns),
      definitions_(folder_ / kTraceFile) {}

void TraceWriter::Add(const Event& event) {
  events_.push_back(event);
  if (events_.size() == 4 * record::kMostEventsPerChunk) Flush();
}

void TraceWriter::WriteDefinitions() {
  record::TraceDefinitions piece = std::exchange(extra_, {.dropped = extra_.dropped});
  if (piece.dropped == std::exchange(written_dropped_, piece.dropped)) piece.dropped = 0;
  piece.names = NewEntries(tables_.Names(), names_);
  piece.stacks = NewEntries(tables_.Stacks(), stacks_);
  piece.shapes = NewEntries(tables_.Shapes(), shapes_);
  piece.processes = NewEntries(tables_.Processes(), processes_);
  piece.tracks = NewEntries(tables_.Tracks(), tracks_);
  piece.devices = NewEntries(tables_.Devices(), devices_);
  piece.notes = NewEntries(tables_.Notes(), notes_);
  if (const std::string payload = record::Encode(piece); !payload.empty()) {
    definitions_.Append(payload);
  }
}

void TraceWriter::WriteEvents(std::span<const Event> events) {
  while (!events.empty()) {
    const std::span chunk = events.first(std::min(events.size(), record::kMostEventsPerChunk));
    events = events.subspan(chunk.size());
    const int64_t end_ns = std::ranges::max_element(chunk, {}, &Event::End)->End();
    latest_ns_ = std::max(latest_ns_, end_ns);
    // A ring gives up whole files, so each covers only a quarter of it.
    if (!event_file_ || (ring_ns_ > 0 && end_ns - event_files_.back().opened_ns > ring_ns_ / 4)) {
      event_files_.push_back({event_file_ ? event_files_.back().number + 1 : 0, end_ns});
      event_file_.emplace(EventFile(folder_, event_files_.back().number));
    }
    event_files_.back().end_ns = latest_ns_;
    event_file_->Append(record::EncodeEvents(chunk), {chunk.front().begin_ns, end_ns});
  }
}

void TraceWriter::DropOldFiles() {
  while (event_files_.size() > 1 && event_files_.front().end_ns < latest_ns_ - ring_ns_) {
    // Readers must know before the file goes.
    extra_.kept_from_ns = latest_ns_ - ring_ns_;
    WriteDefinitions();
    std::filesystem::remove(EventFile(folder_, event_files_.front().number));
    event_files_.pop_front();
  }
}

void TraceWriter::Flush() {
  WriteDefinitions();
  std::ranges::stable_sort(events_, [](auto& a, auto& b) { return ComesBefore(a, b); });
  const std::span<const Event> sorted = events_;
  const size_t stragglers = CountStragglers(sorted);
  WriteEvents(sorted.first(stragglers));
  WriteEvents(sorted.subspan(stragglers));
  events_.clear();
  if (ring_ns_ > 0) DropOldFiles();
}

void TraceWriter::Finish() {
  Flush();
  if (ring_ns_ > 0) extra_.kept_from_ns = std::max<int64_t>(0, latest_ns_ - ring_ns_);
  extra_.finished = true;
  WriteDefinitions();
}

void WriteTrace(const timeline::Timeline& source, const std::filesystem::path& folder) {
  const timeline::Tables& all = source.GetTables();
  timeline::Tables tables;
  timeline::Translation translation(tables);
  translation.Add({.names = NamesInUse(source),
                   .processes = all.Processes(),
                   .tracks = all.Tracks(),
                   .stacks = {all.Stacks().begin() + 1, all.Stacks().end()},
                   .shapes = {all.Shapes().begin() + 1, all.Shapes().end()},
                   .devices = all.Devices(),
                   .notes = all.Notes()});
  std::filesystem::create_directory(folder);
  TraceWriter writer(folder, tables);
  writer.Extra().dropped = source.GetFacts().dropped;
  writer.Extra().omits_gpu_work = source.GetFacts().omits_gpu_work;
  source.ForEachInOrder({}, [&](Event event) {
    if (translation.Apply(event)) writer.Add(event);
  });
  writer.Finish();
}

}  // namespace ridge::native

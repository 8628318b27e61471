#include "import/recording.hpp"

#include <algorithm>
#include <cstring>

#include "base/error.hpp"
#include "base/reorder.hpp"
#include "base/text.hpp"
#include "import/host_names.hpp"
#include "import/job.hpp"
#include "store/build/run_builder.hpp"

namespace ridge {
namespace {

bool HasEvents(const Recording& recording) { return recording.read_with_events != nullptr; }

Workload ReadWithEvents(const Recording& recording, const ImportOptions& options,
                        const EventTarget& events) {
  std::vector<std::string> hosts;
  AddHostsNamedBy(recording.path, hosts);
  events.builder->SetHosts(std::move(hosts));
  return recording.read_with_events(options, events);
}

// The clocks of a job's hosts differ by far less.
void CheckOverlap(std::span<const timeline::Window> ranks, const Job& job, TraceBuilder& builder) {
  constexpr int64_t kLargestClockErrorNs = 600'000'000'000;
  timeline::Window shared{0, INT64_MAX};
  for (const timeline::Window& rank : ranks)
    shared = {std::max(shared.begin_ns, rank.begin_ns), std::min(shared.end_ns, rank.end_ns)};
  if (shared.begin_ns - shared.end_ns <= kLargestClockErrorNs) return;
  if (!job.is_told_by_paths) {
    throw Error(
        "{} and the other ranks were recorded over ten minutes apart, so they are no job. Pick "
        "one file with -p, or give each run a folder of its own",
        job.recordings[0].path.string());
  }
  builder.AddNotes({{"ranks_apart",
                     "The ranks' times are over ten minutes apart: they are of different runs, or "
                     "their clocks do not agree. The wall time includes that."}});
}

// A viewer's file is read for its dispatches only where they come with counters and no times.
Workload ReadCounters(const Recording& recording, const ImportOptions& options) {
  TraceBuilder unused(options.privacy);
  return ReadWithEvents(recording, options, {.builder = &unused});
}

}  // namespace

std::shared_ptr<const timeline::Timeline> ReadOtherTraces(const Job& job, Privacy privacy) {
  if (!std::ranges::all_of(job.recordings, HasEvents)) return {};
  TraceBuilder builder(privacy);
  for (size_t i = 0; i < job.recordings.size(); ++i) {
    try {
      ReadWithEvents(job.recordings[i], {},
                     {.builder = &builder,
                      .rank = job.ranks.empty() ? std::nullopt : std::optional(job.ranks[i]),
                      .first_guest = 0,
                      .is_only_output = true});
    } catch (const Error& error) {
      // What a rank has added cannot be taken back.
      if (builder.EndRank() || (builder.IsEmpty() && i + 1 == job.recordings.size())) throw;
      builder.AddNotes(
          {{"unreadable_rank", Format("Rank {} is left out: {}", job.ranks[i], error.what())}});
    }
    builder.AddNotes(job.recordings[i].notes);
    builder.EndRank();
  }
  CheckOverlap(builder.AlignRanks(), job, builder);
  builder.AddNotes(job.notes);
  if (builder.IsEmpty() || (builder.GetFacts().has_counters && !builder.HasKernels())) return {};
  return std::move(builder).Finish();
}

// The kernels of one process are all in its dispatches. Those of a job show how its ranks line up.
RecordingReader::RecordingReader(std::span<const Recording> recordings, Privacy privacy)
    : is_job_(recordings.size() > 1) {
  const Contents contents =
      std::ranges::max_element(recordings, {}, &Recording::contents)->contents;
  if (std::ranges::all_of(recordings, HasEvents) && contents != Contents::kCounters &&
      (is_job_ || contents != Contents::kKernels)) {
    events_ = std::make_unique<TraceBuilder>(privacy);
  }
}

RecordingReader::~RecordingReader() = default;

Workload RecordingReader::Read(const Recording& recording, const ImportOptions& options,
                               std::optional<int32_t> rank) {
  Workload workload;
  try {
    if (events_)
      workload = ReadWithEvents(recording, options,
                                {.builder = events_.get(), .rank = rank, .first_guest = 0});
  } catch (const Error& error) {
    // A trace beyond the limits of a timeline may still have sound dispatches.
    why_no_events_ = error.what();
    events_.reset();
  }
  if (!events_)
    workload = recording.read ? recording.read(options) : ReadCounters(recording, options);
  workload.notes.insert(workload.notes.end(), recording.notes.begin(), recording.notes.end());
  workload.source = recording.path;
  return workload;
}

void RecordingReader::AttachTimeline(Workload& workload) {
  if (!workload.passes.empty()) return;
  if (!why_no_events_.empty())
    workload.notes.push_back({"no_timeline", Format("There is no timeline: {}.", why_no_events_)});
  if (!events_ || events_->IsEmpty() || events_->GetFacts().has_counters ||
      (!is_job_ && events_->HasOnlyKernels()))
    return;
  workload.timeline = std::move(*events_).Finish();
  Append(workload.notes, workload.timeline->GetTables().Notes());
}

void RefuseSeveralRuns(const std::filesystem::path& path,
                       std::span<const std::filesystem::path> choices) {
  constexpr size_t kMostListed = 20;
  std::string list;
  for (const auto& choice : choices.first(std::min(choices.size(), kMostListed)))
    list += "\n  " + choice.string();
  if (choices.size() > kMostListed) list += Format("\n  and {} more", choices.size() - kMostListed);
  throw Error(
      "{} holds {} different runs, which Ridge does not join. Pick one with -p, or give each its "
      "own -p to compare them:{}",
      path.string(), choices.size(), list);
}

std::string CsvStem(const std::filesystem::path& file) {
  const std::filesystem::path plain = file.extension() == ".gz" ? file.stem() : file;
  return EqualsIgnoringCase(plain.extension().string(), ".csv") ? plain.stem().string() : "";
}

std::filesystem::path TablePath(const std::filesystem::path& csv) {
  for (const char* extension : {".csv", ".csv.gz", ".CSV"}) {
    std::filesystem::path path = csv;
    if (exists(path.replace_extension(extension))) return path;
  }
  return csv;
}

std::string WithoutBrand(std::string_view product) {
  for (const std::string_view brand : {"NVIDIA ", "AMD ", "Instinct "}) {
    if (product.starts_with(brand)) product.remove_prefix(brand.size());
  }
  return std::string(product);
}

bool NaturalLess(const std::filesystem::path& a, const std::filesystem::path& b) {
  return strverscmp(a.c_str(), b.c_str()) < 0;
}

}  // namespace ridge

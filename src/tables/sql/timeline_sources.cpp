#include <map>

#include "analysis/program/event_placer.hpp"
#include "store/timeline/dispatches.hpp"
#include "store/timeline/kind_names.hpp"
#include "tables/declaration/shape.hpp"
#include "tables/sql/sources.hpp"

namespace ridge::sql {
namespace {

using tables::If;
using tables::Scope;
using tables::Shape;
using timeline::Event;
using timeline::EventKind;
using timeline::TrackKind;

// What encloses each row of these tables.
struct Recording {
  size_t id = 0;
  const SelectedEvents& events;
  const timeline::Tables& tables = events.timeline->GetTables();
  int64_t start_ns = events.timeline->GetFacts().span.begin_ns;

  // Otherwise it is made of the dispatches, and its pids are made up.
  [[nodiscard]] bool HasOwnTimeline() const {
    return !events.launches || events.launches->timeline;
  }
};

// Makes a table that has, for each workload in turn, the rows that `read` gives its last argument.
template <typename Row>
Source TableOf(Recordings& recordings, std::string_view name, std::string_view meaning,
               Shape<Row> shape, auto read) {
  std::string columns = "workload_id";
  for (const tables::Field& field : shape.fields) columns.append(" ") += field.name;
  shape.Add(
      {"workload_id", [](const Row&, const Recording& in) { return in.id; }, "The workload."});
  return {{name, meaning, std::make_shared<tables::Record>(shape), "", columns},
          [&recordings, read](const Touched& touched, const Hints& hints, const RowSink& take) {
            const bool with_steps = touched.contains("steps") || touched.contains("events.step");
            for (size_t i = 0; i < recordings.Count(); ++i) {
              const Recording recording{i, recordings.EventsOf(i, DepthOf(touched), with_steps)};
              const Scope outer(recording, nullptr);
              read(recording, touched, hints, [&](const Row& row) { take({row, &outer}); });
            }
          },
          name == "events"};
}

struct EventRow {
  const Event& event;
  const timeline::Track& track;
  const timeline::Process& process;
  std::string_view name;
  std::string_view track_label;
  timeline::Place place;
  std::optional<int64_t> dispatch_id;
  bool is_disturbed = false;
};

Shape<EventRow> EventShape() {
  using Row = const EventRow&;
  const auto bytes = [](Row row) {
    const EventKind kind = row.event.kind;
    const bool has_size = kind == EventKind::kCopy || kind == EventKind::kFill ||
                          kind == EventKind::kAllocate || kind == EventKind::kFree;
    const double size = row.event.value;
    return has_size && size > 0 && size < 0x1p63 ? std::optional(static_cast<int64_t>(size))
                                                 : std::nullopt;
  };
  const auto duration = [](Row row) {
    const bool is_true = !row.is_disturbed || row.event.kind == EventKind::kPause;
    return If(IsSlice(row.event.kind) && is_true, row.event.duration_ns);
  };
  const auto gpu = [](Row row) { return If(timeline::IsOfGpu(row.track), row.track.gpu); };
  const auto stream = [](Row row, const Recording& in) {
    // Launches whose stream is unknown share a queue that has a name.
    const bool is_known = in.HasOwnTimeline() || row.track.name.empty();
    const int32_t number = timeline::StreamOf(row.track);
    return If(row.track.kind == TrackKind::kQueue && is_known && number >= 0, number);
  };
  return {
      {"kind",
       [](Row row) {
         return row.event.flags & timeline::kFrame ? "frame" : timeline::NameOf(row.event.kind);
       },
       "kernel, copy, fill, call, wait, lock_wait, condition_wait, range, frame, off_cpu, pause, "
       "mark, allocate, free, sample or counter."},
      {"name", [](Row row) { return If(!row.name.empty(), row.name); },
       "Of the kernel, call, range or counter."},
      {"rank", [](Row row) { return row.process.rank; }, "The rank."},
      {"pid", [](Row row, const Recording& in) { return If(in.HasOwnTimeline(), row.process.pid); },
       "The process."},
      {"track", &EventRow::track_label, "Its thread, queue or counter, as the timeline labels it."},
      {"at_ns", [](Row row, const Recording& in) { return row.event.begin_ns - in.start_ns; },
       "When it began, from the recording's start."},
      {"duration_ns", duration, "Its length. NULL for an instant, and if it was disturbed."},
      {"context_id", [](Row row) { return If(row.place.context != 0, row.place.context); },
       "Its ranges and call site, or the calls of a sample or wait."},
      {"dispatch_id", &EventRow::dispatch_id, "For a kernel, its row in dispatches."},
      {"bytes", bytes, "Copied, filled, allocated or freed."},
      {"gpu_id", gpu, "The GPU of its track."},
      {"stream", stream, "The stream or queue of its track."},
      {"step", [](Row row) { return If(row.place.step >= 0, row.place.step); },
       "The step that it began or was launched in."},
      {"flow", [](Row row) { return If(row.event.flow != 0, row.event.flow); },
       "The same, within a process, for a call and the GPU work that it launched."},
      {"disturbed", &EventRow::is_disturbed, "1 if counting held the program up as it began."}};
}

// Makes the rows of one reading of a timeline, which must see every event in order.
class EventRows {
 public:
  EventRows(const Recording& in, const Touched& touched)
      : in_(in),
        wants_ids_(touched.contains("events.dispatch_id")),
        held_until_(in.tables.Processes().size(), INT64_MIN) {
    for (uint32_t i = 0; i < in.tables.Tracks().size(); ++i)
      labels_.push_back(in.tables.TrackLabel(i));
    if (touched.contains("events.step") || touched.contains("events.context_id"))
      placer_.emplace(*in.events.timeline, in.events.summary.get());
    if (wants_ids_ && in.events.launches) finder_.emplace(*in.events.launches);
  }

  [[nodiscard]] bool NeedsEarlierEvents() const { return placer_ || (wants_ids_ && !finder_); }

  EventRow Add(const Event& event) {
    const timeline::Track& track = in_.tables.Tracks()[event.track];
    const bool is_flagged = (event.flags & timeline::kDisturbed) != 0;
    int64_t& held_until = held_until_[track.process];
    if (is_flagged && event.kind == EventKind::kPause)
      held_until = std::max(held_until, event.End());
    return {event,
            track,
            in_.tables.Processes()[track.process],
            event.kind == EventKind::kCounter ? track.name : in_.tables.Names()[event.name],
            labels_[event.track],
            placer_ ? placer_->Add(event) : timeline::Place(),
            event.kind == EventKind::kKernel ? DispatchOf(event) : std::nullopt,
            is_flagged || (!IsGpuWork(event.kind) && event.begin_ns < held_until)};
  }

 private:
  std::optional<int64_t> DispatchOf(const Event& kernel) {
    if (!finder_) return kernels_++;
    const std::optional<DispatchIndex> index = finder_->Find(kernel, in_.tables);
    return index ? std::optional(in_.events.launches->dispatches[*index].id) : std::nullopt;
  }

  const Recording& in_;
  bool wants_ids_;
  std::vector<int64_t> held_until_;  // By process.
  std::vector<std::string> labels_;
  std::optional<timeline::EventPlacer> placer_;
  std::optional<timeline::DispatchFinder> finder_;
  int64_t kernels_ = 0;
};

// Only the chunks that meet the window are read, unless a column depends on what came before.
void ReadEvents(const Recording& in, const Touched& touched, const Hints& hints,
                const std::function<void(const EventRow&)>& take) {
  if (!in.events.filter) return;
  const timeline::Window& selected = in.events.filter->GetWindow();
  timeline::Window hinted;
  if (hints.at_ns.first > 0) hinted.begin_ns = in.start_ns + hints.at_ns.first;
  if (hints.at_ns.second < INT64_MAX) hinted.end_ns = in.start_ns + hints.at_ns.second;
  timeline::Window read{std::max(selected.begin_ns, hinted.begin_ns),
                        std::min(selected.end_ns, hinted.end_ns)};
  EventRows rows(in, touched);
  if (rows.NeedsEarlierEvents() || in.events.filter->NeedsEarlierEvents())
    read.begin_ns = INT64_MIN;
  const auto takes = in.events.filter->NewReading();
  // The two may not overlap, and a long event still meet both.
  read.begin_ns = std::min(read.begin_ns, read.end_ns);
  in.events.timeline->ForEachInOrder(read, [&](const Event& event) {
    const EventRow row = rows.Add(event);
    if (takes(event) && selected.Meets(event) && hinted.Meets(event)) take(row);
  });
}

Source Contexts(Recordings& recordings) {
  using timeline::Context;
  const auto kind = [](const Context& own) -> std::string_view {
    constexpr std::array kNames{"native", "native", "python", "module", "operator"};
    return own.is_range ? "range" : kNames[static_cast<size_t>(own.frame.kind)];
  };
  const auto text = [](uint32_t timeline::StackFrame::*name) {
    return [name](const Context& own, const Recording& in) {
      return If(own.frame.*name != 0, std::string_view(in.tables.Names()[own.frame.*name]));
    };
  };
  const Shape<Context> shape{
      {"context_id", &Context::id, "The node."},
      {"parent_id", tables::IfAny(&Context::parent), "The one around it; NULL for the outermost."},
      {"kind", kind, "range, python, module, operator or native."},
      {"name", &Context::name, "Of the range, function, module or operator."},
      {"file", text(&timeline::StackFrame::file), "A function's source file, where it is known."},
      {"line", [](const Context& own) { return If(own.frame.line != 0, own.frame.line); },
       "The line in that file."},
      {"is_own", [](const Context& own) { return own.frame.is_own; },
       "1 for the user's own code, as opposed to an installed package's."},
      {"detail", text(&timeline::StackFrame::detail),
       "The shapes of an operator's inputs, or a module's class."}};
  return TableOf(recordings, "contexts", "Each node of the tree of ranges, calls and operators.",
                 shape, [](const Recording& in, const Touched&, const Hints&, const auto& take) {
                   timeline::EventPlacer placer(*in.events.timeline, nullptr);
                   in.events.timeline->ForEachInOrder(
                       {}, [&](const Event& event) { placer.Add(event); });
                   for (const Context& context : placer.Contexts()) take(context);
                 });
}

Source Steps(Recordings& recordings) {
  using timeline::Step;
  const auto process = [](const Step& step, const Recording& in) -> const timeline::Process& {
    return in.tables.Processes()[in.tables.Tracks()[step.range.track].process];
  };
  const Shape<Step> shape{
      {"step", &Step::number, "From 0 in each process."},
      {"rank", [=](const Step& step, const Recording& in) { return process(step, in).rank; },
       "The rank."},
      {"at_ns",
       [](const Step& step, const Recording& in) { return step.range.begin_ns - in.start_ns; },
       "When it began, from the recording's start."},
      {"duration_ns", [](const Step& step) { return If(step.is_true, step.range.duration_ns); },
       "Its wall time. NULL if recording cut it off or counting disturbed it."},
      {"gpu_ns", [](const Step& step) { return If(step.is_true, step.gpu_ns); },
       "The time of all GPU work that its process launched meanwhile. NULL likewise."},
      {"pid", [=](const Step& step, const Recording& in) { return process(step, in).pid; },
       "The process."}};
  const auto read = [](const Recording& in, const Touched&, const Hints&, const auto& take) {
    timeline::EventPlacer placer(*in.events.timeline, in.events.summary.get());
    in.events.timeline->ForEachInOrder({}, [&](const Event& event) { placer.Add(event); });
    for (const Step& step : placer.Steps()) {
      if (in.events.filter->TakesPlaceOf(step.range)) take(step);
    }
  };
  return TableOf(recordings, "steps", "Each of what analyze calls the steps.", shape, read);
}

struct Sample {
  Event reading;
  const timeline::Track* track = nullptr;
  std::optional<int64_t> duration_ns;
};

void ReadSamples(const Recording& in, const Touched&, const Hints&,
                 const std::function<void(const Sample&)>& take) {
  std::map<uint32_t, Sample> latest;  // By track.
  const auto close = [&](Sample& sample, int64_t end_ns) {
    sample.reading.duration_ns = end_ns - sample.reading.begin_ns;
    if (in.events.filter->TakesPlaceOf(sample.reading)) take(sample);
  };
  in.events.timeline->ForEachInOrder({}, [&](const Event& event) {
    const timeline::Track& track = in.tables.Tracks()[event.track];
    if (event.kind != EventKind::kCounter || track.kind != TrackKind::kGpuCounter) return;
    if (event.duration_ns > 0) {  // The timer's, between which there may be gaps.
      Sample own{event, &track, event.duration_ns};
      return close(own, event.End());
    }
    Sample& sample = latest[event.track];
    sample.duration_ns = event.begin_ns - sample.reading.begin_ns;
    if (sample.track) close(sample, event.begin_ns);
    sample = {event, &track};
  });
  for (auto& [track, sample] : latest) close(sample, in.events.timeline->GetFacts().span.end_ns);
}

Shape<Sample> SampleShape() {
  using Row = const Sample&;
  return {
      {"gpu_id", [](Row row) { return row.track->gpu; }, "The GPU."},
      {"at_ns", [](Row row, const Recording& in) { return row.reading.begin_ns - in.start_ns; },
       "When it was read, from the recording's start."},
      {"duration_ns", &Sample::duration_ns,
       "The time that it is the mean of, or else until the next reading; NULL for the last."},
      {"name", [](Row row) { return std::string_view(row.track->name); }, "The counter."},
      {"value", [](Row row) { return row.reading.value; }, "What it read."},
      {"unit",
       [](Row row) { return If<std::string_view>(!row.track->unit.empty(), row.track->unit); },
       "The value's unit."},
      {"rank",
       [](Row row, const Recording& in) { return in.tables.Processes()[row.track->process].rank; },
       "The rank that read it."}};
}

}  // namespace

std::vector<Source> TimelineSourcesOf(Recordings& recordings) {
  return {TableOf(recordings, "events", "Each selected event of the timeline.", EventShape(),
                  ReadEvents),
          Contexts(recordings), Steps(recordings),
          TableOf(recordings, "samples", "Each reading of a GPU's counter tracks.", SampleShape(),
                  ReadSamples)};
}

}  // namespace ridge::sql

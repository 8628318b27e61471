#include "vulkan/sink.hpp"

#include <utility>

#include "base/format.hpp"
#include "core/gpu_work.hpp"
#include "core/sites/call_site.hpp"

namespace ridge::collector::vulkan {
namespace {

using record::EventKind;

record::Event Slice(EventKind kind, Interval time, uint32_t track) {
  return {.begin_ns = time.begin_ns,
          .duration_ns = time.end_ns - time.begin_ns,
          .track = track,
          .kind = kind};
}

}  // namespace

Sink::Sink(Tracer& tracer) : tracer_(&tracer) {
  tracer.NumberGpusFrom(record::kFirstVulkanId);
  if (tracer.Settings().profiles) session_.emplace(tracer);
  wanted_ = {.dispatches = true,
             .timeline = tracer.HasLauncher(),
             .counts = session_ && !session_->settings.plan.passes.empty()};
}

Kernel& Sink::KernelOf(const Shader& shader) {
  return session_->selector.KernelOf(shader.name, shader.hash);
}

bool Sink::Follows(const Shader& shader) { return !session_ || KernelOf(shader).selected; }

uint32_t Sink::Site() { return wanted_.timeline ? CallSite(*tracer_) : 0; }

bool Sink::Take(Work& work) {
  if (!session_ || !work.command->shader) {
    if (!tracer_->IsRecording()) return false;
    work.launch.thread = tracer_->ThisThread() + 1;
    if (work.command->shader) work.launch.sequence = tracer_->NextSequence();
    return true;
  }
  Selector& selector = session_->selector;
  if (!selector.IsOpen(work.queue.gpu)) return false;
  const std::optional<uint32_t> ranges = selector.TakeRanges(NamesOf(*work.labels));
  if (!ranges) return false;
  std::optional<Candidate> candidate = selector.Take(KernelOf(*work.command->shader));
  if (!candidate) return false;
  work.launch = std::move(candidate->launch);
  work.launch.ranges = *ranges;
  return true;
}

void Sink::AddDevice(const record::Device& device) {
  session_ ? session_->recorder.AddDevice(device) : tracer_->AddDevice(device);
}

uint32_t Sink::AddQueue(QueueId queue) {
  return tracer_->Queue(queue.gpu, queue.number, Format("Queue {}", queue.number));
}

void Sink::AddWork(Work& work) {
  const Command& command = *work.command;
  if (session_ && command.shader) return AddLaunch(work);
  if (!work.time) return tracer_->CountDropped(1);
  record::Event event = Slice(EventKind::kKernel, *work.time, work.queue.track);
  event.flow = work.submit_call;
  event.stack = tracer_->Stack(NamesOf(*work.labels));
  event.thread = work.launch.thread;
  event.site = command.site;
  if (command.shader) {
    event.name = tracer_->Name(command.shader->name);
    event.detail = tracer_->Shape(work.Shape());
    event.launch = tracer_->LaunchId(work.launch.sequence);
  } else {
    event.kind = command.kind == Command::Kind::kCopy ? EventKind::kCopy : EventKind::kFill;
    event.name = tracer_->Name(command.name);
    event.value = static_cast<double>(command.bytes.value_or(0));
    if (!command.bytes) {
      AddNote("unknown_bytes",
              "The bytes of copies leave out compressed, depth and swapchain images.");
    }
  }
  tracer_->Add(event);
}

// The recorder makes the event. A launch without a time is kept for its readings.
void Sink::AddLaunch(Work& work) {
  record::Launch& launch = work.launch;
  const Interval time = work.time.value_or(Interval{work.submitted_ns, work.submitted_ns});
  launch.gpu = work.queue.gpu;
  launch.stream = work.queue.number;
  launch.flow = work.submit_call;
  launch.site = work.command->site;
  launch.shape = session_->recorder.InternShape(work.Shape());
  launch.start_ns = time.begin_ns;
  launch.duration_ns = time.end_ns - time.begin_ns;
  launch.disturbed = work.is_counted;
  launch.uncountable = true;  // By the passes of the launcher's plan.
  if (work.invocations) {
    AddReading({{"vulkan__invocations"}, {static_cast<double>(*work.invocations)}}, launch);
  }
  AddReading(work.command->shader->statistics, launch);
  AddReading(work.counters, launch);
  session_->recorder.AddLaunch(std::move(launch));
}

void Sink::AddReading(const Figures& figures, record::Launch& launch) {
  if (figures.values.empty()) return;
  const auto planned = static_cast<uint32_t>(session_->settings.plan.passes.size());
  launch.readings.push_back(
      {planned + session_->recorder.InternPass(figures.names), figures.values});
}

void Sink::AddLabel(const Label& label) {
  if (!label.covered || !wanted_.timeline) return;
  record::Event event = Slice(EventKind::kRange, *label.covered, label.track);
  event.name = tracer_->Name(label.name);
  if (!label.has_ended) event.flags |= record::kUnfinished;
  tracer_->Add(event);
}

void Sink::AddCall(const Call& call) {
  if (!wanted_.timeline || tracer_->Settings().without_calls || !tracer_->IsRecording()) return;
  record::Event event =
      Slice(call.waits ? EventKind::kWait : EventKind::kCall, call.time, tracer_->ThisThread());
  event.name = tracer_->Name(call.name);
  event.flow = call.id;
  event.site = Site();
  tracer_->Add(event);
}

void Sink::AddDisturbance(Interval time) { tracer_->AddDisturbance(time.begin_ns, time.end_ns); }

uint32_t Sink::TrackOf(const Allocation& allocation) {
  return MemoryTrack(
      *tracer_, allocation.gpu,
      allocation.is_on_host ? collector::Memory::kPinned : collector::Memory::kDevice);
}

void Sink::Allocate(const Allocation& allocation) {
  tracer_->Allocate(TrackOf(allocation), Tracer::Now(), allocation.handle, allocation.bytes,
                    Site());
}

void Sink::Free(const Allocation& allocation) {
  tracer_->Free(TrackOf(allocation), Tracer::Now(), allocation.handle);
}

void Sink::AddNote(const char* code, const std::string& message) {
  if (session_) return session_->recorder.AddNote(code, message);
  if (tracer_) tracer_->AddNote(code, message);
}

void Sink::Flush() {
  if (session_) session_->recorder.Flush();
}

void Sink::Finish() {
  if (session_) session_->recorder.Finish();
}

}  // namespace ridge::collector::vulkan

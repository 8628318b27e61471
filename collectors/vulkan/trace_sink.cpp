#include "base/format.hpp"
#include "core/gpu_work.hpp"
#include "core/tracer.hpp"
#include "vulkan/sink.hpp"

namespace ridge::collector::vulkan {
namespace {

using record::EventKind;

class TraceSink : public Sink {
 public:
  explicit TraceSink(Tracer& tracer) : tracer_(tracer) {}

  [[nodiscard]] Wishes Wanted() const override { return {.dispatches = true, .transfers = true}; }
  bool Follows(const Shader& /*shader*/) override { return true; }
  bool Take(Work& /*work*/) override { return tracer_.IsRecording(); }

  void AddDevice(const record::Device& device) override { tracer_.AddDevice(device); }

  void AddWork(Work& work) override {
    if (!work.time) return tracer_.CountDropped(1);
    const Command& command = *work.command;
    record::Event event = Slice(*work.time, Track(work.queue));
    event.flow = work.submit_call;
    event.stack = tracer_.Stack(NamesOf(*work.labels));
    if (command.kind == Command::Kind::kDispatch) {
      event.name = tracer_.Name(command.shader->name);
      event.detail = tracer_.Shape(work.Shape());
    } else {
      event.kind = command.kind == Command::Kind::kCopy ? EventKind::kCopy : EventKind::kFill;
      event.name = tracer_.Name(command.name);
      event.value = static_cast<double>(command.bytes.value_or(0));
      if (!command.bytes) {
        AddNote("unknown_bytes",
                "The bytes of copies leave out compressed, depth and swapchain images.");
      }
    }
    tracer_.Add(event);
  }

  void AddLabel(QueueId queue, const Label& label) override {
    if (!label.covered) return;
    record::Event event = Slice(*label.covered, Track(queue));
    event.kind = EventKind::kRange;
    event.name = tracer_.Name(label.name);
    if (!label.has_ended) event.flags |= record::kUnfinished;
    tracer_.Add(event);
  }

  void AddCall(const Call& call) override {
    if (tracer_.Settings().without_calls || !tracer_.IsRecording()) return;
    record::Event event = Slice(call.time, tracer_.ThisThread());
    event.kind = call.waits ? EventKind::kWait : EventKind::kCall;
    event.name = tracer_.Name(call.name);
    event.flow = call.id;
    tracer_.Add(event);
  }

  void Allocate(const Allocation& allocation) override {
    tracer_.Allocate(Track(allocation), Tracer::Now(), allocation.handle, allocation.bytes);
  }

  void Free(const Allocation& allocation) override {
    tracer_.Free(Track(allocation), Tracer::Now(), allocation.handle);
  }

  void AddNote(const char* code, const std::string& message) override {
    tracer_.AddNote(code, message);
  }

 private:
  static record::Event Slice(Interval time, uint32_t track) {
    return {.begin_ns = time.begin_ns, .duration_ns = time.end_ns - time.begin_ns, .track = track};
  }

  uint32_t Track(QueueId queue) {
    return tracer_.Queue(queue.gpu, queue.number, Format("Queue {}", queue.number));
  }

  uint32_t Track(const Allocation& allocation) {
    return MemoryTrack(
        tracer_, allocation.gpu,
        allocation.is_on_host ? collector::Memory::kPinned : collector::Memory::kDevice);
  }

  Tracer& tracer_;
};

}  // namespace

std::unique_ptr<Sink> MakeTraceSink() {
  Tracer* tracer = Tracer::Get();
  return tracer ? std::make_unique<TraceSink>(*tracer) : nullptr;
}

}  // namespace ridge::collector::vulkan

#include "core/sites/torch_operators.hpp"

#include <algorithm>
#include <bit>
#include <span>
#include <string>
#include <string_view>

#include "core/sites/loaded_files.hpp"
#include "record/hash.hpp"
#include "record/torch_engine.hpp"

namespace ridge::collector {
namespace {

using record::kEnginePrefix;

// "[4, 8], [8]".
std::string ShapesText(std::span<const int64_t> numbers) {
  std::string text;
  bool is_open = false;
  for (const int64_t number : numbers) {
    if (!text.empty() && (number >= 0 || !is_open)) text += ", ";
    if (!is_open) text += '[';
    is_open = number >= 0;
    text += is_open ? std::to_string(number) : "]";
  }
  return text;
}

}  // namespace

// It holds copies, as a greenlet that yields inside an operator moves the call out of the stack.
struct TorchOperators::Running {
  const TorchCall* call;  // Only to know its end by.
  uint64_t frame;         // The Python frame that called it.
  uint32_t site;          // 0 until it is needed. It has no shapes.
  uint32_t parent;        // Known with it.
  uint32_t cause;         // Of a backward node: the site of its forward operator.
  bool is_engines;
  uint8_t name_size;
  uint8_t shape_count;
  std::array<char, 101> name;
  std::array<int64_t, 28> shapes;
};

// It has no constructor or destructor, as operators may run at any time in a thread's life.
struct TorchOperators::Thread {
  size_t depth;
  uint32_t last_cause;
  bool is_engines;
  std::array<Running, 32> running;

  Running* Innermost(const TorchCall& call) {
    return depth > 0 && running[depth - 1].call == &call ? &running[depth - 1] : nullptr;
  }
  // Forgets the operators of another greenlet, whose frames cannot be read now.
  void KeepThoseAround(uint64_t frame, const PythonFrames& python) {
    while (depth > 0 && !python.IsWithin(frame, running[depth - 1].frame)) --depth;
  }
};

struct TorchOperators::Observers {
  TorchApi api;
  uint64_t operators = api.Observe(TorchApi::Scope::kOperator, OnOperator, OnEnd);
  uint64_t backward = api.Observe(TorchApi::Scope::kBackward, OnBackward, OnEnd);
};

std::atomic<TorchOperators*> TorchOperators::following_ = nullptr;
const TorchOperators::Observers* TorchOperators::observers_ = nullptr;

TorchOperators::Thread& TorchOperators::ThisThread() {
  thread_local Thread thread;
  return thread;
}

void TorchOperators::Follow() {
  if (has_found_.load(std::memory_order_relaxed) || !python_.IsReadable()) return;
  const uint64_t look = ++looks_;
  if (!std::has_single_bit(look) && look % 1024 != 0) return;
  const std::string path = LoadedPathOf("libtorch_cpu.so");
  if (path.empty() || has_found_.exchange(true)) return;
  if (!observers_) {
    const std::optional<TorchApi> api = TorchApi::Load(path);
    if (!api) {
      return tracer_.AddNote("unknown_pytorch",
                             "Operators are left out, and backward kernels have no line, as Ridge "
                             "follows only PyTorch 2.2 to 2.14.");
    }
    observers_ = new Observers{*api};
  }
  SetObserving(true);  // The parent of a fork may have stopped.
  following_ = this;
}

void TorchOperators::SetObserving(bool observes) const {
  for (const uint64_t handle : {observers_->operators, observers_->backward})
    observers_->api.SetObserving(handle, observes);
}

void TorchOperators::Stop() {
  if (const TorchOperators* self = following_.exchange(nullptr)) self->SetObserving(false);
}

bool TorchOperators::IsBackwardThread() { return ThisThread().is_engines; }
int64_t TorchOperators::NextSequence() const { return observers_->api.NextSequence(); }

void TorchOperators::LeaveToParent() {
  if (following_.exchange(nullptr)) ThisThread().depth = ThisThread().last_cause = 0;
}

TorchOperators::Running* TorchOperators::Push(Thread& thread, const TorchCall& call) {
  // One that is not on this thread's stack may end on another thread, and be gone unnoticed.
  constexpr uintptr_t kNearby = 1 << 15;
  const uintptr_t distance =
      reinterpret_cast<uintptr_t>(&call) - reinterpret_cast<uintptr_t>(__builtin_frame_address(0));
  if (distance > kNearby) return nullptr;
  const uint64_t frame = python_.Top();
  thread.KeepThoseAround(frame, python_);
  if (thread.depth == thread.running.size()) return nullptr;
  Running& running = thread.running[thread.depth++];
  running.call = &call;
  running.frame = frame;
  running.site = running.cause = running.shape_count = 0;
  std::string_view name = observers_->api.NameOf(call);
  running.is_engines = name.starts_with(kEnginePrefix);
  running.name_size = name.copy(running.name.data(), running.name.size(),
                                running.is_engines ? kEnginePrefix.size() : 0);
  return &running;
}

TorchApi::NoState TorchOperators::OnOperator(const TorchCall& call) {
  TorchOperators* const self = following_;
  if (Running* running = self ? self->Push(ThisThread(), call) : nullptr)
    running->shape_count = observers_->api.ReadShapes(call, running->shapes);
  return {};
}

TorchApi::NoState TorchOperators::OnBackward(const TorchCall& call) {
  TorchOperators* const self = following_;
  if (!self) return {};
  Thread& thread = ThisThread();
  const TorchApi& api = observers_->api;
  // A node that stores a parameter's gradient has no number. It follows the one that worked it out.
  if (const int64_t sequence = api.SequenceOf(call); sequence >= 0) {
    uint64_t tag = 0;
    const uint64_t origin = self->OriginOf(api.ForwardThreadOf(call), sequence, tag);
    thread.last_cause = origin >> 32 == tag ? static_cast<uint32_t>(origin) : 0;
  }
  Running* running = thread.depth > 0 ? &thread.running[thread.depth - 1] : nullptr;
  if (!running || !running->is_engines) running = self->Push(thread, call);
  if (!running) return {};
  thread.is_engines |= running->frame == 0;
  running->cause = thread.last_cause;
  running->site = 0;
  return {};
}

void TorchOperators::OnEnd(const TorchCall& call, void* /*state*/) {
  Thread& thread = ThisThread();
  const Running* const running = thread.Innermost(call);
  if (!running) return;
  TorchOperators* const self = following_;
  const int64_t sequence = observers_->api.SequenceOf(call);
  if (self && sequence >= 0 && running->cause == 0) self->AddOrigins(thread, sequence);
  --thread.depth;
}

// Operators that call each other have one number. The innermost, which ends first, made the node.
void TorchOperators::AddOrigins(Thread& thread, int64_t first) {
  const TorchApi& api = observers_->api;
  const int64_t end = std::min(api.NextSequence(), first + kMostNodes);
  if (end == first || !tracer_.IsRecording() ||
      python_.Top() != thread.running[thread.depth - 1].frame)
    return;
  uint64_t tag = 0;
  const uint64_t last = OriginOf(api.ThisThread(), end - 1, tag);
  if (last >> 32 != tag) SetOrigins(first, end, SiteOf(thread, thread.depth));
}

void TorchOperators::SetOrigins(int64_t first, int64_t end, uint32_t site) {
  for (int64_t sequence = first; sequence < end; ++sequence) {
    uint64_t tag = 0;
    std::atomic<uint64_t>& origin = OriginOf(observers_->api.ThisThread(), sequence, tag);
    if (origin.load(std::memory_order_relaxed) >> 32 != tag)
      origin.store(tag << 32 | site, std::memory_order_relaxed);
  }
}

std::atomic<uint64_t>& TorchOperators::OriginOf(uint64_t thread, int64_t sequence, uint64_t& tag) {
  const uint64_t number = thread * 0x9e3779b1 + sequence;
  tag = static_cast<uint32_t>(number) | 1;
  return origins_[number % origins_.size()];
}

uint32_t TorchOperators::ParentOf(Thread& thread, size_t depth) {
  const Running& running = thread.running[depth - 1];
  if (running.cause != 0) return running.cause;
  return depth == 1 ? python_.Append(0, 0, running.frame)
                    : python_.Append(SiteOf(thread, depth - 1), thread.running[depth - 2].frame,
                                     running.frame);
}

uint32_t TorchOperators::SiteOf(Thread& thread, size_t depth) {
  Running& running = thread.running[depth - 1];
  if (running.site != 0) return running.site;
  running.parent = ParentOf(thread, depth);
  return running.site = Append(running.parent, {running.name.data(), running.name_size}, {});
}

uint32_t TorchOperators::Append(uint32_t parent, std::string_view name,
                                std::span<const int64_t> shapes) {
  const uint64_t plain = Mix(record::Hash(name), parent);
  uint64_t hash = plain;
  for (const int64_t number : shapes) hash = Mix(hash, number);
  if (const std::optional<uint32_t> known = cache_.Find(hash)) return *known;
  // Shapes that never repeat would make the tree grow for as long as the program runs.
  constexpr uint8_t kMostShapes = 32;
  if (!shapes.empty()) {
    std::atomic<uint8_t>& count = shape_counts_[plain % shape_counts_.size()];
    if (count >= kMostShapes) return Append(parent, name, {});
    ++count;
  }
  return cache_.Get(hash, [&] {
    return tracer_.Frame(
        record::StackFrame{.parent = parent,
                           .name = tracer_.Name(name),
                           .detail = shapes.empty() ? 0 : tracer_.Name(ShapesText(shapes)),
                           .kind = record::FrameKind::kOperator});
  });
}

TorchOperators::Sites TorchOperators::SitesNow() {
  Thread& thread = ThisThread();
  const uint64_t top = python_.Top();
  thread.KeepThoseAround(top, python_);
  if (thread.depth == 0) return {};
  const Running& running = thread.running[thread.depth - 1];
  const uint32_t plain = SiteOf(thread, thread.depth);
  const uint32_t shaped = Append(running.parent, {running.name.data(), running.name_size},
                                 {running.shapes.data(), running.shape_count});
  return {python_.Append(plain, running.frame, top), python_.Append(shaped, running.frame, top)};
}

}  // namespace ridge::collector

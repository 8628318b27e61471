#include "core/tracer.hpp"

#include <algorithm>
#include <array>
#include <cerrno>
#include <cstdlib>
#include <thread>
#include <utility>

#include <pthread.h>
#include <sys/prctl.h>
#include <unistd.h>

#include "base/job_rank.hpp"
#include "base/thread_id.hpp"
#include "record/codec.hpp"

namespace ridge::collector {
namespace {

using record::Message;
using record::TrackKind;

// Names such as "step 4711" never repeat, and must not pile up in the program.
constexpr size_t kMostRemembered = size_t{1} << 16;

enum class Start : uint8_t { kNotYet, kUnderWay, kDone };
std::atomic<Start> start = Start::kNotYet;
Tracer* the_tracer = nullptr;

Tracer* MakeTracer() noexcept {
  [[maybe_unused]] static const int registered = pthread_atfork(nullptr, nullptr, [] {
    if (start == Start::kDone && the_tracer) the_tracer->LeaveToParent();
    start = Start::kNotYet;
  });
  const char* folder = std::getenv(record::kSessionVariable);
  try {
    return folder ? new Tracer(folder) : nullptr;
  } catch (const std::exception&) {
    return nullptr;  // The launcher has ended.
  }
}

}  // namespace

class Tracer::Lock {
 public:
  explicit Lock(Tracer& tracer) : state_(tracer.lock_state_) {
    if (int expected = kFree; state_.compare_exchange_strong(expected, kHeld)) return;
    while (state_.exchange(kAwaited) != kFree) state_.wait(kAwaited);
  }
  ~Lock() {
    if (state_.exchange(kFree) == kAwaited) state_.notify_one();
  }
  Lock(const Lock&) = delete;
  Lock& operator=(const Lock&) = delete;

 private:
  static constexpr int kFree = 0, kHeld = 1, kAwaited = 2;
  std::atomic<int>& state_;
};

Tracer* Tracer::Get() noexcept {
  while (start.load(std::memory_order_acquire) != Start::kDone) {
    if (Start expected = Start::kNotYet;
        start.compare_exchange_strong(expected, Start::kUnderWay)) {
      const int programs_errno = errno;
      the_tracer = MakeTracer();
      errno = programs_errno;
      start = Start::kDone;
    } else {
      std::this_thread::yield();
    }
  }
  return the_tracer;
}

Tracer::Tracer(const std::filesystem::path& session_folder)
    : folder_(session_folder),
      settings_(record::ReadSettings(folder_)),
      status_(record::MapLiveStatus(folder_)),
      open_by_program_(!settings_.paused),
      spool_(session_folder) {
  Define({.processes = {{getpid(), RankFromEnvironment().value_or(kOnlyProcess).rank,
                         program_invocation_short_name}}});
  Process();  // So that track 0 exists, whatever is dropped later.
}

void Tracer::LeaveToParent() {
  lock_state_ = 0;
  spool_.Leave();
}

bool Tracer::IsOpen(int64_t lead_ns) const {
  if (status_->visitors > 0 && status_->visits != stopped_visit_) return true;
  if (is_unscheduled_) return open_by_program_;
  const int64_t now_ns = Now();
  return open_by_program_ && settings_.schedule.Meets(now_ns, now_ns + lead_ns);
}

void Tracer::SetOpenByProgram(bool open) {
  open_by_program_ = open;
  stopped_visit_ = open ? 0 : status_->visits.load();
  Send(open ? Message::kStart : Message::kStop, {.begin_ns = Now()});
}

bool Tracer::Define(const record::TraceDefinitions& definitions) {
  return spool_.Write(Message::kDefinitions, record::Encode(definitions));
}

void Tracer::Write(Message type, std::string_view bytes) {
  const Lock lock(*this);
  spool_.Write(type, bytes);
}

void Tracer::Send(Message type, const record::Event& event) {
  Write(type, {reinterpret_cast<const char*>(&event), sizeof event});
}

// Taken late, so that libraries without launches leave no gaps among the files.
uint32_t Tracer::GuestNumber() {
  if (guest_number_ < 0) {
    const Lock lock(*this);
    if (guest_number_ < 0) guest_number_ = status_->guests++;
  }
  return guest_number_;
}

void Tracer::AddLog(const record::ProcessLog& piece) {
  const std::string bytes = record::Encode(piece);
  const Lock lock(*this);
  spool_.LeaveRatherThanDrop();
  spool_.Write(Message::kLog, bytes);
}

bool Tracer::HasLauncher() {
  const bool is_alive = record::HasLauncher(folder_);
  const Lock lock(*this);
  if (!is_alive) spool_.Leave();
  return spool_.IsConnected();
}

uint32_t Tracer::Name(std::string_view text) {
  constexpr size_t kLongestName = size_t{1} << 18;
  text = text.substr(0, kLongestName);
  const Lock lock(*this);
  if (const auto known = recent_names_.find(text); known != recent_names_.end()) {
    return known->second;
  }
  if (!Define({.names = {std::string(text)}})) return 0;
  if (recent_names_.size() >= kMostRemembered) recent_names_.clear();
  recent_names_.emplace(text, ++name_count_);
  return name_count_;
}

uint32_t Tracer::Shape(const record::Shape& shape) {
  const Lock lock(*this);
  if (const auto known = shapes_.find(shape); known != shapes_.end()) return known->second;
  if (!Define({.shapes = {shape}})) return 0;
  return shapes_.emplace(shape, shapes_.size() + 1).first->second;
}

uint32_t Tracer::Stack(const std::vector<std::string>& names) {
  uint32_t stack = 0;
  for (const std::string& text : names) stack = Frame(record::StackFrame{stack, Name(text)});
  return stack;
}

uint32_t Tracer::Frame(const record::StackFrame& frame) {
  const Lock lock(*this);
  if (const auto known = recent_stacks_.find(frame); known != recent_stacks_.end())
    return known->second;
  if (!Define({.stacks = {frame}})) return frame.parent;
  if (recent_stacks_.size() >= kMostRemembered) recent_stacks_.clear();
  return recent_stacks_[frame] = ++stack_count_;
}

uint32_t Tracer::Frame(const record::SourceFrame& frame) {
  const std::string bytes = record::Encode(frame);
  const Lock lock(*this);
  return spool_.Write(Message::kSourceFrame, bytes) ? ++stack_count_ : frame.parent;
}

uint32_t Tracer::TrackNumber(record::Track track) {
  auto key = std::tuple(track.kind, track.gpu, track.id,
                        track.kind == TrackKind::kQueue ? "" : track.name);
  const Lock lock(*this);
  if (const auto known = tracks_.find(key); known != tracks_.end()) return known->second;
  if (!Define({.tracks = {std::move(track)}})) return 0;
  return tracks_.emplace(std::move(key), tracks_.size()).first->second;
}

uint32_t Tracer::ThisThread() {
  thread_local std::pair<const Tracer*, uint32_t> known;
  if (known.first != this || known.second == 0) {
    std::array<char, 16> name{};
    prctl(PR_GET_NAME, name.data());
    known = {this, TrackNumber({.kind = TrackKind::kThread,
                                .id = static_cast<uint64_t>(ThreadId()),
                                .name = name.data()})};
  }
  return known.second;
}

uint32_t Tracer::Process() { return TrackNumber({.kind = TrackKind::kProcess}); }

uint32_t Tracer::Queue(int32_t gpu, uint64_t id, std::string_view name) {
  return TrackNumber(
      {.kind = TrackKind::kQueue, .gpu = first_gpu_ + gpu, .id = id, .name = std::string(name)});
}

uint32_t Tracer::GpuCounter(int32_t gpu, std::string_view name, std::string_view unit) {
  return TrackNumber({.kind = TrackKind::kGpuCounter,
                      .gpu = first_gpu_ + gpu,
                      .name = std::string(name),
                      .unit = std::string(unit)});
}

void Tracer::Allocate(uint32_t memory, int64_t time_ns, uint64_t address, uint64_t bytes,
                      uint32_t site) {
  Send(Message::kAllocate, {.begin_ns = time_ns,
                            .flow = address,
                            .value = static_cast<double>(bytes),
                            .track = memory,
                            .site = site});
}

void Tracer::Free(uint32_t memory, int64_t time_ns, uint64_t address) {
  Send(Message::kFree, {.begin_ns = time_ns, .flow = address, .track = memory});
}

uint64_t Tracer::Open(record::Event slice) {
  slice.flow = ++last_range_;
  slice.begin_ns = Now();
  Send(Message::kOpenRange, slice);
  return slice.flow;
}

uint64_t Tracer::OpenRange(uint32_t track, std::string_view name) {
  return Open({.track = track, .name = Name(name), .kind = record::EventKind::kRange});
}

record::Event Tracer::DisturbedSlice(int64_t begin_ns, int64_t end_ns) {
  return {.begin_ns = begin_ns,
          .duration_ns = end_ns - begin_ns,
          .track = Process(),
          .name = Name("Disturbed by counting"),
          .kind = record::EventKind::kPause,
          .flags = record::kDisturbed};
}

uint64_t Tracer::OpenDisturbance() { return Open(DisturbedSlice(0, 0)); }

void Tracer::AddDisturbance(int64_t begin_ns, int64_t end_ns) {
  if (end_ns > begin_ns) Add(DisturbedSlice(begin_ns, end_ns));
}

void Tracer::CloseRange(uint64_t handle) {
  Send(Message::kCloseRange, {.begin_ns = Now(), .flow = handle});
}

void Tracer::AddWait(record::Event wait, std::span<const uint64_t> callers) {
  wait.flow = ThreadId();
  struct {
    record::Event wait;
    std::array<uint64_t, kMostCallers> callers;
  } message{wait, {}};
  callers = callers.first(std::min(callers.size(), kMostCallers));
  std::ranges::copy(callers, message.callers.begin());
  Write(Message::kWait,
        {reinterpret_cast<const char*>(&message), sizeof wait + callers.size_bytes()});
}

void Tracer::AddMappings(std::string_view text) { Write(Message::kMappings, text); }

void Tracer::Announce(const record::TraceDefinitions& facts) {
  Write(Message::kDefinitions, record::Encode(facts));
}

void Tracer::NoteOmittedWork() {
  if (!has_omitted_work_.exchange(true)) Announce({.omits_gpu_work = true});
}

void Tracer::CountDropped(uint64_t events) {
  const Lock lock(*this);
  spool_.CountDropped(events);
}

}  // namespace ridge::collector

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

#include "base/file.hpp"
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
  [[maybe_unused]] static const int registered =
      pthread_atfork(nullptr, nullptr, [] { start = Start::kNotYet; });
  const char* folder = std::getenv(record::kTraceVariable);
  try {
    return folder ? new Tracer(folder) : nullptr;
  } catch (const std::exception&) {
    return nullptr;  // The launcher has ended, or will find the spool that failed.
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
    : settings_(record::Decode<record::TraceSettings>(
          ReadSmallFile(session_folder / record::kTraceSettingsFile))),
      open_by_program_(!settings_.paused),
      spool_(session_folder) {
  Define({.processes = {{getpid(), RankFromEnvironment().value_or(JobRank{}).rank,
                         program_invocation_short_name}}});
  Process();  // So that track 0 exists, whatever is dropped later.
}

bool Tracer::IsRecording() const {
  constexpr int64_t kLeadNs = 250'000'000;
  if (!open_by_program_) return false;
  const int64_t now_ns = Now();
  return settings_.schedule.Meets(now_ns, now_ns + kLeadNs);
}

void Tracer::SetOpenByProgram(bool open) {
  open_by_program_ = open;
  Send(open ? Message::kStart : Message::kStop, {.begin_ns = Now()});
}

bool Tracer::Define(const record::TraceDefinitions& definitions) {
  return spool_.Write(Message::kDefinitions, record::Encode(definitions));
}

void Tracer::Send(Message type, const record::Event& event) {
  const Lock lock(*this);
  spool_.Write(type, {reinterpret_cast<const char*>(&event), sizeof event});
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
  for (const std::string& text : names) {
    const record::StackFrame frame{stack, Name(text)};
    const uint64_t key = uint64_t{frame.parent} << 32 | frame.name;
    const Lock lock(*this);
    if (const auto known = recent_stacks_.find(key); known != recent_stacks_.end()) {
      stack = known->second;
    } else if (Define({.stacks = {frame}})) {
      if (recent_stacks_.size() >= kMostRemembered) recent_stacks_.clear();
      recent_stacks_[key] = stack = ++stack_count_;
    }
  }
  return stack;
}

uint32_t Tracer::TrackNumber(record::Track track) {
  auto key = std::tuple(track.kind, track.gpu, track.id, track.name);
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

uint32_t Tracer::Thread(int32_t thread_id) {
  return TrackNumber({.kind = TrackKind::kThread, .id = static_cast<uint64_t>(thread_id)});
}

uint32_t Tracer::Process() { return TrackNumber({.kind = TrackKind::kProcess}); }

uint32_t Tracer::Queue(int32_t gpu, uint64_t id, std::string_view name) {
  return TrackNumber({.kind = TrackKind::kQueue, .gpu = gpu, .id = id, .name = std::string(name)});
}

uint32_t Tracer::GpuCounter(int32_t gpu, std::string_view name, std::string_view unit) {
  return TrackNumber({.kind = TrackKind::kGpuCounter,
                      .gpu = gpu,
                      .name = std::string(name),
                      .unit = std::string(unit)});
}

void Tracer::Allocate(uint32_t memory, int64_t time_ns, uint64_t address, uint64_t bytes) {
  Send(
      Message::kAllocate,
      {.begin_ns = time_ns, .flow = address, .value = static_cast<double>(bytes), .track = memory});
}

void Tracer::Free(uint32_t memory, int64_t time_ns, uint64_t address) {
  Send(Message::kFree, {.begin_ns = time_ns, .flow = address, .track = memory});
}

uint64_t Tracer::OpenRange(uint32_t track, std::string_view name) {
  record::Event range{
      .flow = ++last_range_, .track = track, .name = Name(name), .kind = record::EventKind::kRange};
  range.begin_ns = Now();
  Send(Message::kOpenRange, range);
  return range.flow;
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
  const Lock lock(*this);
  spool_.Write(Message::kWait,
               {reinterpret_cast<const char*>(&message), sizeof wait + callers.size_bytes()});
}

void Tracer::AddMappings(std::string_view text) {
  const Lock lock(*this);
  spool_.Write(Message::kMappings, text);
}

void Tracer::AddDevice(record::Device device) {
  const Lock lock(*this);
  Define({.devices = {std::move(device)}});
}

void Tracer::AddNote(std::string code, std::string message) {
  const Lock lock(*this);
  Define({.notes = {{std::move(code), std::move(message)}}});
}

void Tracer::CountDropped(uint64_t events) { spool_.CountDropped(events); }

}  // namespace ridge::collector

#pragma once

#include <atomic>
#include <cstdint>
#include <filesystem>
#include <functional>
#include <map>
#include <memory>
#include <span>
#include <string>
#include <string_view>
#include <tuple>
#include <unordered_map>
#include <vector>

#include "record/session.hpp"
#include "record/source_frame.hpp"
#include "record/spool.hpp"
#include "record/trace.hpp"

namespace ridge::collector {

// A guest library's end of the stream. It copies events into memory that the launcher shares,
// which then selects, compresses and stores them: nothing here needs flushing. Any thread may call
// it, and events may come late and in any order. Each library in a process has its own.
class Tracer {
 public:
  // Null unless the program runs under Ridge. It is never destroyed. A forked child gets a
  // new one, to which the parent's numbers mean nothing.
  static Tracer* Get() noexcept;

  // Throws Error.
  explicit Tracer(const std::filesystem::path& session_folder);
  // In a forked child, so that whatever still holds this one writes nothing.
  void LeaveToParent();

  // The clock of every event: CLOCK_MONOTONIC.
  static int64_t Now() { return record::SteadyNanoseconds(); }

  [[nodiscard]] const record::Settings& Settings() const { return settings_; }
  [[nodiscard]] record::LiveStatus& Status() const { return *status_; }

  // Whether work that is launched now, or within `lead_ns`, is wanted.
  [[nodiscard]] bool IsOpen(int64_t lead_ns = 0) const;
  // The same with a lead that lets a collector poll it; the launcher cuts at the exact times.
  [[nodiscard]] bool IsRecording() const { return IsOpen(250'000'000); }
  // For the vendor's profiler-start and profiler-stop calls. The collector itself must leave out
  // the GPU work that is launched while recording is stopped.
  void SetOpenByProgram(bool open);

  // Each gives the number for a field of an event, at the cost of a look-up.
  uint32_t Name(std::string_view text);  // A kernel's may be mangled.
  uint32_t Shape(const record::Shape& shape);
  uint32_t Stack(const std::vector<std::string>& names);  // Outermost first.
  uint32_t Frame(const record::StackFrame& frame);        // Its parent's, if that fails.
  uint32_t Frame(const record::SourceFrame& frame);       // Likewise, and a new one each time.
  uint32_t ThisThread();
  uint32_t Process();
  uint32_t Queue(int32_t gpu, uint64_t id, std::string_view name = "");  // Its first name stays.
  uint32_t GpuCounter(int32_t gpu, std::string_view name, std::string_view unit);

  void Add(const record::Event& event) { Send(record::Message::kEvent, event); }

  // Launches are numbered in the order of these calls.
  uint64_t NextSequence() { return sequence_++; }
  uint64_t LaunchId(uint64_t sequence) { return record::LaunchId(GuestNumber(), sequence); }
  uint32_t GuestNumber();

  // For the Recorder. From its first piece on, a spool that stays full counts as no launcher.
  void AddLog(const record::ProcessLog& piece);
  bool HasLauncher();

  // The launcher keeps the track of memory in use from these, so they are wanted at all times.
  // `memory` is a GpuCounter in "bytes", and `address` anything that is unique in it.
  void Allocate(uint32_t memory, int64_t time_ns, uint64_t address, uint64_t bytes,
                uint32_t site = 0);
  void Free(uint32_t memory, int64_t time_ns, uint64_t address);

  // A range that is shown even if it never ends. core/ranges.hpp calls these.
  uint64_t OpenRange(uint32_t track, std::string_view name);
  // Until it is closed, counting holds the program up, so no time or gap is taken from then.
  uint64_t OpenDisturbance();
  void AddDisturbance(int64_t begin_ns, int64_t end_ns);  // One that is known only afterwards.
  void CloseRange(uint64_t handle);

  // For `--locks`. Neither allocates, as the caller may be inside the allocator.
  static constexpr size_t kMostCallers = 48;
  void AddWait(record::Event wait, std::span<const uint64_t> callers);
  void AddMappings(std::string_view text);

  // Before any device or track of a GPU. See record::kFirstVulkanId.
  void NumberGpusFrom(int32_t first) { first_gpu_ = first; }
  void AddDevice(record::Device device) {
    device.id += first_gpu_;
    Announce({.devices = {device}});
  }
  // Repeats are dropped.
  void AddNote(const std::string& code, const std::string& text) {
    Announce({.notes = {{code, text}}});
  }
  void CountDropped(uint64_t events);
  void NoteOmittedWork();  // The user's filters left out a kernel.

 private:
  // Not a pthread mutex, since `--locks` traces those.
  class Lock;

  struct TextHash : std::hash<std::string_view> {
    using is_transparent = void;
  };

  void Write(record::Message type, std::string_view bytes);
  void Send(record::Message type, const record::Event& event);
  uint64_t Open(record::Event slice);
  record::Event DisturbedSlice(int64_t begin_ns, int64_t end_ns);
  uint32_t TrackNumber(record::Track track);
  bool Define(const record::TraceDefinitions& definitions);  // Under the lock.
  void Announce(const record::TraceDefinitions& facts);      // That have no numbers.

  const std::filesystem::path folder_;
  const record::Settings settings_;
  // Then IsOpen need not read the clock, which in some containers takes a microsecond.
  const bool is_unscheduled_ =
      settings_.schedule.duration_ns == 0 && settings_.schedule.first_ns <= Now();
  const std::shared_ptr<record::LiveStatus> status_;
  int32_t first_gpu_ = 0;
  std::atomic<int64_t> guest_number_ = -1;
  std::atomic<uint64_t> sequence_ = 0;
  std::atomic<bool> has_omitted_work_ = false;
  std::atomic<bool> open_by_program_;
  std::atomic<uint32_t> stopped_visit_ = 0;  // The program's stop call also ends a visit.
  std::atomic<uint64_t> last_range_ = 0;

  std::atomic<int> lock_state_ = 0;
  record::SpoolWriter spool_;
  std::unordered_map<std::string, uint32_t, TextHash, std::equal_to<>> recent_names_;
  std::unordered_map<record::StackFrame, uint32_t, record::StackFrame::Hash> recent_stacks_;
  uint32_t name_count_ = 0;
  uint32_t stack_count_ = 0;
  std::map<record::Shape, uint32_t> shapes_;
  std::map<std::tuple<record::TrackKind, int32_t, uint64_t, std::string>, uint32_t> tracks_;
};

}  // namespace ridge::collector

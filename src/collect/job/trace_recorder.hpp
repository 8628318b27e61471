#pragma once

#include <cstdint>
#include <deque>
#include <filesystem>
#include <functional>
#include <map>
#include <optional>
#include <string>
#include <unordered_map>
#include <unordered_set>
#include <vector>

#include "base/privacy.hpp"
#include "collect/job/recording_gate.hpp"
#include "record/launch_choice.hpp"
#include "store/native/trace_writer.hpp"

namespace ridge::collect {

// Takes the events of all of a launcher's sources, and stores those that were asked for. Once they
// cannot be written, it reports that to `status` and discards the rest.
class TraceRecorder {
 public:
  // If `ring_ns` is not 0, only that much of the latest time is kept. Throws Error.
  TraceRecorder(record::Settings settings, record::LiveStatus& status, int64_t ring_ns,
                int32_t rank, Privacy privacy);

  timeline::Tables& GetTables() { return tables_; }
  // The numbers of a process and of its tracks.
  uint32_t Process(int32_t pid);
  uint32_t Track(timeline::TrackKind kind, int32_t pid, int32_t thread_id,
                 const std::string& name = "");
  void NameProcess(int32_t pid, const std::string& name, std::optional<int32_t> rank = {});
  // A program may name a thread by its command line.
  [[nodiscard]] std::string StoredThreadName(const std::string& name) const;
  void Rename(uint32_t name, std::string text);
  void Locate(record::LocatedName located) {
    writer_.Extra().located_names.push_back(std::move(located));
  }
  [[nodiscard]] Privacy GetPrivacy() const { return privacy_; }
  // Whether a kernel of this name has been launched.
  [[nodiscard]] bool HasKernel(std::string_view name) const {
    return kernel_names_.contains(tables_.FindName(name).value_or(0));
  }

  // Its numbers are those of the tables, and its time is on the steady clock.
  void Add(timeline::Event event);
  // `listener` then hears of each kernel that is kept.
  void OnKernel(std::function<void(const timeline::Event&)> listener) {
    on_kernel_ = std::move(listener);
  }
  // Whether Add would keep this event of a thread, so that no stack is made for one that it would
  // not.
  bool Wants(int32_t pid, timeline::Event event) {
    return processes_[Process(pid)].gate.Cut(event);
  }
  // Of a range whose event may be yet to come.
  void CountRange(const timeline::Event& range, int change, int64_t time_ns);
  void SetOpenByProgram(int32_t pid, bool open, int64_t time_ns);
  void CountDropped(uint64_t events) { writer_.Extra().dropped += events; }
  void NoteOmittedWork();
  // Adds an encoded piece to the ProcessLog of the guest with this number.
  void AddLog(uint32_t guest, std::string_view piece) { logs_[guest].unwritten += piece; }

  // Writes what has gathered, often enough for a live reader. All until `now_ns` has been added.
  void Tick(int64_t now_ns);
  void Finish();

  [[nodiscard]] uint64_t EventCount() const { return event_count_; }

 private:
  struct ProcessState {
    RecordingGate gate;
    record::Renaming name;
  };

  struct Log {
    std::string unwritten;
    std::optional<record::ChunkWriter> file;
  };

  void FollowVisitors(int64_t now_ns);
  void WriteLogs();
  [[nodiscard]] bool IsOnChosenGpu(const timeline::Track& track) const;
  [[nodiscard]] bool IsInChosenRange(uint32_t stack) const;
  bool TakesGpuWork(const timeline::Event& work, const timeline::Track& queue);
  void Store(timeline::Event event);
  template <typename Write>
  void Guarded(Write write);

  const record::Settings settings_;
  record::LiveStatus& status_;
  const LaunchFilter filter_ = FilterOf(settings_);
  const int32_t rank_;
  const Privacy privacy_;
  const int64_t steady_to_1970_ns_ = record::SteadyTo1970();

  timeline::Tables tables_;
  native::TraceWriter writer_;
  std::deque<ProcessState> processes_;
  std::function<void(const timeline::Event&)> on_kernel_;
  LaunchNumbers launch_numbers_;
  std::unordered_map<uint32_t, bool> chosen_kernels_;
  std::unordered_set<uint32_t> kernel_names_;
  bool omits_gpu_work_ = false;
  uint64_t event_count_ = 0;
  int64_t flushed_ns_ = 0;
  std::map<uint32_t, Log> logs_;
  bool is_visited_ = false;
  bool has_failed_ = false;
};

}  // namespace ridge::collect

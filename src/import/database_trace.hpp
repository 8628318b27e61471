#pragma once

#include <cstdint>
#include <functional>
#include <map>
#include <optional>
#include <set>
#include <string>
#include <string_view>
#include <tuple>

#include "import/trace_repairs.hpp"
#include "import/traces/viewer_event.hpp"
#include "store/build/trace_builder.hpp"

namespace ridge {

inline constexpr size_t kMostGpusOfDatabase = 1024;
inline constexpr size_t kDeepestStackOfDatabase = 256;  // The innermost frames are kept.

// The tracks and events of a tracer's database, on their way into a timeline.
class DatabaseTrace {
 public:
  // `rank` is that of each process that gets none of its own.
  DatabaseTrace(TraceBuilder& builder, std::string file_name, int32_t rank);

  [[nodiscard]] TraceBuilder& Builder() const { return builder_; }

  // Each gives the same number for the same track, and makes it on first use.
  uint32_t Track(int32_t pid, timeline::TrackKind kind, uint64_t id = 0);
  uint32_t Queue(int32_t pid, int32_t gpu, uint64_t stream);
  // It goes to the first process that has used the GPU, unless `pid` names one.
  uint32_t Counter(int32_t gpu, std::string_view name, std::string_view unit,
                   std::optional<int32_t> pid = {});
  uint32_t HostCounter(int32_t pid, std::string_view name, std::string_view unit);

  timeline::Process& Process(int32_t pid);
  std::string& ThreadName(int32_t pid, uint64_t tid) { return thread_names_[{pid, tid}]; }
  void NameQueue(int32_t pid, int32_t gpu, uint64_t stream, std::string_view name);

  // Events that lack only their track and times. That of a call has `flow` set if it queues work.
  timeline::Event Call(std::string_view function);
  timeline::Event Range(std::string_view text, bool may_be_operator);
  // The number of a frame's file, as far as it may be shown.
  uint32_t File(std::string_view path) { return builder_.Name(files_.NameOf(path)); }

  // One that lacks sound times is counted for a note.
  void Add(timeline::Event event, std::optional<int64_t> begin_ns, std::optional<int64_t> end_ns);
  // For a recording that has no event, as a timeline needs one.
  void AddPlaceholder(int64_t time_ns);
  void AddNote(const char* code, std::string_view text);

  [[nodiscard]] bool HasKernels() const { return has_kernels_; }
  [[nodiscard]] bool IsEmpty() const { return is_empty_; }
  [[nodiscard]] timeline::Window SpanOfWork() const { return repairs_.SpanOfWork(); }
  [[nodiscard]] std::set<int32_t> ProcessesWithWork() const;

  // `describe` is asked for each GPU that has a track.
  void Finish(const std::function<record::Device(int32_t)>& describe);

 private:
  // `name` and `unit` are those of a counter.
  uint32_t Reserve(int32_t pid, timeline::TrackKind kind, int32_t gpu, uint64_t id,
                   std::string_view name = {}, std::string_view unit = {});

  TraceBuilder& builder_;
  std::string file_name_;
  int32_t rank_;
  timeline::SourceFiles files_;
  std::map<int32_t, timeline::Process> processes_;
  std::map<std::pair<int32_t, uint64_t>, std::string> thread_names_;
  std::map<std::tuple<int32_t, timeline::TrackKind, int32_t, uint64_t>, uint32_t> numbers_;
  std::map<uint32_t, timeline::Track> tracks_;  // Their `process` is the pid.
  std::map<int32_t, int32_t> first_users_;      // Of each GPU.
  FiledEvent operator_{.category = "cpu_op"};
  TraceRepairs repairs_;
  uint64_t untimed_ = 0;
  bool has_kernels_ = false;
  bool is_empty_ = true;
};

}  // namespace ridge

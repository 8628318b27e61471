#pragma once

#include <cstdint>
#include <deque>
#include <map>
#include <optional>
#include <string>
#include <vector>

#include "import/trace_repairs.hpp"
#include "import/traces/viewer_event.hpp"
#include "store/workload/device.hpp"

namespace ridge {

// The tracks and events of one Perfetto or Chrome file, on their way into a timeline.
class ViewerTrace {
 public:
  // The reader fills in the public part, at any time before Finish.
  class Track {
   public:
    int64_t pid = 0;
    std::optional<uint64_t> tid;
    std::string name;
    std::string unit;

   private:
    friend ViewerTrace;
    uint32_t number_ = 0;  // Reserved, as are the next two.
    std::optional<uint32_t> readings_;
    std::map<std::optional<int32_t>, uint32_t> queues_;  // For its GPU work, by the GPU named.
    bool has_calls_ = false;
    std::vector<timeline::Event> open_;
    std::vector<int64_t> stray_ends_;
  };

  ViewerTrace(TraceBuilder& builder, std::string file_name)
      : builder_(builder), file_name_(std::move(file_name)) {}

  Track& AddTrack();
  void NameProcess(int64_t pid, std::string_view name) { process_names_[pid] = name; }
  void AddDevice(const record::Device& device) { devices_.try_emplace(device.id, device); }

  // A slice that AddSlice can add once its end is known.
  timeline::Event Open(Track& track, const FiledEvent& filed);
  void AddSlice(timeline::Event opened, int64_t end_ns);
  // For slices that nest on their track.
  void Begin(Track& track, const FiledEvent& filed) { track.open_.push_back(Open(track, filed)); }
  void End(Track& track, int64_t time_ns);
  void AddUnended(const timeline::Event& opened) { unended_.push_back(opened); }

  void AddInstant(Track& track, const FiledEvent& filed);
  void AddReading(Track& track, int64_t time_ns, double value);

  [[nodiscard]] bool HasKernels() const { return has_kernels_; }

  void CountDamaged() { ++damaged_; }
  void CountUnsupported() { ++unsupported_; }
  // The file's name is put before it.
  void AddNote(const std::string& code, const std::string& text);

  // `is_whole` is false if the file broke off. Throws Error if it had no event.
  void Finish(int32_t rank, bool is_whole);

 private:
  void Add(const timeline::Event& event);
  void Store(const timeline::Event& event) { ++(builder_.Add(event) ? added_ : damaged_); }
  void Pass(const timeline::Event& event);
  void AddHeldEvents();
  void PairLeftovers(Track& track);
  [[nodiscard]] std::map<int64_t, int64_t> HostsOfGpuProcesses() const;
  void Define(const Track& track, const timeline::Process& process, std::optional<int32_t> gpu);
  void DescribeGpu(int32_t gpu);
  void AddNotes(bool is_whole);

  TraceBuilder& builder_;
  std::string file_name_;
  EventInterpreter interpreter_{builder_};
  std::optional<TraceRepairs> repairs_;  // Once the file shows that it is torch.profiler's.
  std::deque<Track> tracks_;
  std::map<int64_t, std::string> process_names_;
  std::map<int32_t, record::Device> devices_;
  std::vector<timeline::Event> unended_;
  std::vector<timeline::Event> at_zero_;
  int64_t first_ns_ = INT64_MAX;  // Of the others.
  uint64_t added_ = 0;
  uint64_t damaged_ = 0;
  uint64_t unsupported_ = 0;
  bool has_kernels_ = false;
  bool has_merged_events_ = false;
  GpuApi api_ = GpuApi::kUnknown;  // As the names of the calls tell.
};

}  // namespace ridge

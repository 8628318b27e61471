#pragma once

#include <cstdint>
#include <map>
#include <set>
#include <string>
#include <string_view>
#include <vector>

#include "import/traces/viewer_trace.hpp"

namespace ridge {

// What the events of XLA's profiler mean, in an XPlane file and in the JSON made of one. A process
// is a plane, such as "/device:GPU:0". Events whose plane or line has no name yet wait for Finish.
class XlaEvents {
 public:
  XlaEvents(ViewerTrace& trace, TraceBuilder& builder) : trace_(trace), builder_(builder) {}

  // For "/device:GPU:2", with or without a host before it.
  static std::optional<int32_t> GpuOf(std::string_view plane);

  void NameProcess(int64_t pid, std::string_view name);
  // Returns false, and does nothing, if the event is not XLA's.
  bool Add(ViewerTrace::Track& track, const FiledEvent& filed, int64_t duration_ns);
  // Before that of the trace.
  void Finish();

 private:
  struct Plane {
    std::string host;  // Empty unless the file has several.
    bool is_host = false;
    std::optional<int32_t> gpu;
    std::string device;  // "TPU".
  };

  struct HeldEvent {
    ViewerTrace::Track* track;
    int64_t time_ns, duration_ns;
    std::string category, name;
    std::vector<std::pair<std::string, std::string>> arguments;

    [[nodiscard]] FiledEvent Filed() const;
  };

  void AddToPlane(ViewerTrace::Track& track, const Plane& plane, const FiledEvent& filed,
                  int64_t duration_ns);
  void GuessPlanes();
  void AddHeldEvents();
  void AddWork(ViewerTrace::Track& track, int32_t gpu, const FiledEvent& filed,
               int64_t duration_ns);
  void AddHostEvent(ViewerTrace::Track& track, const FiledEvent& filed, int64_t duration_ns);
  void AddStep(int64_t pid, const FiledEvent& filed, int64_t duration_ns);
  void Start(const FiledEvent& filed, std::string_view category, std::string_view name);
  void SetShape(std::string_view details);
  uint32_t SiteOf(const FiledEvent& work);
  void AddNotes();

  ViewerTrace& trace_;
  TraceBuilder& builder_;
  std::map<int64_t, Plane> planes_;
  std::map<int64_t, std::string> other_names_;  // Of processes that are not named as planes are.
  std::vector<HeldEvent> held_;
  bool has_details_ = false;
  std::set<ViewerTrace::Track*> tracks_;
  std::map<int64_t, ViewerTrace::Track*> steps_;  // By process.
  FiledEvent event_;                              // In Ridge's terms.
  std::string grid_, block_, shared_bytes_;       // Its arguments' values.
  std::string other_device_;
  uint64_t event_count_ = 0;
  bool has_gpu_work_ = false;
};

}  // namespace ridge

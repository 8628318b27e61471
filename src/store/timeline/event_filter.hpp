#pragma once

#include <bitset>
#include <cstdint>
#include <functional>
#include <memory>
#include <string>
#include <vector>

#include "select/launch_filter.hpp"
#include "store/timeline/timeline.hpp"
#include "store/workload/selection.hpp"

namespace ridge {

struct EventChoice {
  // Every option but dispatch ids, which a timeline does not have.
  Selection selection;
  std::vector<timeline::EventKind> kinds;  // None: all.
  // A further test for kernels, if it is set.
  std::function<bool(const timeline::Event&)> takes_kernel;

  // Lets Select choose the kernels, among the dispatches that the timeline with these `tables` has
  // events for. It knows their ids and true times. Throws as Select does.
  void ChooseAmong(const std::shared_ptr<const Workload>& workload, const timeline::Tables& tables);

  // Whether a GPU that is kept could seem idle while it was not.
  [[nodiscard]] bool LeavesOutGpuWork() const;
};

// The events of a timeline that the user chose, in order within each track.
class EventFilter {
 public:
  // Throws UsageError for a malformed option, and Error for one that can match nothing.
  EventFilter(const timeline::Timeline& source, EventChoice choice);

  // Events are whole, even if they reach outside the window. A counter starts with the value that
  // it had there. Throws Error if the choice leaves nothing.
  void Read(const std::function<void(const timeline::Event&)>& visit) const;

  // The parts of Read, for a caller that reads the timeline itself. The test must be given every
  // event in order, from the start if NeedsEarlierEvents(), and leaves the window to the caller.
  [[nodiscard]] std::function<bool(const timeline::Event&)> NewReading() const;
  [[nodiscard]] bool NeedsEarlierEvents() const {
    return !filter_.launches.TakesAll() || !filter_.ranges.TakesAll();
  }
  [[nodiscard]] const timeline::Window& GetWindow() const { return window_; }
  // Whether it is on a chosen track and meets the window.
  [[nodiscard]] bool TakesPlaceOf(const timeline::Event& event) const {
    return takes_track_[event.track] && window_.Meets(event);
  }

 private:
  class Scope;

  void ChooseTracks();
  void ChooseRanges();
  void ChooseKernels();
  // Kernels' names by total time, before kernels and launches are chosen.
  [[nodiscard]] std::vector<uint32_t> KernelRows() const;

  const timeline::Timeline& source_;
  EventChoice choice_;
  LaunchFilter filter_;
  timeline::Window window_;  // On the timeline's clock.
  std::bitset<32> takes_kind_;
  std::vector<bool> takes_track_;
  std::vector<bool> takes_kernel_name_;
  std::vector<bool> is_range_name_;  // Empty if no range was asked for.
};

}  // namespace ridge

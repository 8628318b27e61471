#pragma once

#include <cstdint>
#include <exception>
#include <optional>
#include <string>
#include <string_view>

#include "core/session.hpp"
#include "vulkan/work.hpp"

namespace ridge::collector::vulkan {

// What is measured.
struct Wishes {
  bool dispatches = false;
  bool timeline = false;  // Calls, labels, transfers and memory. Only a launcher stores them.
  bool counts = false;    // The statistics of every dispatch and pipeline, and hardware counters.
};

struct Call {
  const char* name;
  bool waits;
  Interval time;
  uint64_t id;  // Work::submit_call, or 0.
};

struct Allocation {
  int32_t gpu;
  uint64_t handle;
  uint64_t bytes;
  bool is_on_host;
};

// Puts the layer's findings into the stream. In a profile it also selects the launches, and adds
// their readings. Any thread may call it.
class Sink {
 public:
  // This one wants nothing, so no work or memory may be added to it, and it drops all else.
  Sink() = default;
  // Throws Error.
  explicit Sink(Tracer& tracer);

  [[nodiscard]] Wishes Wanted() const { return wanted_; }
  // When a dispatch is recorded: whether any execution of it could be taken.
  bool Follows(const Shader& shader);
  uint32_t Site();  // Of the program's call that this thread is in.
  // On the thread that submits the work: whether it should be added once it has run.
  bool Take(Work& work);

  void AddDevice(const record::Device& device);
  uint32_t AddQueue(QueueId queue);  // Returns its track.
  void AddWork(Work& work);
  void AddLabel(const Label& label);
  void AddCall(const Call& call);
  // A stretch in which the layer or its counters held the program up.
  void AddDisturbance(Interval time);
  void Allocate(const Allocation& allocation);
  void Free(const Allocation& allocation);
  void AddNote(const char* code, const std::string& message);

  void Flush();
  void Finish();

  void AddFailure(std::string_view cause) {
    AddNote("vulkan_failure", std::string("Some Vulkan work is not recorded: ").append(cause));
  }
  // No exception may reach the program.
  void Guard(auto action) noexcept {
    try {
      action();
    } catch (const std::exception& error) {
      AddFailure(error.what());
    }
  }

 private:
  Kernel& KernelOf(const Shader& shader);
  void AddLaunch(Work& work);
  void AddReading(const Figures& figures, record::Launch& launch);
  uint32_t TrackOf(const Allocation& allocation);

  Tracer* tracer_ = nullptr;
  std::optional<Session> session_;  // Only in a profile.
  Wishes wanted_;
};

}  // namespace ridge::collector::vulkan

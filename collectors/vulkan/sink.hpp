#pragma once

#include <cstdint>
#include <exception>
#include <filesystem>
#include <memory>
#include <string>

#include "core/tracer.hpp"
#include "record/records.hpp"
#include "vulkan/work.hpp"

namespace ridge::collector::vulkan {

// What is measured, beyond the times of dispatches.
struct Wishes {
  bool dispatches = false;
  bool statistics = false;  // Of every dispatch and pipeline.
  bool counters = false;
  bool transfers = false;  // And the memory that they move between.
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

// Where the layer's findings go. Any thread may call it. This one wants and keeps nothing.
class Sink {
 public:
  virtual ~Sink() = default;

  [[nodiscard]] virtual Wishes Wanted() const { return {}; }
  // When a dispatch is recorded: whether any execution of it could be taken.
  virtual bool Follows(const Shader& /*shader*/) { return false; }
  // When work is submitted: whether it should be added once it has run.
  virtual bool Take(Work& /*work*/) { return false; }

  virtual void AddDevice(const record::Device& /*device*/) {}
  virtual void AddWork(Work& /*work*/) {}
  virtual void AddLabel(QueueId /*queue*/, const Label& /*label*/) {}
  virtual void AddCall(const Call& /*call*/) {}
  virtual void Allocate(const Allocation& /*allocation*/) {}
  virtual void Free(const Allocation& /*allocation*/) {}
  virtual void AddNote(const char* /*code*/, const std::string& /*message*/) {}

  virtual void Flush() {}
  virtual void Finish() {}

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
};

// Throws Error. `session` is the launcher's folder.
std::unique_ptr<Sink> MakeProfileSink(Tracer& tracer);
// Null unless the program runs under `ridge trace`.
std::unique_ptr<Sink> MakeTraceSink();

}  // namespace ridge::collector::vulkan

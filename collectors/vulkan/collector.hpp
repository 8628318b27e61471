#pragma once

#include <memory>
#include <mutex>
#include <set>

#include "core/guest.hpp"
#include "vulkan/device.hpp"

namespace ridge::collector::vulkan {

// Collects the results of a process's devices while the program is busy elsewhere, and at its end,
// however much it leaves undestroyed.
class Collector : public Guest {
 public:
  // Made at the first call in each process, forked children too.
  static Collector& Here();

  [[nodiscard]] Sink& GetSink() const { return *sink_; }

  void Watch(Device& device);
  // Collects what is left. Returns false for a device of the process that this was forked from.
  static bool Release(Device& device);

  void Tick() override;
  // The program's destructors may still submit work after this, which Release then collects.
  void Finish(Departure reason) override;
  void ReportProblem(std::string_view message) override { sink_->AddFailure(message); }

 private:
  explicit Collector(std::unique_ptr<Sink> sink) : sink_(std::move(sink)) {}

  const std::unique_ptr<Sink> sink_;
  std::mutex mutex_;
  std::set<Device*> devices_;
};

}  // namespace ridge::collector::vulkan

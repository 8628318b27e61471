#pragma once

#include <map>
#include <memory>
#include <string>

#include "store/workload/workload.hpp"

namespace ridge::test {

// Makes small synthetic workloads, a dispatch at a time.
class WorkloadBuilder {
 public:
  using Counters = std::map<std::string, double>;

  explicit WorkloadBuilder(const std::string& arch = "gfx90a", const std::string& name = "test");

  // Adds a dispatch, with these counters in the first pass. Ids count from 0.
  WorkloadBuilder& Launch(const std::string& kernel, double duration_ns,
                          const Counters& counters = {});
  // These apply to the latest dispatch.
  WorkloadBuilder& Counted(size_t pass, const Counters& counters);
  WorkloadBuilder& InClass(uint32_t launch_class);
  Dispatch& Latest() { return workload_.dispatches.back(); }

  WorkloadBuilder& Fact(const std::string& name, double value);
  Workload& Get() { return workload_; }
  [[nodiscard]] std::shared_ptr<const Workload> Build() const;

 private:
  Workload workload_;
};

}  // namespace ridge::test

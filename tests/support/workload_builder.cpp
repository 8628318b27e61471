#include "support/workload_builder.hpp"

#include <algorithm>

#include "store/workload/interner.hpp"

namespace ridge::test {

WorkloadBuilder::WorkloadBuilder(const std::string& arch, const std::string& name) {
  workload_.name = name;
  workload_.source = "/synthetic/" + name;
  workload_.devices = {
      Device::Through(arch.starts_with("sm_") ? GpuApi::kCuda : GpuApi::kRocm, arch)};
  workload_.shapes = {{.grid_size = 1024, .workgroup_size = 256}};
}

WorkloadBuilder& WorkloadBuilder::Launch(const std::string& kernel, double duration_ns,
                                         const Counters& counters) {
  workload_.dispatches.push_back({.id = std::ssize(workload_.dispatches),
                                  .duration_ns = duration_ns,
                                  .kernel = Interner(workload_).Kernel(kernel)});
  return counters.empty() ? *this : Counted(0, counters);
}

WorkloadBuilder& WorkloadBuilder::Counted(size_t pass, const Counters& counters) {
  while (workload_.passes.size() <= pass) {
    workload_.passes.push_back({.name = "pass " + std::to_string(workload_.passes.size())});
  }
  Pass& target = workload_.passes[pass];
  target.dispatches.push_back(static_cast<DispatchIndex>(workload_.dispatches.size() - 1));
  for (const auto& [name, value] : counters) {
    if (!target.Find(name)) target.counters.push_back({name});
  }
  for (CounterColumn& column : target.counters) {
    column.values.resize(target.dispatches.size(), kUnknown);
    if (counters.contains(column.name)) column.values.back() = counters.at(column.name);
  }
  return *this;
}

WorkloadBuilder& WorkloadBuilder::InClass(uint32_t launch_class) {
  Latest().launch_class = launch_class;
  workload_.class_count = std::max(workload_.class_count, launch_class + 1);
  return *this;
}

WorkloadBuilder& WorkloadBuilder::Fact(const std::string& name, double value) {
  workload_.devices.front().SetFact(name, value);
  return *this;
}

std::shared_ptr<const Workload> WorkloadBuilder::Build() const {
  return std::make_shared<Workload>(workload_);
}

}  // namespace ridge::test

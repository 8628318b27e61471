#include "catalog/report.hpp"

#include "metrics/chip_facts.hpp"

namespace ridge::test {

Report::Report(WorkloadBuilder builder) {
  CompleteDevice(BuiltInCatalog(), {}, builder.Get().devices.front(), builder.Get().notes);
  analysis_ = Analyze(BuiltInCatalog(), builder);
}

WorkloadBuilder OneLaunch(const std::string& arch, const WorkloadBuilder::Counters& counters) {
  WorkloadBuilder builder(arch);
  builder.Fact("cu_per_gpu", 100).Fact("max_sclk", 1000).Fact("hbm_bw", 1000).Fact("num_xcd", 1);
  return builder.Launch("kernel", 1000, counters);
}

Report Measured(const std::string& arch, const WorkloadBuilder::Counters& counters) {
  return Report(OneLaunch(arch, counters));
}

Report Launched(const std::string& arch, const LaunchShape& shape) {
  WorkloadBuilder builder = OneLaunch(arch);
  builder.Get().shapes = {shape};
  return Report(builder);
}

}  // namespace ridge::test

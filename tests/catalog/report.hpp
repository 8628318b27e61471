#pragma once

#include <string>
#include <string_view>

#include "support/analysis_helpers.hpp"

namespace ridge::test {

// Every table of the built-in catalog for a synthetic workload, looked up by metric name.
class Report {
 public:
  explicit Report(WorkloadBuilder builder);

  [[nodiscard]] const MetricValue& Value(std::string_view name) const {
    return ValueOf(analysis_, name);
  }
  double operator[](std::string_view name) const { return Value(name)[Statistic::kAvg]; }
  [[nodiscard]] double Peak(std::string_view name) const { return Value(name)[Statistic::kPeak]; }
  [[nodiscard]] const Bottleneck& Verdict() const { return analysis_.kernels.front().bottleneck; }

 private:
  Analysis analysis_;
};

// One launch of a microsecond on 100 compute units at 1 GHz, with 1000 GB/s of memory.
WorkloadBuilder OneLaunch(const std::string& arch, const WorkloadBuilder::Counters& counters = {});

// The report on that launch, with these counters or with this shape.
Report Measured(const std::string& arch, const WorkloadBuilder::Counters& counters);
Report Launched(const std::string& arch, const LaunchShape& shape);

}  // namespace ridge::test

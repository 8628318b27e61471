#pragma once

#include <map>
#include <string>
#include <string_view>
#include <vector>

#include "store/workload/workload.hpp"

namespace ridge {

// The GPUs of the machine that rocprofv3 ran on.
class Agents {
 public:
  // An agent's fields under their ColumnKey, which is the same in CSV, JSON and databases.
  using Fields = std::map<std::string, std::string, std::less<>>;

  // Ignores a CPU.
  void Add(const Fields& fields);

  // All GPUs, or one unknown one.
  [[nodiscard]] std::vector<Device> Devices() const;
  // Gives the workload the GPUs that its dispatches ran on, or one unknown one.
  void Describe(Workload& workload) const;

 private:
  std::vector<Device> gpus_;  // Each with its logical node id.
  std::vector<int> node_ids_;
};

}  // namespace ridge

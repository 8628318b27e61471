#pragma once

#include <filesystem>
#include <map>
#include <string>
#include <vector>

#include "import/import.hpp"
#include "store/build/run_builder.hpp"

// The three forms in which rocprofv3 writes what one process did.
namespace ridge {

inline constexpr std::string_view kJsonRoot = "rocprofiler-sdk-tool";

// Any of these may be empty.
struct ProcessCsvFiles {
  std::filesystem::path counters;
  std::filesystem::path kernel_trace;
  std::filesystem::path agents;
  std::filesystem::path markers;
  std::vector<std::filesystem::path> api_traces;
  std::filesystem::path copies;
  std::filesystem::path allocations;

  // One of the files that have more than kernels; empty if there is none.
  [[nodiscard]] const std::filesystem::path& FileOfOtherEvents() const;
};

struct LoadedCodeObject {
  std::string uri;
  std::map<std::string, std::string> kernels;  // The name that launches have, by symbol.
};
using LoadedCode = std::map<int64_t, LoadedCodeObject>;

// What is wanted of a process.
struct ProcessRequest {
  std::string name;  // Of the pass.
  ImportOptions options;
  EventTarget events;
  LoadedCode* code = nullptr;  // Filled, if it is set, from the JSON form.
};

// An agent's fields under their ColumnKey, which is the same in CSV, JSON and databases.
using AgentFields = std::map<std::string, std::string, std::less<>>;

// What the three readers share.
class ProcessReader {
 public:
  explicit ProcessReader(const ProcessRequest& request);

  // Ignores a CPU.
  void AddAgent(const AgentFields& fields);
  // Counters come after the agents, which decide those that are kept.
  RunBuilder& Builder() { return builder_; }

  void NoteCounters();
  // Only where events are wanted. `direction` is like MEMORY_COPY_HOST_TO_DEVICE.
  void AddCopy(const HostSpan& span, std::string_view direction, int32_t source,
               int32_t destination, int64_t bytes);

  Run Finish() &&;

 private:
  [[nodiscard]] std::vector<Device> Devices() const;
  void DescribeGpus(Workload& workload) const;
  bool IsWanted(std::string_view counter);

  const ProcessRequest request_;
  std::vector<Device> gpus_;  // Each with its logical node id.
  std::vector<int> node_ids_;
  CounterFilter wanted_;
  RunBuilder builder_;
};

Run ReadRocprofv3Csv(const ProcessCsvFiles& files, const ProcessRequest& request);

bool IsRocprofv3Json(const std::filesystem::path& path);
Run ReadRocprofv3Json(const std::filesystem::path& path, ProcessRequest request);

bool IsRocpd(const std::filesystem::path& path);
Run ReadRocpd(const std::filesystem::path& path, const ProcessRequest& request);

}  // namespace ridge

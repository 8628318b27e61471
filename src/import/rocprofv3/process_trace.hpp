#pragma once

#include <array>
#include <cstdint>
#include <map>
#include <optional>
#include <string>
#include <string_view>
#include <tuple>
#include <vector>

#include "import/rocprofv3/process_readers.hpp"
#include "import/traces/trace_builder.hpp"

namespace ridge {

class CsvRow;

// Puts what rocprofv3 traced in one process on a timeline, whichever form it was written in.
class ProcessTrace {
 public:
  // What every record has. Times that are missing make it a damaged one.
  struct Record {
    std::optional<int64_t> start_ns;
    std::optional<int64_t> end_ns;
    int64_t correlation_id = 0;
  };

  struct Kernel {
    std::string_view symbol;
    int32_t gpu = 0;
    int64_t queue = 0;
    std::array<int64_t, 3> grid{};  // In work-items.
    std::array<int64_t, 3> workgroup{};
    int64_t lds_bytes = 0;
    int64_t scratch_bytes = 0;
    std::array<int64_t, 3> registers{};  // Vector, accumulation and scalar.
  };

  struct Allocation {
    Record record;
    bool is_free = false;
    uint64_t address = 0;
    int64_t bytes = 0;
    std::optional<int32_t> gpu;  // None: the host.
  };

  ProcessTrace(TraceBuilder& builder, timeline::Process process)
      : builder_(builder), process_(std::move(process)) {}

  timeline::Process& GetProcess() { return process_; }

  void AddKernel(const Record& record, const Kernel& kernel);
  // `direction` is like MEMORY_COPY_HOST_TO_DEVICE, and `bytes` is 0 if the file does not say.
  void AddCopy(const Record& record, std::string_view direction, int32_t source,
               int32_t destination, int64_t bytes);
  void AddCall(const Record& record, int64_t thread, std::string_view function);
  void AddMarker(const Record& record, int64_t thread, std::string_view message);
  void AddAllocation(const Allocation& allocation);

  void Finish(std::string_view file_name);

 private:
  using TrackKey = std::tuple<timeline::TrackKind, int32_t, uint64_t, std::string_view>;

  bool Add(const Record& record, const TrackKey& track, timeline::Event event);
  void AddMemoryInUse();

  TraceBuilder& builder_;
  timeline::Process process_;
  std::map<TrackKey, uint32_t> tracks_;
  std::vector<Allocation> allocations_;
  uint64_t untimed_ = 0;
};

// The sound rows of any of the CSV files that hold a trace.
void ForEachCsvRecord(CsvFile& file,
                      const std::function<void(const ProcessTrace::Record&, const CsvRow&)>& visit);

// Each reads its form of rocprofv3's output. `process` stands for what that does not say.
void ReadCsvTrace(const ProcessCsvFiles& files, const timeline::Process& process,
                  TraceBuilder& builder);
void ReadJsonTrace(const std::filesystem::path& path, const timeline::Process& process,
                   TraceBuilder& builder);
void ReadRocpdTrace(const std::filesystem::path& path, const timeline::Process& process,
                    TraceBuilder& builder);

}  // namespace ridge

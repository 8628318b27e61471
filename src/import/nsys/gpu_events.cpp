#include <algorithm>
#include <array>
#include <cmath>
#include <map>
#include <set>
#include <span>

#include "base/format.hpp"
#include "base/text.hpp"
#include "import/nsys/export_reader.hpp"
#include "record/api_names.hpp"

namespace ridge::nsys {
namespace {

using timeline::Event;
using timeline::EventKind;

// ENUM_CUDA_MEM_KIND, in the words of Ridge's own traces. The program does not allocate the last
// two, which are a module's variables.
enum MemoryKind : int64_t { kPageable, kPinned, kDevice, kArray, kManaged };
constexpr auto kMemoryNames = std::to_array<std::string_view>(
    {"pageable", "pinned", "device", "array", "managed", "device", "managed", "unknown"});

std::string_view MemoryName(std::optional<int64_t> kind) {
  return kind >= 0 && kind < std::ssize(kMemoryNames) ? kMemoryNames[*kind] : kMemoryNames.back();
}

// Of ENUM_CUDA_MEMCPY_OPER. From 11 on, the driver moved pages of managed memory.
std::string_view DirectionName(int64_t kind) {
  if (kind == 10) return record::kPeerCopyName;
  if (kind == 11) return "Migration to device";
  if (kind == 12) return "Migration to host";
  if (kind == 13) return "Migration between devices";
  if (kind < 1 || kind > 9) return "Copy";
  return record::CopyName(kind == 1 || kind == 3 || kind == 9, kind == 2 || kind == 4 || kind == 9);
}

class GpuReader {
 public:
  GpuReader(Session& session, PythonStacks& python)
      : session_(session), trace_(session.Trace()), builder_(session.Builder()), python_(python) {}

  void Read() {
    ReadCallChains();
    ReadCudaCalls();
    ReadLibraryCalls();
    ReadKernels();
    ReadGraphs();
    ReadCopiesAndFills();
    NoteProfilersTime();
    ReadMemoryInUse();
    ReadMetrics();
  }

 private:
  // The columns that every table of GPU work starts with.
  enum : int { kStart, kEnd, kProcess, kGpu, kStream, kCorrelation, kGraphNode, kOwn };

  static uint64_t CallKey(int64_t global_id, uint32_t correlation) {
    return static_cast<uint64_t>(PidOf(global_id)) << 32 | correlation;
  }
  [[nodiscard]] uint32_t SiteOf(int64_t global_id, uint32_t correlation) const {
    if (sites_.empty()) return 0;
    const auto site = sites_.find(CallKey(global_id, correlation));
    return site == sites_.end() ? 0 : site->second;
  }

  void ReadCallChains() {
    const CallChains chains(session_, "CUDA_CALLCHAINS", CallChains::Of::kCudaCalls);
    if (chains.IsEmpty()) return;
    ReadOnlyDatabase& database = session_.Database();
    const std::string calls =
        database.Selection("CUPTI_ACTIVITY_KIND_RUNTIME", "globalTid correlationId callchainId") +
        " WHERE callchainId IS NOT NULL AND correlationId > 0";
    // Some versions count the chains from 1 in their own table, and from 0 in that of calls.
    int64_t offset = 0;
    database.ForEachRow(Format("SELECT min(callchainId), max(callchainId) + 1 FROM ({})", calls),
                        [&](const SqlRow& row) {
                          offset = row.Integer(0) == 0 && row.Integer(1) == chains.LastId();
                        });
    database.ForEachRow(calls, [&](const SqlRow& row) {
      sites_[CallKey(row.Or(0), row.Or<uint32_t>(1))] =
          chains.StackOf(row.Or<uint32_t>(2) + offset);
    });
  }

  Event Call(int64_t name, int64_t thread) {
    const auto [entry, is_new] = calls_.try_emplace(name);
    if (is_new) entry->second = trace_.Call(session_.Text(name));
    Event call = entry->second;
    call.track = session_.Thread(thread);
    return call;
  }

  // Those of the runtime and the driver. Class 67 repeats a call to give its call chain.
  void ReadCudaCalls() {
    session_.Database().ForEachRowOf(
        "CUPTI_ACTIVITY_KIND_RUNTIME", "start end globalTid nameId correlationId eventClass",
        [&](const SqlRow& row) {
          const std::optional<int64_t> start = row.Integer(0), end = row.Integer(1);
          const int64_t thread = row.Or(2);
          const auto correlation = row.Or<uint32_t>(4);
          Event call = Call(row.Or(3), thread);
          call.site = SiteOf(thread, correlation);
          if (python_.HasCalls() && start && end) {
            call.site = python_.OfCall(thread, *start, *end, call.site);
            if (call.site != 0 && correlation != 0)
              sites_[CallKey(thread, correlation)] = call.site;
          }
          if (call.flow != 0) {
            call.flow = correlation;
            launchers_.insert(thread);
          }
          session_.Add(call, start, end);
        },
        "WHERE eventClass IS NOT 67");
  }

  void ReadLibraryCalls() {
    const auto read = [&](const char* table, std::string_view condition = "") {
      session_.Database().ForEachRowOf(
          table, "start end globalTid nameId|textId overheadType",
          [&](const SqlRow& row) {
            Event call = Call(row.Or(3), row.Or(2));
            call.flow = 0;
            session_.Add(call, row.Integer(0), row.Integer(1));
          },
          Format("WHERE [end] IS NOT NULL {}", condition));
    };
    for (const char* table : {"CUBLAS_EVENTS", "CUDNN_EVENTS", "MPI_COLLECTIVES_EVENTS",
                              "MPI_P2P_EVENTS", "MPI_OTHER_EVENTS"}) {
      read(table);
    }
    // A call that waits for several requests has a row for each.
    read("MPI_START_WAIT_EVENTS", "GROUP BY start, globalTid");
    // What the driver does inside a call: compiling, loading, or waiting for room in its queue.
    read("CUPTI_ACTIVITY_KIND_OVERHEAD", "AND overheadType IN (2, 6, 7, 8)");
  }

  void ReadWork(const char* table, std::string_view own_columns, const auto& make) {
    session_.Database().ForEachRowOf(
        table,
        Format("start end globalPid deviceId streamId correlationId graphNodeId {}", own_columns),
        [&](const SqlRow& row) {
          Event work = make(row);
          const int64_t process = row.Or(kProcess);
          const int32_t pid = PidOf(process);
          work.track = trace_.Queue(pid, session_.Gpu(pid, row.Or(kGpu)), row.Or(kStream));
          work.flow = row.Or<uint32_t>(kCorrelation);
          work.site = SiteOf(process, work.flow);
          if (row.Or(kGraphNode) != 0) work.flags |= timeline::kGraphNode;
          session_.Add(work, row.Integer(kStart), row.Integer(kEnd));
        });
  }

  std::string FirstText(std::span<const int64_t> ids) {
    for (const int64_t id : ids) {
      if (std::string text(session_.Text(id)); !text.empty()) return text;
    }
    return "";
  }

  void ReadKernels() {
    struct Kernel {
      uint32_t name = 0;
      timeline::Shape last_shape;
      uint32_t shape_number = 0;
    };
    // By the strings of its three names, any of which a row may lack.
    std::map<std::array<int64_t, 3>, Kernel> kernels;
    ReadWork("CUPTI_ACTIVITY_KIND_KERNEL",
             "demangledName gridX gridY gridZ blockX blockY blockZ "
             "staticSharedMemory dynamicSharedMemory localMemoryPerThread registersPerThread "
             "shortName mangledName",
             [&](const SqlRow& row) {
               const auto id = [&](int column) { return row.Integer(kOwn + column).value_or(-1); };
               const auto [entry, is_new] = kernels.try_emplace({id(0), id(11), id(12)});
               Kernel& kernel = entry->second;
               if (is_new) kernel.name = builder_.KernelName(FirstText(entry->first));
               const auto size = [&](int column) { return row.Or<uint32_t>(kOwn + column); };
               const timeline::Shape shape{size(1), size(2),           size(3), size(4), size(5),
                                           size(6), size(7) + size(8), size(9), size(10)};
               if (shape != kernel.last_shape) {
                 kernel.last_shape = shape;
                 kernel.shape_number = builder_.GetTables().AddShape(shape);
               }
               return Event{.name = kernel.name, .detail = kernel.shape_number};
             });
  }

  void ReadGraphs() {
    size_t launches = 0;
    ReadWork("CUPTI_ACTIVITY_KIND_GRAPH_TRACE", "graphId", [&](const SqlRow& row) {
      ++launches;
      return Event{.name = builder_.Name(Format("cuda_graph_{}", row.Or(kOwn))),
                   .flags = timeline::kGraphNode};
    });
    if (launches == 0) return;
    trace_.AddNote("whole_graphs",
                   Format("it has {} of CUDA graphs without their kernels. Each counts as one "
                          "kernel, cuda_graph_N, with any gaps inside it. Record with "
                          "--cuda-graph-trace=node to see them",
                          Count(launches, "launch")));
  }

  void ReadCopiesAndFills() {
    std::map<std::tuple<int64_t, std::string_view, std::string_view>, Event> known;
    ReadWork("CUPTI_ACTIVITY_KIND_MEMCPY", "bytes copyKind srcKind dstKind",
             [&](const SqlRow& row) {
               const int64_t direction = row.Or(kOwn + 1);
               const std::string_view from = MemoryName(row.Integer(kOwn + 2));
               const std::string_view to = MemoryName(row.Integer(kOwn + 3));
               const auto [entry, is_new] = known.try_emplace({direction, from, to});
               if (is_new) {
                 const bool is_pageable =
                     from == kMemoryNames[kPageable] || to == kMemoryNames[kPageable];
                 entry->second = {.name = builder_.Name(DirectionName(direction)),
                                  .detail = builder_.Detail(Format("{} to {}", from, to)),
                                  .kind = EventKind::kCopy,
                                  .flags = is_pageable ? timeline::kPageable : uint8_t{0}};
               }
               Event copy = entry->second;
               copy.value = static_cast<double>(std::max<int64_t>(row.Or(kOwn), 0));
               return copy;
             });
    ReadWork("CUPTI_ACTIVITY_KIND_MEMSET", "bytes", [&](const SqlRow& row) {
      return Event{.value = static_cast<double>(std::max<int64_t>(row.Or(kOwn), 0)),
                   .name = builder_.Name("Fill"),
                   .kind = EventKind::kFill};
    });
    session_.Database().ForEachRowOf(
        "TARGET_INFO_NVTX_CUDA_STREAM", "processId deviceId streamId name", [&](const SqlRow& row) {
          const auto pid = row.Or<int32_t>(0);
          trace_.NameQueue(pid, session_.Gpu(pid, row.Or(1)), row.Or(2), row.Text(3));
        });
  }

  // The gaps that nsys causes look like the program's own.
  void NoteProfilersTime() {
    const timeline::Window work = trace_.SpanOfWork();
    std::map<int64_t, double> lost_ns;
    session_.Database().ForEachRowOf(
        "PROFILER_OVERHEAD", "start end globalTid", [&](const SqlRow& row) {
          const int64_t from_ns = std::max(*session_.Time(row.Or(0)), work.begin_ns);
          const int64_t to_ns = std::min(*session_.Time(row.Or(1)), work.end_ns);
          if (to_ns > from_ns && launchers_.contains(row.Or(2)))
            lost_ns[row.Or(2)] += static_cast<double>(to_ns - from_ns);
        });
    if (lost_ns.empty()) return;
    double most_ns = 0;
    for (const auto& [thread, time_ns] : lost_ns) most_ns = std::max(most_ns, time_ns);
    const double percent = 100 * most_ns / static_cast<double>(work.end_ns - work.begin_ns);
    constexpr double kNoticeablePercent = 5;
    if (percent < kNoticeablePercent) return;
    trace_.AddNote("profiler_overhead",
                   Format("nsys itself held up a thread that launches GPU work for {:.0f}% of the "
                          "time from the first such work to the last, so gaps are longer than "
                          "without it",
                          std::min(percent, 100.0)));
  }

  void ReadMemoryInUse() {
    enum : int { kTime, kPid, kDeviceId, kAddress, kBytes, kKind, kIsFree, kCall };
    struct Block {
      uint32_t track = 0;
      double bytes = 0;
    };
    std::map<std::pair<int32_t, int64_t>, Block> live;
    std::map<uint32_t, double> in_use;
    session_.Database().ForEachRowOf(
        "CUDA_GPU_MEMORY_USAGE_EVENTS",
        "start globalPid deviceId address bytes memKind memoryOperationType correlationId",
        [&](const SqlRow& row) {
          const int32_t pid = PidOf(row.Or(kPid));
          const int64_t kind = row.Or(kKind);
          const bool is_free = row.Or(kIsFree) != 0;
          Block block;
          if (is_free) {
            const auto freed = live.extract({pid, row.Or(kAddress)});
            if (!freed) return;
            block = freed.mapped();
          } else {
            if (kind < kPinned || kind > kManaged) return;
            const std::string_view name = kind == kPinned    ? record::kPinnedMemoryName
                                          : kind == kManaged ? record::kManagedMemoryName
                                                             : record::kDeviceMemoryName;
            block = {trace_.Counter(session_.Gpu(pid, row.Or(kDeviceId)), name, "bytes", pid),
                     static_cast<double>(std::max<int64_t>(row.Or(kBytes), 0))};
            live[{pid, row.Or(kAddress)}] = block;
          }
          const std::optional<int64_t> time = row.Integer(kTime);
          session_.Add({.value = block.bytes,
                        .track = block.track,
                        .kind = is_free ? EventKind::kFree : EventKind::kAllocate,
                        .site = SiteOf(row.Or(kPid), row.Or<uint32_t>(kCall))},
                       time, time);
          const double total = in_use[block.track] += is_free ? -block.bytes : block.bytes;
          session_.Add({.value = total, .track = block.track, .kind = EventKind::kCounter}, time,
                       time);
        },
        "ORDER BY start");
  }

  void ReadMetrics() {
    struct Metric {
      uint32_t track = 0;
      bool is_clock = false;
      std::optional<double> last;
    };
    std::map<std::pair<int64_t, int64_t>, Metric> metrics;
    session_.Database().ForEachRowOf(
        "TARGET_INFO_GPU_METRICS", "typeId metricId metricName", [&](const SqlRow& row) {
          // "SMs Active [Throughput %]". Some names come with several units.
          std::string_view name = row.Text(2);
          std::string_view unit;
          for (const std::string_view known : {" [Throughput %]", " [MHz]"}) {
            if (!name.ends_with(known)) continue;
            name.remove_suffix(known.size());
            unit = known.ends_with("%]") ? "%" : "MHz";
          }
          const auto gpu = static_cast<int32_t>(row.Or(0) & 0xff);
          metrics[{row.Or(0), row.Or(1)}] = {trace_.Counter(gpu, name, unit),
                                             name.ends_with("Clock Frequency")};
        });
    session_.Database().ForEachRowOf(
        "GPU_METRICS", "timestamp typeId metricId value", [&](const SqlRow& row) {
          const auto found = metrics.find({row.Or(1), row.Or(2)});
          double value = row.Number(3);
          if (found == metrics.end() || !std::isfinite(value)) return;
          Metric& metric = found->second;
          // Whatever its name says, a clock is in hertz, and may have overflowed 31 bits.
          if (metric.is_clock && std::abs(value) > 1e5)
            value = (value < 0 ? value + 0x1p32 : value) / 1e6;
          if (std::exchange(metric.last, value) == value) return;
          session_.Add({.value = value, .track = metric.track, .kind = EventKind::kCounter},
                       row.Integer(0), row.Integer(0));
        });
  }

  Session& session_;
  DatabaseTrace& trace_;
  TraceBuilder& builder_;
  PythonStacks& python_;
  std::unordered_map<int64_t, Event> calls_;      // By the id of their name.
  std::unordered_map<uint64_t, uint32_t> sites_;  // By CallKey.
  std::set<int64_t> launchers_;                   // Threads.
};

}  // namespace

void ReadGpuEvents(Session& session, PythonStacks& python) { GpuReader(session, python).Read(); }

}  // namespace ridge::nsys

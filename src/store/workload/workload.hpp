#pragma once

#include <cstdint>
#include <filesystem>
#include <limits>
#include <memory>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "store/workload/device.hpp"

namespace ridge {
namespace timeline {
class Timeline;
}

// Stands for any number that a recording does not have. Test it with std::isnan.
inline constexpr double kUnknown = std::numeric_limits<double>::quiet_NaN();

using KernelIndex = uint32_t;    // Into Workload::kernels.
using DispatchIndex = uint32_t;  // Into Workload::dispatches.
using ShapeIndex = uint32_t;     // Into Workload::shapes.

struct Kernel {
  std::string name;  // Demangled, without a ".kd" suffix; unique in the workload.
};

// What a launch asked of the GPU. Launches of a kernel mostly share one.
struct LaunchShape {
  double grid_size = kUnknown;       // Work-items (threads) in all, x * y * z.
  double workgroup_size = kUnknown;  // Work-items per workgroup (block).
  double lds_bytes = kUnknown;       // LDS or shared memory per workgroup.
  double scratch_bytes = kUnknown;   // Scratch or local memory per work-item.
  double vgprs = kUnknown;           // On NVIDIA, registers per thread.
  double agprs = kUnknown;
  double sgprs = kUnknown;
};

// One launch of a kernel. Millions are held at once, so every byte counts.
struct Dispatch {
  int64_t id = 0;        // As the tool that recorded it would show it.
  int64_t start_ns = 0;  // Both 0 if unknown.
  int64_t end_ns = 0;
  // What rates divide by; not always end - start, as passes may disagree. Positive or kUnknown.
  double duration_ns = kUnknown;
  uint64_t arguments_hash = 0;  // Of the arguments that are not addresses; 0 if not recorded.
  uint64_t launch = 0;          // Its Event::launch, which is unique in a rank; 0 if it has none.
  KernelIndex kernel = 0;
  ShapeIndex shape = 0;
  uint32_t launch_class = 0;  // Below Workload::class_count, where that is not 0.
  uint32_t ranges = 0;        // Into Workload::range_stacks.
  int32_t gpu_id = 0;
  int32_t rank = 0;
  int16_t process = 0;  // Tells the processes of one rank apart; from 0.
  // Counting disturbed this launch, so `duration_ns` comes from undisturbed ones of its class.
  bool duration_from_class = false;
  bool disturbed = false;  // It ran under the counters.
  int32_t stream = -1;     // The number of its stream or queue; -1 if unknown.

  // Where views end it: `duration_ns` after its start, if its timestamps do not give its length.
  [[nodiscard]] int64_t ShownEndNs() const;
};

// Among some launches, those whose time was not measured.
struct TimeGaps {
  size_t borrowed = 0;  // They have that of their class.
  size_t untimed = 0;   // They have none, and sums leave them out.

  void Add(const Dispatch& dispatch);
  void operator+=(const TimeGaps& other);
};

// One counter as one pass read it: a value, or kUnknown, for each of the pass's dispatches.
struct CounterColumn {
  std::string name;  // Canonical: see docs/catalog.md.
  std::vector<double> values;
  bool has_suspect = false;  // Some of the unknown values were implausible zeros.
};

// Counters that were read together, and the dispatches they were read for.
struct Pass {
  std::string name;                       // For people: "pmc_perf.csv", "pass 3".
  std::vector<DispatchIndex> dispatches;  // Each at most once, in any order.
  std::vector<double> duration_ns;        // This pass's own time for each, or empty.
  std::vector<CounterColumn> counters;

  [[nodiscard]] const CounterColumn* Find(std::string_view counter) const;
  // Whether it holds the launches' shares of timer samples. See select/timer_columns.hpp.
  [[nodiscard]] bool IsFromTimer() const;
};

// A cubin or an AMD code object, as the program loaded it. See store/native/kept_code.hpp.
struct CodeObject {
  uint64_t id = 0;                   // A hash of its bytes.
  std::vector<std::string> symbols;  // Of its kernels that were profiled; mangled and sorted.
  std::filesystem::path file;
};

using record::SampleSite;
inline constexpr std::string_view kIssuedState = "issued";

struct PcSamples {
  DispatchIndex dispatch = 0;
  uint32_t site = 0;  // Into Workload::sample_sites.
  uint64_t count = 0;
};

// Something the reader of a report must know: data set aside, a fact corrected.
using record::Note;

struct RankTime {
  int rank = 0;
  size_t count = 0;
  double total_ns = 0;
  TimeGaps gaps;

  void Add(const Dispatch& dispatch);
};

// What is left of the launches in a workload that has one dispatch for each kernel, holding the
// time and the counters of all its launches on all ranks.
struct JobTotals {
  struct KernelLaunches {
    size_t count = 0;
    double median_ns = kUnknown;  // Within 0.5%.
    TimeGaps gaps;
    double min_ns = kUnknown;
    double max_ns = kUnknown;
  };
  // What a kernel's total of one counter rests on.
  struct Basis {
    size_t samples = 0;   // The launches that counted it.
    size_t launches = 0;  // Those in their classes, and the time of these.
    double time_ns = 0;
  };
  std::vector<KernelLaunches> kernels;    // For each dispatch.
  std::vector<std::vector<Basis>> bases;  // For each column of the one pass, and each kernel.
  std::vector<RankTime> ranks;
  // Some ranks do not say what was measured, so all of their figures count as estimates.
  bool lacks_bases = false;
};

// What is known of all launches in a workload that holds only the selected ones.
struct Preselection {
  size_t launches = 0;
  std::vector<KernelIndex> kernel_rows;  // See Selected.
};

// A recording of one program, whichever tool made it. It holds raw data only.
struct Workload {
  std::string name;
  std::filesystem::path source;  // The folder or file that was read.
  std::vector<Device> devices;   // At least one.
  std::vector<Kernel> kernels;
  std::vector<LaunchShape> shapes;
  // The NVTX or ROCTX ranges open at a launch, outermost first. Entry 0 is empty.
  std::vector<std::vector<std::string>> range_stacks = {{}};
  std::vector<Dispatch> dispatches;  // In launch order within each process.
  // Where several passes hold a counter for a dispatch, the first of them is used.
  std::vector<Pass> passes;
  // Not 0 if passes were rotated, so that each dispatch has only some counters. A counter's total
  // is then estimated per class of launches that do the same work.
  uint32_t class_count = 0;
  std::vector<CodeObject> code_objects;  // Sorted by id.
  std::vector<SampleSite> sample_sites;
  std::vector<PcSamples> pc_samples;
  // The `-b` tokens that the recording was limited to; empty if it was not.
  std::vector<std::string> profiled_blocks;
  std::vector<Note> notes;
  // Only where ImportOptions::wanted_totals allowed it, or as only_totals.hpp describes.
  std::optional<JobTotals> totals;
  std::optional<Preselection> preselection;  // Only where ImportOptions::selection did.
  // The recording's events, if it has any. With them it may have no dispatches. Views of any
  // workload take timeline::TimelineOf.
  std::shared_ptr<const timeline::Timeline> timeline;
  // It has no events, but its dispatches are all the launches of one run, and those that are not
  // `disturbed` ran when they would have run without a profiler.
  bool has_true_gaps = false;

  [[nodiscard]] size_t LaunchCount() const;
  // The first device stands for GPUs that the recording does not describe one by one.
  [[nodiscard]] const Device& DeviceOf(int gpu_id) const;
};

}  // namespace ridge

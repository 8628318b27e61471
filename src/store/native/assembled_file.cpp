#include "store/native/assembled_file.hpp"

#include <algorithm>
#include <array>
#include <span>
#include <utility>

#include "base/error.hpp"
#include "base/reorder.hpp"
#include "record/chunk_file.hpp"
#include "record/codec.hpp"
#include "record/records.hpp"
#include "store/native/layout.hpp"
#include "store/native/record_conversion.hpp"
#include "store/native/trace_reader.hpp"
#include "store/native/trace_writer.hpp"
#include "store/workload/faults.hpp"
#include "store/workload/rearrange.hpp"

namespace ridge::record {

void Fields(Is<ridge::Kernel> auto& kernel, auto field) { field(1, kernel.name); }

void Fields(Is<LaunchShape> auto& shape, auto field) {
  field(1, shape.grid_size);
  field(2, shape.workgroup_size);
  field(3, shape.lds_bytes);
  field(4, shape.scratch_bytes);
  field(5, shape.vgprs);
  field(6, shape.agprs);
  field(7, shape.sgprs);
}

void Fields(Is<Dispatch> auto& dispatch, auto field) {
  field(1, dispatch.id);
  field(2, dispatch.start_ns);
  field(3, dispatch.end_ns);
  field(4, dispatch.duration_ns);
  field(5, dispatch.arguments_hash);
  field(6, dispatch.kernel);
  field(7, dispatch.shape);
  field(8, dispatch.launch_class);
  field(9, dispatch.ranges);
  field(10, dispatch.gpu_id);
  field(11, dispatch.rank);
  field(12, dispatch.process);
  field(13, dispatch.duration_from_class);
  field(14, dispatch.launch);
  field(15, dispatch.disturbed);
  field(16, dispatch.stream);  // Plus 1, as 0 is not written.
}

void Fields(Is<PcSamples> auto& samples, auto field) {
  field(1, samples.dispatch);
  field(2, samples.site);
  field(3, samples.count);
}

void Fields(Is<ridge::CodeObject> auto& object, auto field) {
  field(1, object.id);
  field(2, object.symbols);
}

// Some rows of a pass or, with a counter's name, of one of its columns. The first slice starts it.
struct PassSlice {
  uint32_t pass = 0;
  bool first = false;
  std::string name;
  std::vector<DispatchIndex> dispatches;
  std::vector<double> duration_ns;
  std::optional<std::string> counter;
  std::vector<double> values;
};
void Fields(Is<PassSlice> auto& slice, auto field) {
  field(1, slice.pass);
  field(2, slice.first);
  field(3, slice.name);
  field(4, slice.dispatches);
  field(5, slice.duration_ns);
  field(6, slice.counter);
  field(7, slice.values);
}

struct MergedTimeline {
  uint64_t event_bytes = 0;
  bool has_counters = false;
};
void Fields(Is<MergedTimeline> auto& timeline, auto field) {
  field(1, timeline.event_bytes);
  field(2, timeline.has_counters);
}

// A part of a workload, and beside it what is stored in another form.
struct AssembledChunk {
  Workload part;
  std::vector<Device> devices;
  std::vector<RangeStack> range_stacks;
  std::vector<PassSlice> slices;
  std::optional<MergedTimeline> timeline;
  bool finished = false;
};
void Fields(Is<AssembledChunk> auto& chunk, auto field) {
  field(1, chunk.devices);
  field(2, chunk.part.kernels);
  field(3, chunk.part.shapes);
  field(4, chunk.range_stacks);
  field(5, chunk.part.dispatches);
  field(6, chunk.slices);
  field(7, chunk.part.class_count);
  field(8, chunk.part.profiled_blocks);
  field(9, chunk.part.notes);
  field(10, chunk.finished);
  field(11, chunk.part.sample_sites);
  field(12, chunk.part.pc_samples);
  field(13, chunk.part.code_objects);
  field(14, chunk.timeline);
  field(15, chunk.part.has_true_gaps);
}

}  // namespace ridge::record

namespace ridge::native {
namespace fs = std::filesystem;
namespace {

using record::AssembledChunk;
using record::PassSlice;

constexpr size_t kRowsPerChunk = 1 << 16;

template <typename T>
std::vector<T> Rows(const std::vector<T>& all, size_t first) {
  const std::span<const T> rest = std::span(all).subspan(std::min(first, all.size()));
  return {rest.begin(), rest.begin() + std::min(kRowsPerChunk, rest.size())};
}

int32_t StepStream(int64_t stream, int step) {
  return static_cast<int32_t>(std::max<int64_t>(stream + step, -1));
}

uint64_t EventBytes(const fs::path& folder) {
  std::error_code absent;
  const uintmax_t bytes = fs::file_size(EventFile(folder, 0), absent);
  return absent ? 0 : bytes;
}

// The workload has the notes that the timeline had when it was written.
void OpenTimeline(const record::MergedTimeline& stored, const fs::path& folder, Privacy privacy,
                  Workload& workload) {
  if (EventBytes(folder) == stored.event_bytes && fs::exists(folder / kTraceFile)) {
    auto events = OpenRuns(std::array{EventFolder{folder}}, stored.has_counters, privacy);
    if (!events->GetFacts().is_unfinished && !events->GetFacts().is_corrupt) {
      workload.timeline = std::move(events);
      return;
    }
  }
  workload.notes.push_back(
      {"partial_recording",
       Format("{}/ is missing or damaged, so there is no timeline; copy or merge it again.",
              kTimelineFolder)});
}

void WriteDispatches(const Workload& workload, record::ChunkWriter& file) {
  for (size_t first = 0; first < workload.dispatches.size(); first += kRowsPerChunk) {
    AssembledChunk chunk;
    std::vector<Dispatch>& rows = chunk.part.dispatches = Rows(workload.dispatches, first);
    for (Dispatch& dispatch : rows) dispatch.stream = StepStream(dispatch.stream, 1);
    file.Append(record::Encode(chunk), {std::ranges::min(rows, {}, &Dispatch::start_ns).start_ns,
                                        std::ranges::max(rows, {}, &Dispatch::end_ns).end_ns});
  }
}

void WritePass(const Pass& pass, uint32_t index, record::ChunkWriter& file) {
  const auto write = [&](PassSlice slice) {
    slice.pass = index;
    AssembledChunk chunk;
    chunk.slices.push_back(std::move(slice));
    file.Append(record::Encode(chunk));
  };
  const size_t rows = std::max<size_t>(pass.dispatches.size(), 1);
  for (size_t first = 0; first < rows; first += kRowsPerChunk) {
    write({.first = first == 0,
           .name = pass.name,
           .dispatches = Rows(pass.dispatches, first),
           .duration_ns = Rows(pass.duration_ns, first)});
  }
  for (const CounterColumn& column : pass.counters) {
    for (size_t first = 0; first < rows; first += kRowsPerChunk) {
      write({.first = first == 0, .counter = column.name, .values = Rows(column.values, first)});
    }
  }
}

// Returns whether the slice continues what came before it.
bool AddSlice(const PassSlice& slice, std::vector<Pass>& passes) {
  if (slice.first && !slice.counter) passes.push_back({.name = slice.name});
  if (size_t{slice.pass} + 1 != passes.size()) return false;
  Pass& pass = passes.back();
  Append(pass.dispatches, slice.dispatches);
  Append(pass.duration_ns, slice.duration_ns);
  if (!slice.counter) return true;
  if (slice.first) pass.counters.push_back({.name = *slice.counter});
  if (pass.counters.empty()) return false;
  Append(pass.counters.back().values, slice.values);
  return true;
}

}  // namespace

void WriteAssembledFile(const Workload& workload, const std::filesystem::path& path) {
  AssembledChunk head{{.kernels = workload.kernels,
                       .shapes = workload.shapes,
                       .class_count = workload.class_count,
                       .code_objects = workload.code_objects,
                       .sample_sites = workload.sample_sites,
                       .profiled_blocks = workload.profiled_blocks,
                       .notes = workload.notes,
                       .has_true_gaps = workload.has_true_gaps}};
  if (workload.timeline) {
    const fs::path folder = path.parent_path() / kTimelineFolder;
    WriteTrace(*workload.timeline, folder);
    head.timeline = {EventBytes(folder), workload.timeline->GetFacts().has_counters};
  }
  for (const Device& device : workload.devices) head.devices.push_back(ToRecord(device));
  for (const auto& names : workload.range_stacks) head.range_stacks.push_back({names});

  record::ChunkWriter file(path);
  file.Append(record::Encode(head));
  WriteDispatches(workload, file);
  for (uint32_t i = 0; i < workload.passes.size(); ++i) WritePass(workload.passes[i], i, file);
  for (size_t first = 0; first < workload.pc_samples.size(); first += kRowsPerChunk) {
    file.Append(record::Encode(AssembledChunk{{.pc_samples = Rows(workload.pc_samples, first)}}));
  }
  file.Append(record::Encode(AssembledChunk{.finished = true}));
}

Workload ReadAssembledFile(const fs::path& path, Privacy privacy) {
  AssembledChunk all;
  Workload& workload = all.part;
  bool sound = true;
  const record::FileEnd end = record::ReadChunks(path, [&](std::string_view payload) {
    record::DecodeInto(payload, all);
    for (const PassSlice& slice : all.slices) sound = sound && AddSlice(slice, workload.passes);
    all.slices.clear();
  });
  for (const record::Device& device : all.devices) workload.devices.push_back(FromRecord(device));
  workload.range_stacks.clear();
  for (auto& stack : all.range_stacks) workload.range_stacks.push_back(std::move(stack.names));
  for (Dispatch& dispatch : workload.dispatches) dispatch.stream = StepStream(dispatch.stream, -1);
  for (CodeObject& object : std::exchange(workload.code_objects, {}))
    AddCodeObject(workload, std::move(object));

  const bool cut_off = !all.finished && end != record::FileEnd::kCorrupt;
  if (!all.finished || !sound || !FirstFault(workload).empty()) {
    throw Error("{} is {}; copy or merge it again", path.string(), cut_off ? "cut off" : "corrupt");
  }
  if (all.timeline)
    OpenTimeline(*all.timeline, path.parent_path() / kTimelineFolder, privacy, workload);
  return std::move(workload);
}

}  // namespace ridge::native

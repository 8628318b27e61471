#include "store/native/process_file.hpp"

#include <algorithm>
#include <optional>
#include <span>
#include <string>
#include <utility>
#include <vector>

#include "base/error.hpp"
#include "base/read_ahead.hpp"
#include "base/reorder.hpp"
#include "base/text.hpp"
#include "record/chunk_file.hpp"
#include "record/codec.hpp"
#include "record/trace.hpp"
#include "store/native/layout.hpp"
#include "store/native/record_conversion.hpp"
#include "store/workload/interner.hpp"

namespace ridge::native {
namespace {

std::string EndsEarly(const std::filesystem::path& file) {
  return Format(
      "{} ends early: the process was killed, is still running or ran out of disk space. Its last "
      "launches are missing.",
      NameInWorkload(file));
}

class ProcessReader {
 public:
  ProcessReader(const record::ProcessLog& log, uint32_t guest, size_t traced, RecordedRun& recorded)
      : log_(log), guest_(guest), traced_(traced), recorded_(recorded) {
    for (const record::Pass& pass : recorded.run.plan.passes) PlacePass(pass);
  }

  void Add(std::span<const record::Launch> launches) {
    if (!log_.process) return;
    guest_ = log_.process->Guest(guest_);
    while (passes_.size() < recorded_.run.plan.passes.size() + log_.passes.size())
      PlacePass(log_.passes[passes_.size() - recorded_.run.plan.passes.size()]);
    kernels_.resize(log_.kernels.size());
    for (size_t i = shapes_.size(); i < log_.shapes.size(); ++i)
      shapes_.push_back(interner_.Shape(FromRecord(log_.shapes[i])));
    for (size_t i = stacks_.size() - 1; i < log_.range_stacks.size(); ++i) {
      stacks_.push_back(workload_.range_stacks.size());
      workload_.range_stacks.push_back(log_.range_stacks[i].names);
    }
    for (const record::Launch& launch : launches) {
      if (const std::optional<DispatchIndex> index = Find(launch)) {
        // A guest that lost its launcher repeats what that may not have stored.
        if (recorded_.numbers[*index] == kNoRecord) Complete(*index, launch);
      } else if (log_.shapes.empty()) {
        ++without_event_;
      } else {
        AddWhole(launch);
      }
    }
  }

  void Finish(const std::filesystem::path& file, bool is_corrupt) {
    Append(workload_.sample_sites, log_.sample_sites);
    // Filters, or a crash, left launches out.
    const bool has_clock = log_.process && log_.process->start_ns > 0;
    if (!has_clock || std::ranges::any_of(kernels_, &KernelLaunches::HasGaps))
      workload_.has_true_gaps = false;
    const std::string name = NameInWorkload(file);
    std::vector<Note>& notes = recorded_.run.notes;
    // It may go on where the launcher's file of the same guest ends.
    const std::string first = EndsEarly(file.parent_path() / Format("process-{}.rec", guest_));
    std::erase_if(notes, [&](const Note& note) { return note.message == first; });
    if (is_corrupt || !is_sound_) {
      notes.push_back(
          {"corrupt_file", Format("{} is corrupt; only its sound part is used.", name)});
    } else if (!log_.finished) {
      notes.push_back({"partial_recording", EndsEarly(file)});
    } else if (without_event_ > 0) {
      notes.push_back({"dropped_events", Format("Left out {} of {} that the timeline lacks.",
                                                Count(without_event_, "launch"), name)});
    }
  }

 private:
  struct KernelLaunches {
    KernelIndex index = 0;
    uint64_t count = 0;
    uint64_t last_number = 0;

    [[nodiscard]] bool HasGaps() const { return count == 0 || last_number > count; }
  };

  void PlacePass(const record::Pass& planned) {
    std::vector<Pass>& passes = workload_.passes;
    const auto same = std::ranges::find_if(passes, [&](const Pass& pass) {
      return std::ranges::equal(pass.counters, planned.counters, {}, &CounterColumn::name);
    });
    passes_.push_back(same - passes.begin());
    if (same != passes.end()) return;
    Pass& pass = passes.emplace_back();
    for (const std::string& counter : planned.counters) pass.counters.push_back({counter});
  }

  bool Require(bool holds) {
    is_sound_ &= holds;
    return holds;
  }

  void AddWhole(const record::Launch& launch) {
    // Within these, sums and differences of times cannot overflow.
    constexpr int64_t kLatestNs = (int64_t{1} << 62) - (int64_t{1} << 56);
    constexpr uint64_t kLongestNs = uint64_t{1} << 56;
    const auto start_ns =
        static_cast<int64_t>(static_cast<uint64_t>(log_.process->start_ns) + launch.start_ns);
    const uint64_t id = record::LaunchId(guest_, launch.sequence);
    if (!Require(launch.kernel < kernels_.size() && launch.shape < shapes_.size() &&
                 launch.ranges < stacks_.size() && record::GuestOf(id) == guest_ &&
                 start_ns > -kLatestNs && start_ns < kLatestNs &&
                 launch.duration_ns < kLongestNs)) {
      return;
    }
    KernelLaunches& kernel = kernels_[launch.kernel];
    if (kernel.count++ == 0) kernel.index = interner_.Kernel(log_.kernels[launch.kernel].symbol);
    kernel.last_number = std::max(kernel.last_number, launch.number);
    Push(recorded_.numbers, {});
    Push(recorded_.buffer_hashes, {});
    const Dispatch dispatch{
        .start_ns = start_ns,
        .end_ns = start_ns + static_cast<int64_t>(launch.duration_ns),
        .duration_ns = launch.duration_ns > 0 ? static_cast<double>(launch.duration_ns) : kUnknown,
        .launch = id,
        .kernel = kernel.index,
        .shape = shapes_[launch.shape],
        .ranges = stacks_[launch.ranges],
        .gpu_id = launch.gpu,
        .rank = log_.process->rank};
    Push(workload_.dispatches, dispatch);
    Complete(workload_.dispatches.size() - 1, launch);
  }

  std::optional<DispatchIndex> Find(const record::Launch& launch) {
    const uint64_t id = record::LaunchId(guest_, launch.sequence);
    const std::span traced(workload_.dispatches.data(), traced_);
    // Records mostly come in order.
    if (next_ >= traced_ || traced[next_].launch != id)
      next_ = std::ranges::lower_bound(traced, id, {}, &Dispatch::launch) - traced.begin();
    if (next_ == traced_ || traced[next_].launch != id) return std::nullopt;
    return next_++;
  }

  void Complete(DispatchIndex index, const record::Launch& launch) {
    Dispatch& dispatch = workload_.dispatches[index];
    dispatch.arguments_hash = launch.arguments_hash;
    dispatch.disturbed |= launch.disturbed;
    recorded_.numbers[index] = launch.uncountable ? 0 : launch.number;
    recorded_.buffer_hashes[index] = launch.buffers_hash;
    for (const auto& [number, values] : launch.readings) {
      if (!Require(number < passes_.size())) continue;
      Pass& pass = workload_.passes[passes_[number]];
      if (!Require(values.size() == pass.counters.size())) continue;
      pass.dispatches.push_back(index);
      for (size_t i = 0; i < values.size(); ++i) pass.counters[i].values.push_back(values[i]);
    }
    const auto first_site = static_cast<uint32_t>(workload_.sample_sites.size());
    for (const auto& [site, count] : launch.samples) {
      if (Require(site < log_.sample_sites.size()))
        workload_.pc_samples.push_back({index, first_site + site, count});
    }
  }

  const record::ProcessLog& log_;
  uint32_t guest_;
  size_t traced_;
  RecordedRun& recorded_;
  Workload& workload_ = recorded_.workload;
  Interner interner_{workload_};
  size_t next_ = 0;
  size_t without_event_ = 0;
  bool is_sound_ = true;
  // What each number of the file has become.
  std::vector<KernelLaunches> kernels_;
  std::vector<ShapeIndex> shapes_;
  std::vector<uint32_t> stacks_ = {0};
  std::vector<size_t> passes_;
};

struct Chunk {
  bool is_sound = false;
  std::string payload;
  std::vector<record::Launch> launches;
  record::ProcessLog rest;

  void Load(const std::filesystem::path& file, uint64_t offset) {
    record::ChunkReader reader(file, offset);
    is_sound = reader.Next() && reader.Load(payload);
    launches.clear();
    rest = {.launches = std::move(launches)};
    try {
      if (is_sound) record::DecodeInto(payload, rest);
    } catch (const Error& error) {
      throw Error("{} is corrupt: {}", file.string(), error.what());
    }
    launches = std::exchange(rest.launches, {});
  }
};

}  // namespace

record::ProcessLog ReadProcessFile(const std::filesystem::path& file, size_t traced,
                                   RecordedRun& recorded) {
  record::ProcessLog log;
  ProcessReader reader(log, NumberOf(file), traced, recorded);
  std::vector<uint64_t> offsets;
  record::ChunkReader chunks(file);
  while (chunks.Next()) offsets.push_back(chunks.Offset());
  bool is_sound = true;
  ReadAhead<Chunk>(
      offsets.size(), [&](size_t i, Chunk& chunk) { chunk.Load(file, offsets[i]); },
      [&](size_t /*i*/, const Chunk& chunk) {
        if (!(is_sound &= chunk.is_sound)) return;
        record::DecodeInto(record::Encode(chunk.rest), log);  // Joins their lists.
        reader.Add(chunk.launches);
      });
  reader.Finish(file, !is_sound || chunks.End() == record::FileEnd::kCorrupt);
  return log;
}

}  // namespace ridge::native

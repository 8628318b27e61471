#include "core/recorder.hpp"

#include <algorithm>
#include <utility>

#include <unistd.h>

#include "base/error.hpp"
#include "base/job_rank.hpp"
#include "record/codec.hpp"

namespace ridge::collector {

Recorder::Recorder(Tracer& tracer) : tracer_(tracer), is_alone_(!tracer.OpenLog()) {
  const record::Process process{getpid(), RankFromEnvironment().value_or(JobRank{}).rank,
                                start_ns_ + record::SteadyTo1970()};
  Define({.process = process});
  Flush();
}

void Recorder::Define(const record::ProcessLog& piece) {
  unwritten_ += record::Encode(piece);
  if (!is_alone_ && !tracer_.AddLog(piece)) GoAlone();
}

// The few launches that are under way lose their ranges.
void Recorder::GoAlone() {
  is_alone_ = true;
  recent_stacks_.clear();
  earlier_stacks_ = stack_count_;
}

uint32_t Recorder::AddKernel(record::Kernel kernel) {
  const std::lock_guard lock(mutex_);
  kernel_names_.push_back(tracer_.Name(kernel.symbol));
  Define({.kernels = {std::move(kernel)}});
  return kernel_names_.size() - 1;
}

uint32_t Recorder::InternShape(const record::Shape& shape) {
  const std::lock_guard lock(mutex_);
  const auto [entry, is_new] = shapes_.try_emplace(shape, shapes_.size());
  if (is_new) {
    shape_numbers_.push_back(tracer_.Shape(shape));
    unwritten_ += record::Encode(record::ProcessLog{.shapes = {shape}});
  }
  return entry->second;
}

uint32_t Recorder::InternRanges(const std::vector<std::string>& names) {
  if (names.empty()) return 0;
  const std::lock_guard lock(mutex_);
  // Names such as "step 4711" never repeat, and must not pile up.
  constexpr size_t kMostRemembered = 4096;
  if (recent_stacks_.size() > kMostRemembered) recent_stacks_.clear();
  const auto [entry, is_new] = recent_stacks_.try_emplace(names);
  if (is_new) {
    if (is_alone_) Define({.range_stacks = {{names}}});
    entry->second = is_alone_ ? stack_count_ + 1 : tracer_.Stack(names);
    stack_count_ = std::max(stack_count_, entry->second);
  }
  return entry->second;
}

uint32_t Recorder::AddSampleSite(record::SampleSite site) {
  const std::lock_guard lock(mutex_);
  Define({.sample_sites = {std::move(site)}});
  return site_count_++;
}

void Recorder::AddCodeObject(record::CodeObject object) {
  const std::lock_guard lock(mutex_);
  Define({.code_objects = {std::move(object)}});
}

uint32_t Recorder::InternPass(const std::vector<std::string>& counters) {
  const std::lock_guard lock(mutex_);
  const auto [entry, is_new] = passes_.try_emplace(counters, passes_.size());
  if (is_new) Define({.passes = {{counters}}});
  return entry->second;
}

void Recorder::AddDevice(record::Device device) {
  const std::lock_guard lock(mutex_);
  Define({.devices = {device}});
  tracer_.AddDevice(std::move(device));
}

void Recorder::AddNote(std::string code, std::string message) {
  const std::lock_guard lock(mutex_);
  constexpr size_t kMostNotes = 100;
  if (notes_.size() >= kMostNotes || !notes_.insert(message).second) return;
  Define({.notes = {{std::move(code), std::move(message)}}});
}

bool Recorder::Send(const record::Launch& launch, uint32_t name, uint32_t shape) {
  tracer_.Add(
      {.begin_ns = launch.start_ns,
       .duration_ns = static_cast<int64_t>(launch.duration_ns),
       .flow = launch.flow,
       .track = tracer_.Queue(launch.gpu, launch.stream),
       .name = name,
       .detail = shape,
       .stack = launch.ranges,
       .flags = static_cast<uint8_t>(launch.flags | (launch.disturbed ? record::kDisturbed : 0)),
       .thread = launch.thread,
       .launch = tracer_.LaunchId(launch.sequence)});
  record::ProcessLog piece;
  record::Launch& rest = piece.launches.emplace_back(launch);
  rest.start_ns = rest.gpu = 0;
  rest.duration_ns = rest.shape = rest.ranges = 0;
  return tracer_.AddLog(piece);
}

void Recorder::AddLaunch(record::Launch launch) {
  ++tracer_.Status().launches;
  if (launch.disturbed) ++tracer_.Status().counted;
  std::unique_lock lock(mutex_);
  if (!is_alone_) {
    const uint32_t name = kernel_names_[launch.kernel];
    const uint32_t shape = shape_numbers_[launch.shape];
    lock.unlock();  // Launches come in bursts, which must not hold up the program's next one.
    if (Send(launch, name, shape)) return;
    lock.lock();
    if (!is_alone_) GoAlone();
  }
  launch.start_ns -= start_ns_;
  launch.ranges -= std::min(launch.ranges, earlier_stacks_);
  Define({.launches = {std::move(launch)}});
}

void Recorder::Flush() {
  const bool has_launcher = tracer_.HasLauncher();
  const std::lock_guard file_lock(file_mutex_);
  std::string chunk;
  {
    const std::lock_guard lock(mutex_);
    if (!is_alone_ && !has_launcher) GoAlone();
    if (is_alone_) chunk.swap(unwritten_);
  }
  if (chunk.empty() || has_failed_) return;
  try {
    if (!file_) {
      file_.emplace(
          Format("{}/process-{}.rec", tracer_.Settings().run_folder, tracer_.Status().guests++));
    }
    file_->Append(chunk);
  } catch (const Error& error) {
    tracer_.Status().ReportProblem(error.what());
    has_failed_ = true;
  }
}

void Recorder::Finish() {
  Flush();
  {
    const std::lock_guard lock(mutex_);
    Define({.finished = true});
  }
  Flush();
}

}  // namespace ridge::collector

#include "core/recorder.hpp"

#include <utility>

#include <fcntl.h>
#include <unistd.h>

#include "base/error.hpp"
#include "base/job_rank.hpp"
#include "record/codec.hpp"

namespace ridge::collector {

Recorder::Recorder(Tracer& tracer)
    : tracer_(tracer),
      began_with_launcher_(tracer.HasLauncher()),
      run_folder_(open(tracer.Settings().run_folder.c_str(), O_PATH | O_CLOEXEC)) {
  Define(
      {.process = record::Process{getpid(), RankFromEnvironment().value_or(kOnlyProcess).rank,
                                  start_ns_ + record::SteadyTo1970(), tracer.GuestNumber() + 1}});
  Flush();
}

void Recorder::Define(const record::ProcessLog& piece) {
  definitions_ += record::Encode(piece);
  tracer_.AddLog(piece);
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
    definitions_ += record::Encode(record::ProcessLog{.shapes = {shape}});
  }
  return entry->second;
}

uint32_t Recorder::InternRanges(const std::vector<std::string>& names) {
  if (names.empty()) return 0;
  const std::lock_guard lock(mutex_);
  // Names such as "step 4711" never repeat, and must not pile up.
  constexpr size_t kMostRemembered = 4096;
  if (stacks_[0].size() > kMostRemembered) stacks_[1] = std::exchange(stacks_[0], {});
  const auto [entry, is_new] = stacks_[0].try_emplace(names);
  if (is_new) entry->second = tracer_.Stack(names);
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

void Recorder::AddDevice(const record::Device& device) {
  const std::lock_guard lock(mutex_);
  Define({.devices = {device}});
  tracer_.AddDevice(device);
}

void Recorder::AddNote(std::string code, std::string message) {
  const std::lock_guard lock(mutex_);
  constexpr size_t kMostNotes = 100;
  if (notes_.size() >= kMostNotes || !notes_.insert(message).second) return;
  Define({.notes = {{std::move(code), std::move(message)}}});
}

void Recorder::AddLaunch(record::Launch launch) {
  ++tracer_.Status().launches;
  if (launch.disturbed) ++tracer_.Status().counted;
  std::unique_lock lock(mutex_);
  const uint32_t name = kernel_names_[launch.kernel];
  const uint32_t shape = shape_numbers_[launch.shape];
  lock.unlock();  // Launches come in bursts, which must not hold up the program's next one.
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
       .launch = tracer_.LaunchId(launch.sequence),
       .site = launch.site});
  record::ProcessLog piece;
  record::Launch& rest = piece.launches.emplace_back(launch);
  rest.start_ns = rest.gpu = 0;
  rest.duration_ns = rest.shape = rest.ranges = 0;
  tracer_.AddLog(piece);
  lock.lock();
  unstored_.emplace_back(Tracer::Now(), std::move(launch));
}

// The file numbers its stacks of ranges itself.
record::ProcessLog Recorder::TakeWholeLaunches() {
  std::map<uint32_t, uint32_t> numbers;  // By the stream's.
  for (const auto& [sent_ns, launch] : unstored_) numbers[launch.ranges] = 0;
  record::ProcessLog piece;
  for (const auto& generation : stacks_) {
    for (const auto& [names, in_stream] : generation) {
      if (!numbers.contains(in_stream)) continue;
      piece.range_stacks.push_back({names});
      numbers[in_stream] = ++stacks_in_file_;
    }
  }
  for (auto& [sent_ns, launch] : std::exchange(unstored_, {})) {
    launch.start_ns -= start_ns_;
    launch.ranges = numbers[launch.ranges];
    piece.launches.push_back(std::move(launch));
  }
  return piece;
}

void Recorder::Flush() {
  const bool has_launcher = tracer_.HasLauncher();
  const std::lock_guard file_lock(file_mutex_);
  std::unique_lock lock(mutex_);
  if (has_launcher) {
    const int64_t stored_ns = tracer_.Status().stored_ns;
    while (!unstored_.empty() && unstored_.front().first < stored_ns) unstored_.pop_front();
    return;
  }
  const std::string chunk = std::exchange(definitions_, {}) + record::Encode(TakeWholeLaunches());
  lock.unlock();
  if (chunk.empty() || has_failed_) return;
  try {
    if (!file_) {
      const auto number = began_with_launcher_ ? tracer_.Status().guests++ : tracer_.GuestNumber();
      file_.emplace(Format("process-{}.rec", number), run_folder_);
    }
    file_->Append(chunk);
  } catch (const Error& error) {
    tracer_.Status().ReportProblem(error.what());
    has_failed_ = true;
  }
}

void Recorder::Finish() {
  std::unique_lock lock(mutex_);
  Define({.finished = true});
  lock.unlock();
  Flush();
}

}  // namespace ridge::collector

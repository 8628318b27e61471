#include "core/recorder.hpp"

#include <algorithm>
#include <chrono>
#include <utility>

#include <unistd.h>

#include "base/error.hpp"
#include "base/job_rank.hpp"
#include "record/codec.hpp"

namespace ridge::collector {
namespace {

int64_t WallNanoseconds() {
  return std::chrono::nanoseconds(std::chrono::system_clock::now().time_since_epoch()).count();
}

record::TimeSpan SpanOf(const std::vector<record::Launch>& launches, int64_t origin_ns) {
  if (launches.empty()) return {};
  record::TimeSpan span{launches.front().start_ns, launches.front().start_ns};
  for (const record::Launch& launch : launches) {
    span.begin_ns = std::min(span.begin_ns, launch.start_ns);
    span.end_ns = std::max(span.end_ns, launch.start_ns + static_cast<int64_t>(launch.duration_ns));
  }
  return {origin_ns + span.begin_ns, origin_ns + span.end_ns};
}

}  // namespace

Recorder::Recorder(const std::filesystem::path& run_folder, record::LiveStatus& status)
    : status_(status), start_ns_(WallNanoseconds()) {
  file_.emplace(run_folder / Format("process-{}.rec", status.processes++));
  unwritten_.process = {getpid(), RankFromEnvironment().value_or(JobRank{}).rank, start_ns_};
  Flush();
}

int64_t Recorder::Now() const { return WallNanoseconds() - start_ns_; }

uint32_t Recorder::AddKernel(record::Kernel kernel) {
  const std::lock_guard lock(mutex_);
  unwritten_.kernels.push_back(std::move(kernel));
  has_unwritten_ = true;
  return kernel_count_++;
}

uint32_t Recorder::InternShape(const record::Shape& shape) {
  const std::lock_guard lock(mutex_);
  const auto [entry, is_new] = shapes_.try_emplace(shape, shapes_.size());
  if (is_new) unwritten_.shapes.push_back(shape);
  return entry->second;
}

uint32_t Recorder::InternRanges(const std::vector<std::string>& names) {
  if (names.empty()) return 0;
  const std::lock_guard lock(mutex_);
  // Names such as "step 4711" never repeat, and must not pile up.
  constexpr size_t kMostRemembered = 4096;
  if (recent_stacks_.size() > kMostRemembered) recent_stacks_.clear();
  const auto [entry, is_new] = recent_stacks_.try_emplace(names, stack_count_ + 1);
  if (is_new) {
    unwritten_.range_stacks.push_back({names});
    ++stack_count_;
  }
  return entry->second;
}

uint32_t Recorder::AddSampleSite(record::SampleSite site) {
  const std::lock_guard lock(mutex_);
  unwritten_.sample_sites.push_back(std::move(site));
  return site_count_++;
}

void Recorder::AddCodeObject(record::CodeObject object) {
  const std::lock_guard lock(mutex_);
  unwritten_.code_objects.push_back(std::move(object));
  has_unwritten_ = true;
}

uint32_t Recorder::InternPass(const std::vector<std::string>& counters) {
  const std::lock_guard lock(mutex_);
  const auto [entry, is_new] = passes_.try_emplace(counters, passes_.size());
  if (is_new) unwritten_.passes.push_back({counters});
  return entry->second;
}

void Recorder::AddDevice(record::Device device) {
  const std::lock_guard lock(mutex_);
  unwritten_.devices.push_back(std::move(device));
  has_unwritten_ = true;
}

void Recorder::AddLaunch(record::Launch launch) {
  const std::lock_guard lock(mutex_);
  unwritten_.launches.push_back(std::move(launch));
  has_unwritten_ = true;
}

void Recorder::AddNote(std::string code, std::string message) {
  const std::lock_guard lock(mutex_);
  constexpr size_t kMostNotes = 100;
  if (notes_.size() >= kMostNotes || !notes_.insert(message).second) return;
  unwritten_.notes.push_back({std::move(code), std::move(message)});
  has_unwritten_ = true;
}

void Recorder::Flush() {
  const std::lock_guard file_lock(file_mutex_);
  record::ProcessLog log;
  {
    const std::lock_guard lock(mutex_);
    if (!std::exchange(has_unwritten_, false)) return;
    log = std::exchange(unwritten_, {});
  }
  status_.launches += log.launches.size();
  status_.counted += std::ranges::count(log.launches, true, &record::Launch::disturbed);
  try {
    if (file_) file_->Append(record::Encode(log), SpanOf(log.launches, start_ns_));
  } catch (const Error& error) {
    status_.ReportProblem(
        Format("{}. The program goes on, but is no longer recorded", error.what()));
    file_.reset();
  }
}

void Recorder::Finish() {
  {
    const std::lock_guard lock(mutex_);
    unwritten_.finished = has_unwritten_ = true;
  }
  Flush();
}

}  // namespace ridge::collector

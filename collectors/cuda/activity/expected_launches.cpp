#include "cuda/activity/expected_launches.hpp"

#include <algorithm>
#include <string_view>
#include <utility>

namespace ridge::collector::cuda {
namespace {

constexpr size_t kMostExpected = 1 << 18;

}  // namespace

void ExpectedLaunches::Expect(Tag tag, std::optional<Candidate> taken, Sampler& sampler) {
  const std::lock_guard lock(mutex_);
  if (expected_.size() == kMostExpected) expected_.erase(expected_.begin());
  expected_.emplace_hint(
      expected_.end(), tag,
      Expected{taken ? std::optional(std::move(taken->launch)) : std::nullopt, &sampler});
}

void ExpectedLaunches::ExpectUnfinished(uint32_t correlation, record::Launch launch) {
  const std::lock_guard lock(mutex_);
  expected_.emplace(Tag{correlation},
                    Expected{.launch = std::move(launch), .awaits_amendment = true});
}

// A graph that is launched node by node gives them all one correlation.
void ExpectedLaunches::Amend(uint32_t correlation,
                             const std::function<void(record::Launch&)>& change) {
  const std::lock_guard lock(mutex_);
  for (auto [entry, end] = expected_.equal_range({correlation}); entry != end; ++entry) {
    std::optional<record::Launch>& launch = entry->second.launch;
    if (!std::exchange(entry->second.awaits_amendment, false) || !launch) continue;
    change(*launch);
    if (launch->duration_ns > 0) {
      session_.recorder.AddLaunch(std::move(*launch));
      expected_.erase(entry);
    }
    return;
  }
}

void ExpectedLaunches::Withdraw(uint32_t correlation) {
  const std::lock_guard lock(mutex_);
  const auto end = expected_.upper_bound({correlation, UINT32_MAX});
  auto first = expected_.upper_bound({correlation, std::nullopt});
  if (first == end && expected_.contains({correlation, std::nullopt})) --first;
  expected_.erase(first, end);
}

bool ExpectedLaunches::ExpectsMore() {
  const std::lock_guard lock(mutex_);
  return !expected_.empty();
}

bool ExpectedLaunches::TakeTime(const CUpti_ActivityKernel9& activity, record::Launch& launch) {
  if (activity.start == 0 || activity.end <= activity.start) {
    session_.recorder.AddNote("unfinished_launches",
                              "Launches that failed or outlasted the program are left out.");
    return false;
  }
  launch.start_ns = static_cast<int64_t>(activity.start);
  launch.duration_ns = activity.end - activity.start;
  launch.stream = activity.streamId;
  if (activity.graphId != 0) launch.flags |= record::kGraphNode;
  return true;
}

bool ExpectedLaunches::Complete(const CUpti_ActivityKernel9& activity, uint32_t node_site) {
  Tag tag{activity.correlationId};
  // The upper half names the graph, and changes when it is instantiated.
  if (activity.graphId != 0) tag.node = static_cast<uint32_t>(activity.graphNodeId);

  std::unique_lock lock(mutex_);
  // One that only awaits its amendment has had its record.
  const auto [first, end] = expected_.equal_range(tag);
  const auto entry = std::find_if(first, end, [](const auto& other) {
    return !other.second.launch || other.second.launch->duration_ns == 0;
  });
  if (entry == end) return false;
  const bool has_time = entry->second.launch && TakeTime(activity, *entry->second.launch);
  if (has_time && entry->second.awaits_amendment) return true;
  Expected found = std::move(expected_.extract(entry).mapped());
  lock.unlock();
  if (!has_time || !found.launch) return true;
  if (node_site != 0) found.launch->site = node_site;
  if (found.sampler) {
    found.sampler->AddTime(WorkKey::Of(*found.launch),
                           static_cast<double>(found.launch->duration_ns));
  }
  session_.recorder.AddLaunch(std::move(*found.launch));
  return true;
}

void ExpectedLaunches::AddUnannounced(const CUpti_ActivityKernel9& activity,
                                      const record::Shape& shape, Origin origin) {
  const std::string_view symbol = activity.name ? activity.name : "";
  const bool is_cuptis_own = symbol.starts_with("WaitNs");
  if (symbol.empty() || is_cuptis_own) return;
  const auto gpu = static_cast<int32_t>(activity.deviceId);
  if (session_.settings.sampling_cycles > 0 && !session_.selector.IsOpen(gpu)) return;
  const Kernel& kernel = code_.KernelOf(symbol);
  if (!session_.selector.TakesUnannounced(kernel)) return session_.tracer.NoteOmittedWork();
  record::Launch launch{.sequence = session_.tracer.NextSequence(),
                        .kernel = kernel.id,
                        .shape = session_.recorder.InternShape(shape),
                        .ranges = origin.stack,
                        .gpu = gpu,
                        .uncountable = true,
                        .flow = activity.correlationId,
                        .thread = origin.thread,
                        .site = origin.site};
  if (TakeTime(activity, launch)) session_.recorder.AddLaunch(std::move(launch));
}

}  // namespace ridge::collector::cuda

#include "cuda/activity/kernel_trace.hpp"

#include <string_view>
#include <utility>

namespace ridge::collector::cuda {
namespace {

constexpr CUpti_ActivityKind kKernels = CUPTI_ACTIVITY_KIND_CONCURRENT_KERNEL;
constexpr size_t kMostExpected = 1 << 18;

}  // namespace

KernelTrace::KernelTrace(const Cupti& cupti, CodeIndex& code, Session& session)
    : cupti_(cupti),
      code_(code),
      session_(session),
      activities_(
          cupti, {.add =
                      [this](const CUpti_Activity& activity) {
                        if (activity.kind == kKernels) Add(As<CUpti_ActivityKernel9>(activity));
                      },
                  .count_dropped =
                      [&session](size_t /*count*/) {
                        session.recorder.AddNote("dropped_launches",
                                                 "CUPTI dropped some launches' records.");
                      },
                  .count_unreadable =
                      [&session](size_t count) {
                        const record::Note note = UnreadableRecordsNote(count);
                        session.recorder.AddNote(note.code, note.message);
                      },
                  .report_problem =
                      [&session](std::string_view text) { session.status->ReportProblem(text); }}) {
  cupti.Check(cupti.cuptiActivityEnable(kKernels), "trace kernels");
}

void KernelTrace::Expect(Tag tag, std::optional<record::Launch> launch, Sampler& sampler) {
  const std::lock_guard lock(mutex_);
  if (expected_.size() == kMostExpected) expected_.erase(expected_.begin());
  expected_.emplace_hint(expected_.end(), tag, Expected{std::move(launch), &sampler});
}

void KernelTrace::ExpectUnfinished(uint32_t correlation, record::Launch launch) {
  const std::lock_guard lock(mutex_);
  expected_.emplace(Tag{correlation},
                    Expected{.launch = std::move(launch), .awaits_amendment = true});
}

// A graph that is launched node by node gives them all one correlation.
void KernelTrace::Amend(uint32_t correlation, const std::function<void(record::Launch&)>& change) {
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

void KernelTrace::Withdraw(uint32_t correlation) {
  const std::lock_guard lock(mutex_);
  const auto end = expected_.upper_bound({correlation, UINT32_MAX});
  auto first = expected_.upper_bound({correlation, std::nullopt});
  if (first == end && expected_.contains({correlation, std::nullopt})) --first;
  expected_.erase(first, end);
}

void KernelTrace::SetEnabled(CUcontext context, bool enabled) const {
  cupti_.Check(enabled ? cupti_.cuptiActivityEnableContext(context, kKernels)
                       : cupti_.cuptiActivityDisableContext(context, kKernels),
               "switch kernel tracing");
}

void KernelTrace::Flush() const { activities_.Flush(); }

void KernelTrace::FlushAll() {
  activities_.FlushAll([this] { return ExpectedCount() > 0; });
}

void KernelTrace::Stop() const { cupti_.cuptiActivityDisable(kKernels); }

size_t KernelTrace::ExpectedCount() {
  const std::lock_guard lock(mutex_);
  return expected_.size();
}

void KernelTrace::Add(const CUpti_ActivityKernel9& activity) {
  Tag tag{activity.correlationId};
  // The upper half names the graph, and changes when it is instantiated.
  if (activity.graphId != 0) tag.node = static_cast<uint32_t>(activity.graphNodeId);

  const std::lock_guard lock(mutex_);
  Expected found;
  if (const auto first = expected_.lower_bound(tag);
      first != expected_.end() && first->first == tag) {
    found = std::move(expected_.extract(first).mapped());
  } else {
    found.launch = Unannounced(activity);
  }
  if (!found.launch) return;
  if (activity.start == 0 || activity.end <= activity.start) {
    session_.recorder.AddNote("unfinished_launches",
                              "Launches that failed or outlasted the program are left out.");
    return;
  }
  record::Launch& launch = *found.launch;
  launch.start_ns = static_cast<int64_t>(activity.start) - steady_to_1970_ns_;
  launch.stream = activity.streamId;
  launch.duration_ns = activity.end - activity.start;
  if (found.sampler) {
    found.sampler->AddTime(WorkKey::Of(launch), static_cast<double>(launch.duration_ns));
  }
  if (found.awaits_amendment) {
    expected_.emplace(tag, std::move(found));
  } else {
    session_.recorder.AddLaunch(std::move(launch));
  }
}

// Kernels in child graphs and conditional nodes, and those launched by long-deprecated calls.
std::optional<record::Launch> KernelTrace::Unannounced(const CUpti_ActivityKernel9& activity) {
  const std::string_view symbol = activity.name ? activity.name : "";
  const bool is_cuptis_own = symbol.starts_with("WaitNs");
  if (symbol.empty() || is_cuptis_own) return std::nullopt;
  const auto gpu = static_cast<int32_t>(activity.deviceId);
  if (session_.settings.sampling_cycles > 0 && !session_.selector.IsOpen(gpu)) return std::nullopt;
  const Kernel& kernel = code_.KernelOf(symbol);
  if (!session_.selector.TakesUnannounced(kernel)) return std::nullopt;
  return record::Launch{.sequence = session_.tracer.NextSequence(),
                        .kernel = kernel.id,
                        .shape = session_.recorder.InternShape(ShapeOf(activity)),
                        .gpu = gpu,
                        .uncountable = true};
}

}  // namespace ridge::collector::cuda

#include "import/trace_repairs.hpp"

#include <algorithm>
#include <deque>
#include <map>

#include "base/format.hpp"
#include "base/text.hpp"

namespace ridge {
namespace {

using timeline::Event;
using timeline::EventKind;

// A fault in less than this share of the launches, or of their time, changes no conclusion.
constexpr double kTolerated = 0.01;

bool Has(std::string_view text, std::string_view part) { return text.find(part) != text.npos; }

constexpr int kFlowBits = 40;

// Keeps the flows of each process together, and in their order.
uint64_t OrderedFlow(uint64_t flow, uint32_t pid) { return flow + (uint64_t{pid} << kFlowBits); }

// Follows each stream in time order, and looks as far ahead as its first piece of work lasts.
class OverlapSweep {
 public:
  struct Found {
    uint64_t covering = 0;
    double unknown_ns = 0;  // From each of those to the next work.
    uint64_t waiting = 0;
    double waiting_ns = 0;
    double kernels_ns = 0;
  };

  OverlapSweep(bool is_cuda, bool takes_off_waits, std::function<void(const Event&)> take)
      : is_cuda_(is_cuda), takes_off_waits_(takes_off_waits), take_(std::move(take)) {}

  Found Run(const timeline::EventStore& store) {
    store.ReadInOrder({}, [&](std::span<const Event> events) {
      for (const Event& work : events) Add(work);
    });
    for (auto& [track, stream] : streams_) {
      while (!stream.work.empty()) GiveFirst(stream);
    }
    return found_;
  }

 private:
  struct Stream {
    std::deque<Event> work;
    int64_t kernels_until_ns = 0;
  };

  void Add(Event work) {
    constexpr size_t kFarthest = 1024;
    work.launch = 0;
    if (!is_cuda_ && work.kind != EventKind::kKernel) return take_(work);
    Stream& stream = streams_[work.track];
    while (stream.work.size() == kFarthest ||
           (!stream.work.empty() && stream.work[0].End() <= work.begin_ns))
      GiveFirst(stream);
    stream.work.push_back(work);
  }

  // A dependent launch that needs nothing of the kernel before it may end first, so one that is
  // covered is proof only by a wide margin.
  [[nodiscard]] bool CoversLaterWork(const std::deque<Event>& work) const {
    constexpr int64_t kRoundingNs = 2000;
    constexpr int64_t kWideMarginNs = 1'000'000;
    const Event& first = work[0];
    size_t covered = 0;
    return std::any_of(work.begin() + 1, work.end(), [&](const Event& later) {
      const int64_t margin_ns = first.End() - later.End();
      if (margin_ns <= kRoundingNs || (!is_cuda_ && later.flow == first.flow)) return false;
      return ++covered == 2 || margin_ns > std::max(kWideMarginNs, first.duration_ns / 10 * 9);
    });
  }

  void GiveFirst(Stream& stream) {
    Event first = stream.work[0];
    const bool is_faulty = CoversLaterWork(stream.work);
    stream.work.pop_front();
    if (is_faulty) {
      ++found_.covering;
      found_.unknown_ns += static_cast<double>(stream.work[0].begin_ns - first.begin_ns);
      first.duration_ns = 0;
    }
    if (first.kind != EventKind::kKernel) {
      if (!is_faulty) take_(first);
      return;
    }

    found_.kernels_ns += static_cast<double>(first.duration_ns);
    const int64_t waiting_ns = std::min(stream.kernels_until_ns, first.End()) - first.begin_ns;
    stream.kernels_until_ns = std::max(stream.kernels_until_ns, first.End());
    if (waiting_ns > 0) {
      ++found_.waiting;
      found_.waiting_ns += static_cast<double>(waiting_ns);
    }
    if (waiting_ns > 0 && takes_off_waits_) {
      first.begin_ns += waiting_ns;
      first.duration_ns -= waiting_ns;
    }
    take_(first);
  }

  bool is_cuda_;
  bool takes_off_waits_;
  std::function<void(const Event&)> take_;
  std::map<uint32_t, Stream> streams_;
  Found found_;
};

}  // namespace

void TraceRepairs::AddCall(std::string_view function, const Event& call, uint32_t pid) {
  if (call.flow == 0) return;
  const uint64_t flow = OrderedFlow(call.flow, pid);
  if (Has(function, "Launch") && (Has(function, "Kernel") || Has(function, "Graph"))) {
    launches_.push_back(flow);
    last_launch_ns_ = std::max(last_launch_ns_, call.begin_ns);
  } else if (Has(function, "StreamBeginCapture")) {
    captures_.push_back(flow);
  } else if (Has(function, "StreamEndCapture")) {
    capture_ends_.push_back(flow);
  }
}

void TraceRepairs::AddWork(const Event& work, uint32_t pid) {
  work_.Add(work);
  span_of_work_.Widen(work.begin_ns, work.End());
  const uint64_t flow = OrderedFlow(work.flow, pid);
  if (launched_.empty() || launched_.back() != flow) launched_.push_back(flow);
}

void TraceRepairs::AddUntimedKernel(const Event& kernel) {
  launched_.push_back(kernel.flow);
  ++untimed_;
}

void TraceRepairs::FindLostKernels(Outcome& outcome) {
  for (auto* flows : {&launches_, &launched_, &captures_, &capture_ends_})
    std::ranges::sort(*flows);
  launches_.erase(std::ranges::unique(launches_).begin(), launches_.end());
  const auto count_before = [](const std::vector<uint64_t>& flows, uint64_t flow) {
    return std::ranges::lower_bound(flows, flow) - flows.begin();
  };
  // A GPU that was still at work when recording stopped had launches queued, which leave no gap.
  const bool worked_to_the_end =
      !launched_.empty() &&
      static_cast<double>(last_launch_ns_ - span_of_work_.end_ns) <=
          kTolerated * static_cast<double>(span_of_work_.end_ns - span_of_work_.begin_ns);
  size_t lost = 0;
  size_t queued = 0;
  for (const uint64_t flow : launches_) {
    const auto next = std::ranges::lower_bound(launched_, flow);
    if ((next != launched_.end() && *next == flow) ||
        count_before(captures_, flow) > count_before(capture_ends_, flow))
      continue;
    ++lost;
    queued +=
        worked_to_the_end && (next == launched_.end() || *next >> kFlowBits != flow >> kFlowBits);
  }
  const bool matters =
      static_cast<double>(lost - queued + untimed_) >
      kTolerated * static_cast<double>(std::max(launches_.size(), launched_.size()));
  outcome.omits_gpu_work |= matters;
  if (untimed_ > 0) {
    outcome.notes.push_back(
        {"partial_recording", Format("{} set aside for a time of 0", Count(untimed_, "kernel"))});
  }
  if (lost == 0) return;
  outcome.notes.push_back(
      {"partial_recording",
       Format("{} of {} {} no kernel, as the profiler {}{}", lost,
              Count(launches_.size(), "launch call"), lost == 1 ? "has" : "have",
              lost == queued ? "stopped before they ran" : "dropped some or stopped first",
              matters ? ", so a gap may not be idle time. Record less" : "")});
}

TraceRepairs::Outcome TraceRepairs::Finish(bool is_cuda,
                                           const std::function<void(const Event&)>& take) {
  work_.Seal();
  const OverlapSweep::Found found = OverlapSweep(is_cuda, false, [](const Event&) {}).Run(work_);
  const bool takes_off_waits = is_cuda && found.waiting_ns > kTolerated * found.kernels_ns;
  OverlapSweep(is_cuda, takes_off_waits, take).Run(work_);

  Outcome outcome{.omits_gpu_work = found.unknown_ns > kTolerated * found.kernels_ns};
  if (found.covering > 0) {
    outcome.notes.push_back(
        {"covering_kernels",
         Format("the duration of {} covers later kernels of the same stream, and is left out as "
                "faulty",
                Count(found.covering, "launch"))});
  }
  if (takes_off_waits) {
    outcome.notes.push_back(
        {"dependent_launches",
         Format("launches of one stream overlap, as dependent launches do. Each of {} counts from "
                "the end of the kernel before it, which takes {:.1f}% off the kernels' time",
                Count(found.waiting, "launch"), 100 * found.waiting_ns / found.kernels_ns)});
  }
  FindLostKernels(outcome);
  return outcome;
}

}  // namespace ridge

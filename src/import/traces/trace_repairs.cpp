#include "import/traces/trace_repairs.hpp"

#include <algorithm>
#include <deque>
#include <map>

#include "base/format.hpp"
#include "base/text.hpp"

namespace ridge {
namespace {

using timeline::Event;

// A fault in less than this share of the launches, or of their time, changes no conclusion.
constexpr double kTolerated = 0.01;

bool Has(std::string_view text, std::string_view part) { return text.find(part) != text.npos; }

// A dependent launch that needs nothing of the kernel before it may end first, so one is no proof.
bool CoversNextTwo(const std::deque<Event>& stream) {
  constexpr int64_t kRoundingNs = 2000;
  return stream.size() > 2 && stream[0].flow != stream[2].flow &&
         stream[0].End() > std::max(stream[1].End(), stream[2].End()) + kRoundingNs;
}

}  // namespace

void TraceRepairs::AddCall(std::string_view function, uint64_t flow) {
  if (flow == 0) return;
  if (Has(function, "Launch") && Has(function, "Kernel")) {
    launches_.push_back(flow);
  } else if (Has(function, "StreamBeginCapture")) {
    captures_.push_back(flow);
  } else if (Has(function, "StreamEndCapture")) {
    capture_ends_.push_back(flow);
  }
}

void TraceRepairs::AddKernel(const Event& kernel) {
  kernels_.Add(kernel);
  if (launched_.empty() || launched_.back() != kernel.flow) launched_.push_back(kernel.flow);
}

void TraceRepairs::AddUntimedKernel(const Event& kernel) {
  launched_.push_back(kernel.flow);
  ++untimed_;
}

TraceRepairs::Overlaps TraceRepairs::Mend(bool takes_off_waits,
                                          const std::function<void(const Event&)>& take) const {
  Overlaps found;
  const auto give_first = [&](std::deque<Event>& stream) {
    Event& first = stream[0];
    if (CoversNextTwo(stream)) {
      ++found.covering;
      found.unknown_ns += static_cast<double>(stream[1].begin_ns - first.begin_ns);
      first.duration_ns = 0;
    } else if (stream.size() > 1 && stream[1].begin_ns < first.End() &&
               first.End() < stream[1].End()) {
      const int64_t waiting_ns = first.End() - stream[1].begin_ns;
      ++found.waiting;
      found.waiting_ns += static_cast<double>(waiting_ns);
      if (takes_off_waits) {
        stream[1].begin_ns += waiting_ns;
        stream[1].duration_ns -= waiting_ns;
      }
    }
    found.all_ns += static_cast<double>(first.duration_ns);
    first.launch = 0;
    take(first);
    stream.pop_front();
  };
  std::map<uint32_t, std::deque<Event>> streams;
  kernels_.ReadInOrder({}, [&](std::span<const Event> kernels) {
    for (const Event& kernel : kernels) {
      std::deque<Event>& stream = streams[kernel.track];
      stream.push_back(kernel);
      if (stream.size() > 2) give_first(stream);
    }
  });
  for (auto& [track, stream] : streams) {
    while (!stream.empty()) give_first(stream);
  }
  return found;
}

void TraceRepairs::FindLostKernels(Outcome& outcome) {
  for (auto* flows : {&launches_, &launched_, &captures_, &capture_ends_})
    std::ranges::sort(*flows);
  launches_.erase(std::ranges::unique(launches_).begin(), launches_.end());
  const auto count_before = [](const std::vector<uint64_t>& flows, uint64_t flow) {
    return std::ranges::lower_bound(flows, flow) - flows.begin();
  };
  const size_t lost = std::ranges::count_if(launches_, [&](uint64_t flow) {
    return !std::ranges::binary_search(launched_, flow) &&
           count_before(captures_, flow) <= count_before(capture_ends_, flow);
  });
  const bool matters =
      static_cast<double>(lost + untimed_) >
      kTolerated * static_cast<double>(std::max(launches_.size(), launched_.size()));
  outcome.omits_gpu_work |= matters;
  if (untimed_ > 0) {
    outcome.notes.push_back(
        {"partial_recording", Format("{} set aside for a time of 0", Count(untimed_, "kernel"))});
  }
  if (lost == 0) return;
  outcome.notes.push_back(
      {"partial_recording",
       Format("{} of {} {} no kernel, as the profiler dropped some or stopped first{}", lost,
              Count(launches_.size(), "launch call"), lost == 1 ? "has" : "have",
              matters ? ", so a gap may not be idle time. Record fewer steps" : "")});
}

TraceRepairs::Outcome TraceRepairs::Finish(bool is_cuda,
                                           const std::function<void(const Event&)>& take) {
  kernels_.Seal();
  const Overlaps found = Mend(false, [](const Event&) {});
  const bool takes_off_waits = is_cuda && found.waiting_ns > kTolerated * found.all_ns;
  Mend(takes_off_waits, take);

  Outcome outcome{.omits_gpu_work = found.unknown_ns > kTolerated * found.all_ns};
  if (found.covering > 0) {
    outcome.notes.push_back(
        {"covering_kernels",
         Format("the duration of {} covers later kernels of the same stream, and is left out as "
                "faulty",
                Count(found.covering, "kernel"))});
  }
  if (takes_off_waits) {
    outcome.notes.push_back(
        {"dependent_launches",
         Format("launches of one stream overlap, as dependent launches do. Each of {} counts from "
                "the end of the kernel before it, which takes {:.1f}% off the kernels' time",
                Count(found.waiting, "launch"), 100 * found.waiting_ns / found.all_ns)});
  }
  FindLostKernels(outcome);
  return outcome;
}

}  // namespace ridge

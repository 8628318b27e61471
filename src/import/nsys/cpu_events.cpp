#include <algorithm>

#include "base/format.hpp"
#include "base/text.hpp"
#include "import/nsys/export_reader.hpp"

namespace ridge::nsys {
namespace {

using timeline::Event;
using timeline::EventKind;

constexpr int64_t kRunning = 1;  // Of ENUM_SAMPLING_THREAD_STATE.

bool IsLock(std::string_view function) {
  return function.starts_with("pthread_") && function.ends_with("lock") &&
         !function.ends_with("unlock");
}

// Threads that poll are in such a call all the time, so these are waits and explain no gap.
void ReadSystemCalls(Session& session) {
  const CallChains chains(session, "OSRT_CALLCHAINS", CallChains::Of::kOtherEvents);
  timeline::Tables& tables = session.Builder().GetTables();
  std::unordered_map<int64_t, Event> known;
  session.Database().ForEachRowOf(
      "OSRT_API", "start end globalTid nameId callchainId", [&](const SqlRow& row) {
        if (session.IsProfilers(row.Or(2))) return;
        const auto [entry, is_new] = known.try_emplace(row.Or(3));
        if (is_new) {
          const std::string function = session.Text(row.Integer(3));
          const uint32_t name = session.Builder().Name(function);
          entry->second = {
              .name = name,
              .stack = tables.AddStack({.name = name}),
              .kind = IsLock(function) ? EventKind::kLockWait : EventKind::kConditionWait};
        }
        Event wait = entry->second;
        wait.track = session.Thread(row.Or(2));
        // A chain ends in the C library's own name for the function. A lock goes by its caller.
        if (const uint32_t callers = tables.Stacks()[chains.StackOf(row.Integer(4))].parent) {
          wait.stack = wait.kind == EventKind::kLockWait
                           ? callers
                           : tables.AddStack({.parent = callers, .name = wait.name});
        }
        session.Add(wait, row.Integer(0), row.Integer(1));
      });
}

// Samples are mostly taken every so many cycles or instructions, and do not say how long that was.
// Each stands for the time since its thread's last, unless the thread seems to have slept.
class SampleTimes {
 public:
  // First some samples in order of time, and then all.
  void Learn(int64_t thread, int64_t time) {
    if (const double gap_ns = GapTo(thread, time); gap_ns > 0) gaps_ns_.push_back(gap_ns);
  }
  // False if no thread has two samples.
  bool Settle() {
    last_.clear();
    if (gaps_ns_.empty()) return false;
    const auto middle = gaps_ns_.begin() + (std::ssize(gaps_ns_) - 1) / 2;
    std::ranges::nth_element(gaps_ns_, middle);
    usual_ns_ = *middle;
    return true;
  }
  double Of(int64_t thread, int64_t time) {
    constexpr double kMostTimesUsual = 4;
    const double gap_ns = GapTo(thread, time);
    return gap_ns > 0 && gap_ns <= kMostTimesUsual * usual_ns_ ? gap_ns : usual_ns_;
  }

 private:
  double GapTo(int64_t thread, int64_t time) {
    const int64_t last = std::exchange(last_.try_emplace(thread, time).first->second, time);
    return static_cast<double>(time) - static_cast<double>(last);
  }

  std::map<int64_t, int64_t> last_;
  std::vector<double> gaps_ns_;
  double usual_ns_ = 0;
};

void AddSample(Session& session, int64_t thread, int64_t time, uint32_t stack, double time_ns) {
  session.Add({.value = time_ns,
               .track = session.Thread(thread),
               .stack = stack,
               .kind = EventKind::kSample},
              time, time);
}

// Rows without cycles are the stacks of threads as they left their CPU.
bool ReadNativeSamples(Session& session, PythonStacks& python) {
  const auto for_each = [&](std::string_view limit, const auto& visit) {
    session.Database().ForEachRowOf(
        "COMPOSITE_EVENTS", "start globalTid id cpuCycles",
        [&](const SqlRow& row) {
          if (!session.IsProfilers(row.Or(1))) visit(row.Or(1), row.Or(0), row.Integer(2));
        },
        Format("WHERE cpuCycles IS NOT 0 ORDER BY start {}", limit));
  };
  SampleTimes times;
  for_each("LIMIT 100000", [&](int64_t thread, int64_t time, auto) { times.Learn(thread, time); });
  if (!times.Settle()) return false;
  const CallChains chains(session, "SAMPLING_CALLCHAINS", CallChains::Of::kOtherEvents);
  for_each("", [&](int64_t thread, int64_t time, std::optional<int64_t> chain) {
    AddSample(session, thread, time, python.OfSample(thread, time, chains.StackOf(chain)),
              times.Of(thread, time));
  });
  const int64_t stride =
      ParseInteger(session.Setting("LINUX_PERF_OPTIONS:SAMPLES_PER_BACKTRACE")).value_or(1);
  session.Trace().AddNote(
      "estimated_samples",
      Format("the time of each CPU sample is estimated from their spacing{}",
             stride > 1 ? Format(", and only 1 in {} has its native callers", stride) : ""));
  return true;
}

void ReadPythonSamples(Session& session, const PythonStacks& python) {
  SampleTimes times;
  for (const auto& [thread, moments] : python.Samples()) {
    for (const PythonStacks::Moment& moment : moments) times.Learn(thread, moment.time);
  }
  if (!times.Settle()) return;
  for (const auto& [thread, moments] : python.Samples()) {
    for (const PythonStacks::Moment& moment : moments) {
      const double time_ns = times.Of(thread, moment.time);
      if (moment.is_running) AddSample(session, thread, moment.time, moment.stack, time_ns);
    }
  }
  session.Trace().AddNote("estimated_samples",
                          "its only samples are Python's, which leave out the time in which a "
                          "thread had released the interpreter's lock");
}

void ReadScheduling(Session& session) {
  struct Departure {
    std::optional<int64_t> time;
    bool could_run = false;
  };
  std::map<int64_t, Departure> departures;
  session.Database().ForEachRowOf(
      "SCHED_EVENTS", "start globalTid isSchedIn threadState",
      [&](const SqlRow& row) {
        const int64_t thread = row.Or(1);
        if (PidOf(thread) == 0 || session.IsProfilers(thread)) return;
        if (row.Or(2) == 0) {
          departures[thread] = {row.Integer(0), row.Or(3) == kRunning};
        } else if (const auto left = departures.extract(thread)) {
          session.Add({.track = session.Trace().Track(
                           PidOf(thread), timeline::TrackKind::kScheduling, TidOf(thread)),
                       .kind = EventKind::kOffCpu,
                       .flags = left.mapped().could_run ? timeline::kPreempted : uint8_t{0}},
                      left.mapped().time, row.Integer(0));
        }
      },
      "ORDER BY start");
}

}  // namespace

void ReadCpuEvents(Session& session, PythonStacks& python) {
  ReadSystemCalls(session);
  if (!ReadNativeSamples(session, python)) ReadPythonSamples(session, python);
  ReadScheduling(session);
}

}  // namespace ridge::nsys

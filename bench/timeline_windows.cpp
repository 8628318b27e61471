// Times the index behind the Timeline view, and prints the seconds that it takes to build and the
// slowest answer of each sort. Usage: timeline_windows TRACE

#include <algorithm>
#include <chrono>
#include <cstdio>
#include <optional>
#include <random>

#include "import/import.hpp"
#include "view/export/timeline_index.hpp"

namespace {

double SecondsOf(auto action) {
  const auto start = std::chrono::steady_clock::now();
  action();
  return std::chrono::duration<double>(std::chrono::steady_clock::now() - start).count();
}

}  // namespace

int main(int argc, char** argv) {
  if (argc != 2) return 2;
  auto trace = ridge::OpenTimeline(argv[1]);
  const int64_t length_ns = trace->GetFacts().span.end_ns - trace->GetFacts().span.begin_ns;
  std::optional<ridge::TimelineIndex> index;
  std::printf("build %f\n", SecondsOf([&] { index.emplace([&] { return trace; }); }));

  // All tracks at 2,000 pixels, from the whole run down to a microsecond.
  std::mt19937_64 random(1);
  double slowest_window = 0;
  double slowest_event = 0;
  for (int64_t width_ns = length_ns; width_ns >= 1000; width_ns /= 2) {
    for (int repeat = 0; repeat < 5; ++repeat) {
      const auto start_ns = static_cast<int64_t>(random() % (length_ns - width_ns + 1));
      const ridge::WindowQuery query{{}, start_ns, start_ns + width_ns, 2000};
      slowest_window = std::max(slowest_window, SecondsOf([&] { (void)index->Window(query); }));
      slowest_event =
          std::max(slowest_event, SecondsOf([&] { (void)index->Event(0, 0, start_ns); }));
    }
  }
  std::printf("window %f\nevent %f\n", slowest_window, slowest_event);
  std::printf("snapshot %f\n", SecondsOf([&] { (void)index->Snapshot(size_t{1} << 20); }));
}

// A program of its own, since such a variable affects every kernel of its module.

#include <atomic>

#include "hazard.cuh"

__managed__ volatile int tally;

void ThreadWritesVariable() {
  std::atomic<bool> done = false;
  int increments = 0;
  Check(cudaFree(nullptr));
  tally = 0;
  std::thread writer([&] {
    for (; !done; ++increments) tally = tally + 1;
  });
  LaunchNewKernels();
  done = true;
  writer.join();
  Expect(tally == increments, "managed variable");
}

int main(int argc, char** argv) { return RunCase(argc, argv, {{"thread", ThreadWritesVariable}}); }

// Kernels with one known flaw each, and their fixed twins: the test of Ridge's findings.
// Usage: findings [PAIR...]

#include <algorithm>

#include "pairs.cuh"

int main(int argc, char** argv) {
  constexpr int kRounds = 40;
  const std::vector<std::string> names(argv + 1, argv + argc);
  const std::vector<float> ones(kElements, 1);
  Workspace space{OnDevice(ones), OnDevice(ones)};
  Check(cudaDeviceGetAttribute(&space.sms, cudaDevAttrMultiProcessorCount, 0));

  std::vector<Pair> pairs;
  for (const auto make : {LaunchPairs, MemoryPairs, ExecutionPairs, HeldOutPairs}) {
    for (const Pair& pair : make(space)) {
      if (names.empty() || std::count(names.begin(), names.end(), pair.name)) pairs.push_back(pair);
    }
  }
  Expect(!pairs.empty(), "names of pairs");

  for (int round = 0; round < kRounds; ++round) {
    for (const Pair& pair : pairs) {
      pair.slow();
      pair.fixed();
    }
  }
  Expect(ValueAt(space.in, 0) == 1, "input unchanged");
}

// Writes the profile of an invented training run, in version 1 or 2 of the format.
// Usage: synthetic_profile FOLDER LAUNCHES VERSION

#include <string>

#include "support/synthetic_trace.hpp"

int main(int argc, char** argv) {
  using ridge::test::SyntheticTrace;
  using enum SyntheticTrace::As;
  if (argc != 4) return 2;
  SyntheticTrace{.steps = std::stoull(argv[2]) / SyntheticTrace::kKernelsPerStep,
                 .as = std::stoi(argv[3]) == 1 ? kProfileOfVersion1 : kProfile}
      .Write(argv[1]);
}

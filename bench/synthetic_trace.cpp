// Writes the trace of an invented training run. Usage: synthetic_trace FOLDER EVENTS [RANKS]

#include "support/synthetic_trace.hpp"

#include <string>

int main(int argc, char** argv) {
  using ridge::test::SyntheticTrace;
  if (argc != 3 && argc != 4) return 2;
  const int ranks = argc == 4 ? std::stoi(argv[3]) : 1;
  SyntheticTrace{std::stoull(argv[2]) / SyntheticTrace::kEventsPerStep / ranks, ranks}.Write(
      argv[1]);
}

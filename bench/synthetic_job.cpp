// Writes the workload of an invented job, for bench/analyze. Usage: synthetic_job FOLDER RANKS

#include "support/synthetic_job.hpp"

#include <string>

int main(int argc, char** argv) {
  if (argc != 3) return 2;
  const ridge::test::SyntheticJob job{.ranks = std::stoi(argv[2]), .kernels = 80, .steps = 20};
  job.Write(argv[1], [](std::string_view) { return true; });
}

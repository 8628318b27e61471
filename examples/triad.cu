// A streaming triad, limited by DRAM. Usage: triad [LAUNCHES]

#include "kernels.cuh"

int main(int argc, char** argv) {
  const Triad sample;
  for (int i = Repetitions(argc, argv, 100); i > 0; --i) sample.Launch();
  sample.Verify();
}

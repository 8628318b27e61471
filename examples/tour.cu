// Three kernels, each limited by something else. Usage: tour [LAUNCHES OF EACH]

#include "kernels.cuh"

int main(int argc, char** argv) {
  const Triad triad_sample;
  FmaLoop fma_sample;
  const Transpose transpose_sample;
  for (int i = Repetitions(argc, argv, 200); i > 0; --i) {
    triad_sample.Launch();
    fma_sample.Launch();
    transpose_sample.Launch(transpose_tiled);
  }
  triad_sample.Verify();
  fma_sample.Verify();
  transpose_sample.Verify();
}

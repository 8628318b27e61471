// A loop of fused multiply-adds, limited by the FP32 pipeline. Usage: fma [LAUNCHES]

#include "kernels.cuh"

int main(int argc, char** argv) {
  FmaLoop sample;
  for (int i = Repetitions(argc, argv, 100); i > 0; --i) sample.Launch();
  sample.Verify();
}

// A matrix transpose done three ways: naively, through a tile with bank conflicts, and through one
// without. Usage: transpose [LAUNCHES OF EACH]

#include "kernels.cuh"

int main(int argc, char** argv) {
  const Transpose sample;
  for (int i = Repetitions(argc, argv, 100); i > 0; --i) {
    for (auto* kernel : {transpose_naive, transpose_tiled, transpose_padded}) sample.Launch(kernel);
  }
  sample.Verify();
}

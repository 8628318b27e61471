// Three kernels, of which one can be given 5% more work, for bench/check.
// Usage: slowdown [stream | compute]

#include <string>

#include "../examples/sample.cuh"

__global__ void stream(const float* in, float* out, int count) {
  for (int i = blockIdx.x * blockDim.x + threadIdx.x; i < count; i += gridDim.x * blockDim.x) {
    out[i] = 2 * in[i];
  }
}

__global__ void compute(float* out, int steps) {
  float value = threadIdx.x;
  for (int i = 0; i < steps; ++i) value = fmaf(value, 0.999F, 0.5F);
  out[blockIdx.x * blockDim.x + threadIdx.x] = value;
}

__global__ void brief(float* out) { out[blockIdx.x * blockDim.x + threadIdx.x] = 1; }

int main(int argc, char** argv) {
  const std::string slower = argc > 1 ? argv[1] : "";
  const auto work = [&](const char* kernel, int usual) {
    return slower == kernel ? usual / 20 * 21 : usual;
  };
  constexpr int kCount = 20 << 20;
  const std::vector<float> ones(2 * kCount, 1);
  const float* in = OnDevice(ones);
  float* out = OnDevice(ones);
  for (int i = 0; i < 200; ++i) {
    stream<<<8192, 256>>>(in, out, work("stream", kCount));
    compute<<<4096, 256>>>(out, work("compute", 2560));
    brief<<<256, 256>>>(out);
  }
  Expect(ValueAt(out, 0) == 1, "result");
}

#version 450
// A chain of multiply-adds on each element of the first array.

layout(local_size_x = 256) in;
layout(binding = 0) buffer Data { float data[]; };

void main() {
  const uint i = gl_GlobalInvocationID.x;
  float x = data[i];
  for (int step = 0; step < 256; ++step) x = fma(x, 0.5, 1.0);
  data[i] = x;
}

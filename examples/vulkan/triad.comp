#version 450
// a = b + 3c, over three arrays that lie one after the other.

layout(local_size_x = 256) in;
layout(binding = 0) buffer Data { float data[]; };

void main() {
  const uint i = gl_GlobalInvocationID.x;
  const uint n = gl_NumWorkGroups.x * gl_WorkGroupSize.x;
  data[i] = data[n + i] + 3 * data[2 * n + i];
}

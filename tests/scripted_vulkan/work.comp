#version 450
// The buffer starts with the size of an indirect dispatch, which the shader grows if kGrows is set.

layout(local_size_x_id = 0, local_size_y = 2) in;
layout(constant_id = 1) const bool kGrows = false;
layout(binding = 0) buffer Data { uint data[]; };

void main() {
  if (gl_LocalInvocationID.y != 0) return;
  if (kGrows) {
    ++data[0];
  } else {
    const uint i = 4 + gl_GlobalInvocationID.x % 4096;
    data[i] = 3 * data[i] + i;
  }
}

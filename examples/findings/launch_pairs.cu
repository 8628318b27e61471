// Flaws in how a kernel is launched.

#include "pairs.cuh"

// Each thread has one load in flight, so only the number of resident threads hides its latency.
__device__ inline void Scale(const float* in, float* out, int count) {
#pragma unroll 1
  for (int i = ThreadNumber(); i < count / 2; i += ThreadCount()) {
    const float2 value = reinterpret_cast<const float2*>(in)[i];
    reinterpret_cast<float2*>(out)[i] = {2 * value.x, 2 * value.y};
  }
}

__global__ void few_blocks_slow(const float* in, float* out) { Scale(in, out, kElements); }
__global__ void few_blocks_fixed(const float* in, float* out) { Scale(in, out, kElements); }

__global__ void tail_slow(float* out) { out[ThreadNumber()] = Churn(threadIdx.x, 16384); }
__global__ void tail_fixed(float* out) { out[ThreadNumber()] = Churn(threadIdx.x, 16384); }

// A path that is never taken still sets the kernel's registers.
__global__ void registers_slow(const float* in, float* out, int cold_steps) {
  Scale(in, out, kElements);
  if (cold_steps == 0) return;
  constexpr int kLive = 160;
  float live[kLive];
#pragma unroll
  for (int i = 0; i < kLive; ++i) live[i] = in[ThreadNumber() + i];
#pragma unroll 1
  for (int step = 0; step < cold_steps; ++step) {
#pragma unroll
    for (int i = 0; i < kLive; ++i) live[i] = fmaf(live[i], live[(i + 1) % kLive], 1);
  }
#pragma unroll
  for (int i = 0; i < kLive; ++i) out[ThreadNumber() + i] = live[i];
}
__global__ void registers_fixed(const float* in, float* out) { Scale(in, out, kElements); }

__global__ void shared_size_slow(const float* in, float* out) { Scale(in, out, kElements); }
__global__ void shared_size_fixed(const float* in, float* out) { Scale(in, out, kElements); }

__global__ void block_size_slow(const float* in, float* out) { Scale(in, out, kElements); }
__global__ void block_size_fixed(const float* in, float* out) { Scale(in, out, kElements); }

__global__ void tiny_slow(const float* in, float* out, int count) { Scale(in, out, count); }
__global__ void tiny_fixed(const float* in, float* out, int count) { Scale(in, out, count); }

std::vector<Pair> LaunchPairs(const Workspace& space) {
  const float* in = space.in;
  float* out = space.out;
  const int sms = space.sms;
  constexpr int kBlocks = 16384;
  constexpr int kPieces = 16;
  constexpr int kPiece = 1 << 16;
  return {
      {"few_blocks", [=] { few_blocks_slow<<<sms / 4, 256>>>(in, out); },
       [=] { few_blocks_fixed<<<kBlocks, 256>>>(in, out); }},
      {"tail", [=] { tail_slow<<<sms + 8, 1024>>>(out); },
       [=] { tail_fixed<<<(sms + 8) * 8, 128>>>(out); }},
      {"registers", [=] { registers_slow<<<kBlocks, 256>>>(in, out, 0); },
       [=] { registers_fixed<<<kBlocks, 256>>>(in, out); }},
      {"shared_size", [=] { shared_size_slow<<<kBlocks, 64, 48 << 10>>>(in, out); },
       [=] { shared_size_fixed<<<kBlocks, 64>>>(in, out); }},
      {"block_size", [=] { block_size_slow<<<kBlocks, 32>>>(in, out); },
       [=] { block_size_fixed<<<kBlocks, 256>>>(in, out); }},
      {"tiny",
       [=] {
         for (int at = 0; at < kPieces * kPiece; at += kPiece) {
           tiny_slow<<<kPiece / 512, 256>>>(in + at, out + at, kPiece);
         }
       },
       [=] { tiny_fixed<<<kPieces * kPiece / 1024, 256>>>(in, out, kPieces * kPiece); }},
  };
}

// What real work reaches on this GPU: cudaMemcpy, hand-written memory kernels and cuBLAS. Prints a
// line "CEILING RATE WHAT" for each, with the best rate of several runs in GB/s or GOP/s.

#include <algorithm>
#include <cstdint>
#include <cstdio>
#include <cstdlib>
#include <string>

#include <cublasLt.h>
#include <cuda_bf16.h>
#include <cuda_fp16.h>
#include <cuda_fp8.h>

namespace {

constexpr size_t kBufferBytes = size_t{4} << 30;
constexpr size_t kWorkspaceBytes = size_t{64} << 20;
constexpr int kBlock = 256;

#define CHECK(call)                                                    \
  if (const int status = (call); status != 0) {                        \
    std::fprintf(stderr, "%s failed with status %d\n", #call, status); \
    std::exit(EXIT_FAILURE);                                           \
  }

template <typename Work>
double BestRate(double amount, Work work) {
  cudaEvent_t start;
  cudaEvent_t end;
  CHECK(cudaEventCreate(&start));
  CHECK(cudaEventCreate(&end));
  float best_ms = 1e9;
  for (int run = 0; run < 6; ++run) {
    CHECK(cudaEventRecord(start));
    work();
    CHECK(cudaGetLastError());
    CHECK(cudaEventRecord(end));
    CHECK(cudaEventSynchronize(end));
    float ms = 0;
    CHECK(cudaEventElapsedTime(&ms, start, end));
    best_ms = std::min(best_ms, ms);
  }
  CHECK(cudaEventDestroy(start));
  CHECK(cudaEventDestroy(end));
  return amount / best_ms / 1e6;
}

void Report(const char* ceiling, double rate, const std::string& what) {
  std::printf("%s %.1f %s\n", ceiling, rate, what.c_str());
}

// Uniform in [-scale, scale].
template <typename T>
__global__ void FillRandom(T* data, size_t count, float scale) {
  for (size_t i = size_t{blockIdx.x} * kBlock + threadIdx.x; i < count; i += gridDim.x * kBlock) {
    uint64_t bits = (i + 1) * 0x9e3779b97f4a7c15;
    bits = (bits ^ bits >> 31) * 0xbf58476d1ce4e5b9;
    data[i] = static_cast<T>(scale * (static_cast<float>(bits >> 40) / (1 << 23) - 1));
  }
}

// Sums or copies `count` vectors `passes` times, kLoads to a thread at once. Blocks share no data:
// Hopper merges requests of neighbouring SMs for one line before they reach the L2.
template <int kLoads, bool kCopies>
__global__ void Stream(const float4* from, float4* to, size_t count, int passes) {
  const size_t stride = size_t{gridDim.x} * kBlock * kLoads;
  float sum = 0;
  for (int pass = 0; pass < passes; ++pass) {
    for (size_t i = size_t{blockIdx.x} * kBlock * kLoads + threadIdx.x; i < count; i += stride) {
      float4 values[kLoads];
      for (int k = 0; k < kLoads; ++k) values[k] = __ldcg(from + i + k * kBlock);
      for (int k = 0; k < kLoads; ++k) {
        if (kCopies) to[i + k * kBlock] = values[k];
        sum += values[k].x + values[k].y + values[k].z + values[k].w;
      }
    }
  }
  if (!kCopies && sum == 1e30F) to->x = sum;
}

template <int kLoads, bool kCopies>
void TimeStream(const float4* from, float4* to, const cudaDeviceProp& gpu) {
  const auto time = [&](const char* ceiling, size_t bytes, int passes, size_t most_blocks) {
    const size_t count = bytes / sizeof(float4);
    const size_t blocks = std::min(count / (kBlock * kLoads), most_blocks);
    const double rate = BestRate((kCopies ? 2.0 : 1.0) * bytes * passes, [&] {
      Stream<kLoads, kCopies><<<blocks, kBlock>>>(from, to, count, passes);
    });
    Report(ceiling, rate,
           std::string(kCopies ? "copy" : "sum") + ", " + std::to_string(kLoads) + " loads, " +
               std::to_string(blocks) + " blocks");
  };
  time("hbm", kBufferBytes, 1, SIZE_MAX);
  time("hbm", kBufferBytes, 1, 8 * gpu.multiProcessorCount);
  time("l2", size_t{8} << 20, 500, 8 * gpu.multiProcessorCount);
}

void TimeMemory(float4* from, float4* to) {
  cudaDeviceProp gpu{};
  CHECK(cudaGetDeviceProperties(&gpu, 0));
  FillRandom<<<4096, kBlock>>>(&from->x, kBufferBytes / sizeof(float), 1);
  const auto copy = [&] { cudaMemcpyAsync(to, from, kBufferBytes, cudaMemcpyDeviceToDevice); };
  Report("hbm", BestRate(2.0 * kBufferBytes, copy), "cudaMemcpy");
  Report("hbm", BestRate(kBufferBytes, [&] { cudaMemsetAsync(to, 0, kBufferBytes); }),
         "cudaMemset");
  TimeStream<1, false>(from, to, gpu);
  TimeStream<2, false>(from, to, gpu);
  TimeStream<4, false>(from, to, gpu);
  TimeStream<8, false>(from, to, gpu);
  TimeStream<1, true>(from, to, gpu);
  TimeStream<4, true>(from, to, gpu);
}

struct Gemm {
  const char* ceiling;
  cudaDataType input;
  cudaDataType output;
  cublasComputeType_t compute;
};

struct Size {
  int m, n, k;
};

// The best of the algorithms that cuBLASLt suggests; 0 if the GPU lacks the type.
double GemmRate(cublasLtHandle_t blas, const Gemm& gemm, Size size, char* inputs, char* output) {
  const bool is_double = gemm.compute == CUBLAS_COMPUTE_64F;
  const bool is_integer = gemm.compute == CUBLAS_COMPUTE_32I;
  const bool is_half = gemm.compute == CUBLAS_COMPUTE_16F;
  const double one_double = 1;
  const float one_float = 1;
  const int one_integer = 1;
  const __half one_half = 1;
  const double zero = 0;
  const void* one = is_double ? &one_double : static_cast<const void*>(&one_float);
  if (is_integer) one = &one_integer;
  if (is_half) one = &one_half;

  cublasLtMatmulDescOpaque_t product;
  cublasLtMatrixLayoutOpaque_t a, b, c;
  cublasLtMatmulPreferenceOpaque_t preference;
  const cublasOperation_t transposed = CUBLAS_OP_T;
  CHECK(cublasLtMatmulDescInit(&product, gemm.compute,
                               is_double || is_integer || is_half ? gemm.output : CUDA_R_32F));
  CHECK(cublasLtMatmulDescSetAttribute(&product, CUBLASLT_MATMUL_DESC_TRANSA, &transposed,
                                       sizeof transposed));
  CHECK(cublasLtMatrixLayoutInit(&a, gemm.input, size.k, size.m, size.k));
  CHECK(cublasLtMatrixLayoutInit(&b, gemm.input, size.k, size.n, size.k));
  CHECK(cublasLtMatrixLayoutInit(&c, gemm.output, size.m, size.n, size.m));
  CHECK(cublasLtMatmulPreferenceInit(&preference));
  CHECK(cublasLtMatmulPreferenceSetAttribute(&preference, CUBLASLT_MATMUL_PREF_MAX_WORKSPACE_BYTES,
                                             &kWorkspaceBytes, sizeof kWorkspaceBytes));
  cublasLtMatmulHeuristicResult_t choices[3];
  int count = 0;
  cublasLtMatmulAlgoGetHeuristic(blas, &product, &a, &b, &c, &c, &preference, 3, choices, &count);

  double best = 0;
  for (int i = 0; i < count; ++i) {
    const auto multiply = [&] {
      CHECK(cublasLtMatmul(blas, &product, one, inputs, &a, inputs + kBufferBytes / 2, &b, &zero,
                           output, &c, output, &c, &choices[i].algo, output + kBufferBytes / 2,
                           kWorkspaceBytes, nullptr));
    };
    best = std::max(best, BestRate(2.0 * size.m * size.n * size.k, multiply));
  }
  return best;
}

template <typename T>
void TimeGemm(cublasLtHandle_t blas, const Gemm& gemm, float scale, char* inputs, char* output) {
  // The last size fills the 132 SMs of an H100 evenly. Slow types are at their best on the first.
  constexpr Size kSizes[] = {{4224, 4096, 4096}, {8192, 8192, 8192}, {8448, 8192, 16384}};
  const int sizes = sizeof(T) > 2 && gemm.compute != CUBLAS_COMPUTE_32F_FAST_TF32 ? 1 : 3;
  for (const bool is_random : {false, true}) {
    FillRandom<<<4096, kBlock>>>(reinterpret_cast<T*>(inputs), kBufferBytes / sizeof(T), scale);
    if (!is_random) CHECK(cudaMemset(inputs, 0, kBufferBytes));
    double best = 0;
    for (int i = 0; i < sizes; ++i) {
      best = std::max(best, GemmRate(blas, gemm, kSizes[i], inputs, output));
    }
    const std::string sums = gemm.compute == CUBLAS_COMPUTE_16F ? ", FP16 sums" : "";
    if (best > 0)
      Report(gemm.ceiling, best, (is_random ? "cuBLAS, random" : "cuBLAS, zeros") + sums);
  }
}

}  // namespace

int main() {
  char* in = nullptr;
  char* out = nullptr;
  CHECK(cudaMalloc(&in, kBufferBytes));
  CHECK(cudaMalloc(&out, kBufferBytes));
  TimeMemory(reinterpret_cast<float4*>(in), reinterpret_cast<float4*>(out));

  cublasLtHandle_t blas = nullptr;
  CHECK(cublasLtCreate(&blas));
  constexpr cublasComputeType_t kFloat = CUBLAS_COMPUTE_32F;
  constexpr cublasComputeType_t kTf32 = CUBLAS_COMPUTE_32F_FAST_TF32;
  TimeGemm<__half>(blas, {"matrix_fp16", CUDA_R_16F, CUDA_R_16F, kFloat}, 1, in, out);
  TimeGemm<__half>(blas, {"matrix_fp16", CUDA_R_16F, CUDA_R_16F, CUBLAS_COMPUTE_16F}, 1, in, out);
  TimeGemm<__nv_bfloat16>(blas, {"matrix_bf16", CUDA_R_16BF, CUDA_R_16BF, kFloat}, 1, in, out);
  TimeGemm<float>(blas, {"matrix_tf32", CUDA_R_32F, CUDA_R_32F, kTf32}, 1, in, out);
  TimeGemm<float>(blas, {"vector_fp32", CUDA_R_32F, CUDA_R_32F, kFloat}, 1, in, out);
  TimeGemm<double>(blas, {"matrix_fp64", CUDA_R_64F, CUDA_R_64F, CUBLAS_COMPUTE_64F}, 1, in, out);
  TimeGemm<int8_t>(blas, {"matrix_i8", CUDA_R_8I, CUDA_R_32I, CUBLAS_COMPUTE_32I}, 127, in, out);
  TimeGemm<__nv_fp8_e4m3>(blas, {"matrix_fp8", CUDA_R_8F_E4M3, CUDA_R_16BF, kFloat}, 1, in, out);
}

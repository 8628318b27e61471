// FP16 matrix products of four sizes in one loop. On Hopper, cuBLAS runs several of them as the
// same kernel on the same grid, so only their arguments tell them apart. A product of M x K and K x
// N takes 2 * M * N * K tensor operations. Usage: gemm [TURNS OF THE LOOP]

#include <cublas_v2.h>
#include <cuda_fp16.h>

#include "sample.cuh"

struct Size {
  int m, n, k;
};
constexpr Size kSizes[] = {
    {4096, 4096, 1024}, {4096, 4096, 3072}, {4096, 4096, 4096}, {2048, 4096, 1024}};
constexpr size_t kElements = 4096 * 4096;

int main(int argc, char** argv) {
  const __half* a = OnDevice(std::vector<__half>(kElements, __float2half(0.5F)));
  const __half* b = OnDevice(std::vector<__half>(kElements, __float2half(0.25F)));
  __half* c = OnDevice(std::vector<__half>(kElements));
  const float one = 1;
  const float zero = 0;
  cublasHandle_t cublas = nullptr;
  bool succeeded = cublasCreate(&cublas) == CUBLAS_STATUS_SUCCESS;
  for (int i = Repetitions(argc, argv, 60); i > 0 && succeeded; --i) {
    for (const auto [m, n, k] : kSizes) {
      succeeded &= cublasGemmEx(cublas, CUBLAS_OP_T, CUBLAS_OP_N, m, n, k, &one, a, CUDA_R_16F, k,
                                b, CUDA_R_16F, k, &zero, c, CUDA_R_16F, m, CUBLAS_COMPUTE_32F,
                                CUBLAS_GEMM_DEFAULT) == CUBLAS_STATUS_SUCCESS;
    }
  }
  Expect(succeeded && __half2float(ValueAt(c, 0)) == 1024 / 8, "gemm");
}

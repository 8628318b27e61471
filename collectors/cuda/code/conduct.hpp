#pragma once

#include <string_view>
#include <vector>

namespace ridge::collector::cuda {

// What a kernel, or a function that it calls, may do besides computing. Code that Ridge has not
// seen may do it all.
struct Conduct {
  bool polls = true;          // It may wait for others to write to memory.
  bool calls_out = true;      // To printf, malloc or another function of the driver's.
  bool calls_runtime = true;  // To one that is not known to launch nothing.

  Conduct& operator|=(const Conduct& other) {
    polls |= other.polls;
    calls_out |= other.calls_out;
    calls_runtime |= other.calls_runtime;
    return *this;
  }
};

// Kernels of cuBLAS's products, cuDNN, CUB and PyTorch that poll only for other blocks of their own
// launch, to take a tile or add to a sum. cuBLAS's older FP8 kernels can be told to wait for
// others.
inline constexpr const char* kSelfContainedKernels =
    R"(^(nvjet|ampere|cublasLt|cudnn_generated)_|^sm\d+_xmma_(?!.*e[45]m[23])|)"
    R"(^_ZN\d+cutlass__\w+_cudnn|::type internal::gemvx::kernel<|)"
    R"(^void (cublasLt::|xmma::|[sdcz]gemm_largek|gemmk1_kernel|gemv(2N|NSP)_kernel|)"
    R"(cutlass::Kernel2?<(cutlass_\d+_|cublas)|cutlass__\w+_cudnn::|at::native::batch_norm_|)"
    R"([\w:]*\bcub::[\w:]*Device\w+Kernel<))";

struct ModuleFacts {
  struct Kernel {
    std::string_view symbol;
    std::string_view code;
    Conduct conduct;
  };
  std::vector<Kernel> kernels;
  bool has_managed_variables = false;
};

// The result refers to `cubin`. What cannot be parsed is left out.
ModuleFacts ReadModule(std::string_view cubin);

}  // namespace ridge::collector::cuda

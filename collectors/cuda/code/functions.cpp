#include "cuda/code/functions.hpp"

#include <algorithm>
#include <cstring>
#include <string_view>

namespace ridge::collector::cuda {
namespace {

// cuBLAS passes its arguments as one buffer, in a list of keys and values.
std::string_view ArgumentBuffer(void** extra) {
  const char* data = nullptr;
  const size_t* size = nullptr;
  for (; extra && extra[0] != CU_LAUNCH_PARAM_END; extra += 2) {
    const auto key = reinterpret_cast<uintptr_t>(extra[0]);
    if (key == CU_LAUNCH_PARAM_BUFFER_POINTER_AS_INT) data = static_cast<const char*>(extra[1]);
    if (key == CU_LAUNCH_PARAM_BUFFER_SIZE_AS_INT) size = static_cast<const size_t*>(extra[1]);
  }
  return data && size ? std::string_view(data, *size) : "";
}

}  // namespace

bool IsGpuAddress(const Driver& driver, uint64_t address) {
  CUpointer_attribute attribute = CU_POINTER_ATTRIBUTE_MEMORY_TYPE;
  unsigned int type = 0;
  void* answer = &type;
  return driver.cuPointerGetAttributes(1, &attribute, &answer, address) == CUDA_SUCCESS &&
         type != 0;
}

Functions::Functions(const Driver& driver, CodeIndex& code, Recorder& recorder)
    : driver_(driver),
      code_(code),
      recorder_(recorder),
      hasher_([&driver](uint64_t address) { return IsGpuAddress(driver, address); }) {}

CallFacts Functions::Describe(const KernelCall& call) {
  auto known = functions_.find(call.function);
  if (known == functions_.end())
    known = functions_.emplace(call.function, Inspect(call.function)).first;
  const Function& function = known->second;

  record::Shape shape = function.resources;
  shape.grid_x = call.config.gridDimX;
  shape.grid_y = call.config.gridDimY;
  shape.grid_z = call.config.gridDimZ;
  shape.block_x = call.config.blockDimX;
  shape.block_y = call.config.blockDimY;
  shape.block_z = call.config.blockDimZ;
  shape.shared_bytes += call.config.sharedMemBytes;
  CopyArguments(function, call);
  return {function.kernel, recorder_.InternShape(shape), hasher_.Hash(words_), function.conduct,
          shape.grid_x == 1 && shape.grid_y == 1 && shape.grid_z == 1};
}

Functions::Function Functions::Inspect(CUfunction handle) {
  Parameter parameter;
  const auto has_parameter = [&](size_t index) {
    return driver_.cuFuncGetParamInfo(handle, index, &parameter.offset, &parameter.size);
  };
  // The runtime launches context-free kernel handles in place of functions.
  if (has_parameter(0) == CUDA_ERROR_INVALID_HANDLE) {
    driver_.Check(driver_.cuKernelGetFunction(&handle, reinterpret_cast<CUkernel>(handle)),
                  "find a kernel");
  }
  const auto attribute = [&](CUfunction_attribute which) {
    int value = 0;
    driver_.Check(driver_.cuFuncGetAttribute(&value, which, handle), "describe a kernel");
    return static_cast<uint32_t>(value);
  };
  Function function{.resources = {.shared_bytes = attribute(CU_FUNC_ATTRIBUTE_SHARED_SIZE_BYTES),
                                  .local_bytes = attribute(CU_FUNC_ATTRIBUTE_LOCAL_SIZE_BYTES),
                                  .registers = attribute(CU_FUNC_ATTRIBUTE_NUM_REGS)}};
  while (has_parameter(function.parameters.size()) == CUDA_SUCCESS) {
    function.parameters.push_back(parameter);
  }
  const char* symbol = nullptr;
  driver_.Check(driver_.cuFuncGetName(&symbol, handle), "name a kernel");
  function.kernel = &code_.KernelOf(symbol);
  function.conduct = code_.ConductOf(symbol, *function.kernel);
  return function;
}

void Functions::CopyArguments(const Function& function, const KernelCall& call) {
  argument_bytes_ = 0;
  for (const auto& [offset, size] : function.parameters) {
    argument_bytes_ = std::max(argument_bytes_, offset + size);
  }
  words_.assign((argument_bytes_ + 7) / 8, 0);
  char* bytes = reinterpret_cast<char*>(words_.data());
  const std::string_view buffer = ArgumentBuffer(call.extra);
  for (size_t i = 0; i < function.parameters.size(); ++i) {
    const auto& [offset, size] = function.parameters[i];
    if (call.arguments && call.arguments[i]) {
      std::memcpy(bytes + offset, call.arguments[i], size);
    } else if (offset < buffer.size()) {
      buffer.copy(bytes + offset, size, offset);
    }
  }
}

}  // namespace ridge::collector::cuda

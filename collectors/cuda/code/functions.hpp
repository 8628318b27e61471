#pragma once

#include <cstdint>
#include <unordered_map>
#include <vector>

#include "core/argument_hasher.hpp"
#include "core/selector.hpp"
#include "cuda/api/api.hpp"
#include "cuda/code/cubin.hpp"

namespace ridge::collector::cuda {

// A kernel launch as the driver is asked for it, by whichever call.
struct KernelCall {
  CUfunction function = nullptr;
  CUlaunchConfig config{};
  void** arguments = nullptr;
  void** extra = nullptr;
};

// What is recorded of a call.
struct CallFacts {
  Kernel* kernel = nullptr;
  uint32_t shape = 0;
  ArgumentHashes hashes;
  Conduct conduct;
  bool has_one_block = false;
};

// Whether the driver knows the memory, which may also be pinned or managed.
bool IsGpuAddress(const Driver& driver, uint64_t address);

// The functions of one context, which must be current. Everything here may throw Error.
class Functions {
 public:
  Functions(const Driver& driver, CodeIndex& code, Recorder& recorder);

  CallFacts Describe(const KernelCall& call);

  // The arguments of the call last described, laid out as the kernel receives them.
  [[nodiscard]] const std::vector<uint64_t>& ArgumentWords() const { return words_; }
  [[nodiscard]] size_t ArgumentBytes() const { return argument_bytes_; }

  // Handles are used again once their module is unloaded.
  void Forget() { functions_.clear(); }

 private:
  struct Parameter {
    size_t offset = 0;
    size_t size = 0;
  };
  struct Function {
    Kernel* kernel = nullptr;
    Conduct conduct;
    record::Shape resources;
    std::vector<Parameter> parameters;
  };

  Function Inspect(CUfunction handle);
  void CopyArguments(const Function& function, const KernelCall& call);

  const Driver& driver_;
  CodeIndex& code_;
  Recorder& recorder_;
  ArgumentHasher hasher_;
  std::unordered_map<CUfunction, Function> functions_;
  std::vector<uint64_t> words_;
  size_t argument_bytes_ = 0;
};

}  // namespace ridge::collector::cuda

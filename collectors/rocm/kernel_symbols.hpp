#pragma once

#include <cstdint>
#include <map>
#include <mutex>
#include <optional>
#include <string>
#include <unordered_map>

#include "core/selector.hpp"
#include "rocm/abi.hpp"

namespace ridge::collector::rocm {

// What the loaded code objects say about their kernels. Any thread may call it.
class KernelSymbols {
 public:
  explicit KernelSymbols(Selector& selector) : selector_(selector) {}

  void OnCodeObject(const abi::TracingRecord& record);

  struct Facts {
    Kernel* kernel = nullptr;
    record::Shape shape;  // Only its registers.
  };
  std::optional<Facts> Find(uint64_t kernel_id);

 private:
  struct Symbol {
    std::string name;
    KernelCode code;
    Facts facts;  // Most kernels are never launched, and never reach the selector.
  };
  using CodeHashes = std::map<std::string, uint64_t, std::less<>>;

  static CodeHashes HashFunctions(std::string_view image);
  void Register(const abi::KernelSymbol& symbol);

  Selector& selector_;
  std::mutex mutex_;
  std::unordered_map<uint64_t, CodeHashes> code_objects_;
  std::unordered_map<uint64_t, Symbol> symbols_;
};

}  // namespace ridge::collector::rocm

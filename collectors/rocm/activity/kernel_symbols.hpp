#pragma once

#include <cstdint>
#include <map>
#include <memory>
#include <mutex>
#include <string>
#include <unordered_map>

#include "core/code_keeper.hpp"
#include "rocm/api/abi.hpp"

namespace ridge::collector::rocm {

struct KernelSymbol {
  std::string name;
  uint64_t code_hash = 0;
  uint64_t code_object = 0;  // The keeper's id; 0 if the loader did not show the code.
  record::Shape registers;

  [[nodiscard]] record::Shape ShapeOf(const abi::DispatchInfo& dispatch) const;
};

// What the loaded code objects say about their kernels. Any thread may call it.
class KernelSymbols {
 public:
  // Without a `keeper`, the code is not looked at.
  explicit KernelSymbols(CodeKeeper* keeper) : keeper_(keeper) {}

  void OnCodeObject(const abi::TracingRecord& record);

  // Null if it is not known.
  std::shared_ptr<const KernelSymbol> Find(uint64_t kernel_id);

 private:
  using CodeHashes = std::map<std::string, uint64_t, std::less<>>;
  struct CodeObject {
    uint64_t id = 0;
    CodeHashes hashes;
  };

  static CodeHashes HashFunctions(std::string_view image);
  void Register(const abi::KernelSymbol& symbol);

  CodeKeeper* keeper_;
  std::mutex mutex_;
  std::unordered_map<uint64_t, CodeObject> code_objects_;
  std::unordered_map<uint64_t, std::shared_ptr<const KernelSymbol>> symbols_;
};

}  // namespace ridge::collector::rocm

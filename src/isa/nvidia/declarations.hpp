#pragma once

#include <map>
#include <string>
#include <string_view>
#include <vector>

#include "isa/module.hpp"

namespace ridge::isa::nvidia {

// 90 for "sm_90a"; 0 if the architecture is unknown.
uint32_t Generation(std::string_view arch);

// What a cubin says of its functions, as nvdisasm prints its sections or `cuobjdump -res-usage`
// sums them up.
class Declarations {
 public:
  // What follows is about code for `arch`.
  void SetArch(std::string arch) { arch_ = std::move(arch); }
  void StartSection(std::string_view name);
  // Any line that is not code, without the address that it starts with.
  void AddLine(std::string_view line);

  // Sets the function's resources and marks its spills.
  void Apply(Function& function) const;

 private:
  struct Declared {
    Resources resources;
    bool marks_spills = false;
    std::vector<uint8_t> annotations;  // Pairs of 32-bit words: a kind and an address.
  };

  Declared& Current() { return declared_[{arch_, symbol_}]; }
  void AddWord(std::string_view value);
  void AddUsage(std::string_view line);

  std::map<std::pair<std::string, std::string_view>, Declared> declared_;
  std::string arch_;
  std::string_view symbol_;
  std::string_view attribute_;  // Of .nv.info.
  bool in_shared_section_ = false;
  bool is_relocatable_ = false;
};

}  // namespace ridge::isa::nvidia

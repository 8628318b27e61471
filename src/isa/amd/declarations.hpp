#pragma once

#include <string_view>
#include <unordered_map>

#include "isa/module.hpp"

namespace ridge::isa::amd {

// The resources of functions, from the three places where assembly states them. Any may be absent.
// The compiler's comments say the most, then the metadata, then the kernel descriptor.
class Declarations {
 public:
  // "NumVgprs: 12", in the block of comments after the function.
  void AddComment(std::string_view symbol, std::string_view comment);
  // ".amdhsa_kernel NAME" and the directives after it.
  void AddDirective(std::string_view name, std::string_view value);
  // A line, with its indentation, of the YAML that follows "amdhsa.kernels:".
  void AddMetadata(std::string_view line);

  // Sets the function's resources. Returns whether it is declared as a kernel.
  bool Apply(Function& function) const;

 private:
  struct Declared {
    Resources comments, metadata, descriptor;
    bool is_kernel = false;
  };

  std::unordered_map<std::string_view, Declared> symbols_;
  Resources* descriptor_ = nullptr;  // The one that is open.
  Resources entry_;                  // Of the metadata, whose symbol comes late in it.
  std::string_view entry_symbol_;
  std::optional<size_t> entry_indent_;
};

}  // namespace ridge::isa::amd

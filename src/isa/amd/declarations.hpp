#pragma once

#include <string_view>
#include <unordered_map>

#include "isa/module.hpp"

namespace ridge::isa::amd {

// The resources of functions, from the three places where assembly states them. Any may be absent.
// The compiler's comments say the most, then the metadata. But the GPU goes by the kernel
// descriptor, and whoever edits the code by hand may leave the other two as they were.
class Declarations {
 public:
  // "NumVgprs: 12", in the block of comments after the function.
  void AddComment(std::string_view symbol, std::string_view comment);
  // ".amdhsa_kernel NAME" and the directives after it.
  void AddDirective(std::string_view name, std::string_view value);
  // A line, with its indentation, of the YAML that follows "amdhsa.kernels:".
  void AddMetadata(std::string_view line);

  // A descriptor that was disassembled has its registers rounded up.
  void ExpectRoundedRegisters() { are_rounded_ = true; }

  // Sets the function's resources. Returns whether it is declared as a kernel.
  bool Apply(Function& function) const;
  // Whether the descriptor contradicts the comments or, without those, the metadata.
  [[nodiscard]] bool IsStale(std::string_view symbol) const;

 private:
  struct Declared {
    Resources comments, metadata, descriptor;
    std::optional<uint32_t> first_agpr;      // Of the descriptor, as is the next.
    std::optional<uint32_t> next_free_sgpr;  // Without the special ones, such as VCC.
    std::optional<uint32_t> allocated_sgpr;  // Of the comments.
    bool is_kernel = false;

    [[nodiscard]] Resources Stated() const;
    [[nodiscard]] bool HasStaleVgprs(const Resources& stated, bool are_rounded) const;
    [[nodiscard]] bool HasStaleSgprs() const;
  };

  std::unordered_map<std::string_view, Declared> symbols_;
  Declared* open_ = nullptr;  // Its descriptor is.
  Resources entry_;           // Of the metadata, whose symbol comes late in it.
  std::string_view entry_symbol_;
  std::optional<size_t> entry_indent_;
  bool are_rounded_ = false;
};

}  // namespace ridge::isa::amd

#pragma once

#include <string>
#include <string_view>

namespace ridge::record {

// A short name that is safe as a folder's: "H100" for "NVIDIA H100 80GB HBM3", and "llvmpipe" for
// "llvmpipe (LLVM 15.0.6, 256 bits)".
std::string ModelOfProduct(std::string_view product);

}  // namespace ridge::record

#include "select/kernel_symbol.hpp"

#include <cstdlib>
#include <memory>
#include <optional>

#include <cxxabi.h>

#include "base/text.hpp"

namespace ridge {
namespace {

void ReplaceAll(std::string& text, std::string_view from, std::string_view to) {
  for (size_t at = 0; (at = text.find(from, at)) != std::string::npos; at += to.size()) {
    text.replace(at, from.size(), to);
  }
}

std::optional<std::string> Demangle(const std::string& symbol) {
  const std::unique_ptr<char, void (*)(void*)> name(
      abi::__cxa_demangle(symbol.c_str(), nullptr, nullptr, nullptr), std::free);
  return name ? std::optional<std::string>(name.get()) : std::nullopt;
}

// Before GCC 13 the demangler lacks the 16-bit float types that ML kernels use, so two built-in
// types that no kernel uses stand in for them.
std::optional<std::string> DemangleWithHalfTypes(std::string symbol) {
  ReplaceAll(symbol, "DF16_", "Dd");
  ReplaceAll(symbol, "DF16b", "De");
  std::optional<std::string> name = Demangle(symbol);
  if (name) ReplaceAll(*name, "decimal64", "_Float16");
  if (name) ReplaceAll(*name, "decimal128", "std::bfloat16_t");
  return name;
}

}  // namespace

std::string KernelNameFromSymbol(std::string_view symbol) {
  symbol = Trim(symbol);
  for (const std::string_view suffix : {" [clone .kd]", " (.kd)", ".kd"}) {
    if (symbol.ends_with(suffix)) symbol.remove_suffix(suffix.size());
  }
  std::string name(symbol);
  if (!name.starts_with("_Z")) return name;
  const std::optional<std::string> demangled = Demangle(name);
  return demangled ? *demangled : DemangleWithHalfTypes(name).value_or(name);
}

}  // namespace ridge

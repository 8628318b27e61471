#include "select/kernel_symbol.hpp"

#include <cstdlib>
#include <memory>
#include <optional>

#include <cxxabi.h>

#include "base/format.hpp"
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

// "DB24_" is _BitInt(24). The demangler prints a type that the mangling calls a vendor's as it is.
void SpellOutBitInts(std::string& symbol) {
  for (size_t at = 0; (at = symbol.find('D', at)) != std::string::npos; ++at) {
    const size_t end = symbol.find_first_not_of("0123456789", at + 2);
    if (end == std::string::npos || end == at + 2 || symbol[end] != '_') continue;
    if (symbol[at + 1] != 'B' && symbol[at + 1] != 'U') continue;
    const std::string type = Format("{}_BitInt({})", symbol[at + 1] == 'U' ? "unsigned " : "",
                                    symbol.substr(at + 2, end - at - 2));
    symbol.replace(at, end + 1 - at, Format("u{}{}", type.size(), type));
  }
}

// GCC's demangler lacks _BitInt, and before GCC 13 the 16-bit float types that ML kernels use. Two
// built-in types that no kernel uses stand in for those.
std::optional<std::string> DemangleWithNewTypes(std::string symbol) {
  SpellOutBitInts(symbol);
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
  return demangled ? *demangled : DemangleWithNewTypes(name).value_or(name);
}

}  // namespace ridge

#include "workload/kernel_name.hpp"

#include <cstdlib>
#include <memory>
#include <optional>

#include <cxxabi.h>

#include "base/text.hpp"

namespace ridge {
namespace {

bool Opens(char c) { return c == '<' || c == '(' || c == '{' || c == '['; }
bool Closes(char c) { return c == '>' || c == ')' || c == '}' || c == ']'; }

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

std::string ShortKernelName(std::string_view name) {
  std::string outside;  // The text outside all brackets, up to the function's arguments.
  int depth = 0;
  for (size_t i = 0; i < name.size(); ++i) {
    const char c = name[i];
    if (depth == 0 && c == '(' && i > 0 && name[i - 1] != ':' && name[i - 1] != ' ') break;
    if (Opens(c)) ++depth;
    if (depth == 0) outside += c;
    if (Closes(c) && depth > 0) --depth;
  }
  std::string_view bare = Trim(outside);
  // Only a template's name has a return type in front; other spaces belong to the name.
  const bool has_return_type =
      name.find('<') != std::string_view::npos || bare.starts_with("void ");
  if (has_return_type) bare.remove_prefix(bare.rfind(' ') + 1);
  if (const size_t scope = bare.rfind("::"); scope != std::string_view::npos) {
    bare.remove_prefix(scope + 2);
  }
  return std::string(bare.empty() ? name : bare);
}

std::string KernelNameToDepth(std::string_view name, int depth) {
  std::string result;
  int level = 0;
  for (const char c : name) {
    if ((c == '>' || c == ')') && level > 0) --level;
    if (level <= depth) result += c;
    if (c == '<' || c == '(') ++level;
  }
  return result;
}

}  // namespace ridge

#include "select/kernel_name.hpp"

#include <charconv>
#include <vector>

#include "base/text.hpp"

namespace ridge {
namespace {

bool Opens(char c) { return c == '<' || c == '(' || c == '{' || c == '['; }
bool Closes(char c) { return c == '>' || c == ')' || c == '}' || c == ']'; }

// Of a symbol that could not be demangled: the names that it starts with, each after its length.
std::string NameInSymbol(std::string_view symbol) {
  std::vector<std::string> parts;
  const bool is_nested = symbol.starts_with("_ZN");
  symbol.remove_prefix(is_nested || symbol.starts_with("_ZL") ? 3 : 2);
  while (is_nested || parts.empty()) {
    size_t length = 0;
    const char* const end = std::from_chars(symbol.begin(), symbol.end(), length).ptr;
    symbol = {end, symbol.end()};
    if (length == 0 || length > symbol.size()) break;
    parts.emplace_back(symbol.substr(0, length));
    symbol.remove_prefix(length);
  }
  return Join(parts, "::");
}

}  // namespace

std::string QualifiedKernelName(std::string_view name) {
  if (name.starts_with("_Z")) {
    if (std::string found = NameInSymbol(name); !found.empty()) return found;
  }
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
  return std::string(bare);
}

std::string ShortKernelName(std::string_view name) {
  std::string bare = QualifiedKernelName(name);
  if (const size_t scope = bare.rfind("::"); scope != std::string::npos) bare.erase(0, scope + 2);
  return bare.empty() ? std::string(name) : bare;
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

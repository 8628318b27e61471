#include "store/workload/kernel_name.hpp"

#include "base/text.hpp"

namespace ridge {
namespace {

bool Opens(char c) { return c == '<' || c == '(' || c == '{' || c == '['; }
bool Closes(char c) { return c == '>' || c == ')' || c == '}' || c == ']'; }

}  // namespace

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

#include "select/kernel_name.hpp"

#include <array>
#include <cctype>
#include <charconv>
#include <utility>
#include <vector>

#include "base/text.hpp"

namespace ridge {
namespace {

bool IsInWord(char c) { return std::isalnum(static_cast<unsigned char>(c)) || c == '_'; }

// The length of what starts at `at` and has angle brackets that enclose nothing; else 0.
size_t FalseBrackets(std::string_view name, size_t at) {
  const std::string_view rest = name.substr(at);
  const bool follows_word = at > 0 && IsInWord(name[at - 1]);
  // Where ncu takes the namespaces out of a name, it leaves "unnamed>" of "<unnamed>".
  for (const std::string_view word : {"<unnamed>", "unnamed>"}) {
    if (!follows_word && rest.starts_with(word)) return word.size();
  }
  for (const std::string_view symbol : {"->", "<=", ">=", " < ", " << "}) {
    if (rest.starts_with(symbol)) return symbol.size();
  }
  return 0;
}

// How many brackets of the kinds in `openers` are around each character. They need not balance:
// tools cut names short, and ncu drops the "[" of a lambda with what precedes it.
std::vector<size_t> Depths(std::string_view name, std::string_view openers) {
  constexpr std::string_view kOpeners = "<({[";
  constexpr std::string_view kClosers = ">)}]";
  std::vector<size_t> depths;
  std::vector<size_t> open;  // Indices into kOpeners.
  std::array<size_t, kOpeners.size()> counts{};
  while (depths.size() < name.size()) {
    if (const size_t length = FalseBrackets(name, depths.size()); length > 0) {
      depths.insert(depths.end(), length, open.size());
      continue;
    }
    const char c = name[depths.size()];
    // Directly within other brackets, ">" compares; and "<" did if it is open at their end.
    if (const size_t kind = kClosers.find(c);
        kind < counts.size() && counts[kind] > 0 && (c != '>' || open.back() == kind)) {
      for (const size_t before = counts[kind]; counts[kind] == before; open.pop_back())
        --counts[open.back()];
    }
    depths.push_back(open.size());
    if (openers.find(c) != std::string_view::npos) ++counts[open.emplace_back(kOpeners.find(c))];
  }
  return depths;
}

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
  const std::vector<size_t> depths = Depths(name, "<({[");
  for (size_t i = 0; i < name.size(); ++i) {
    const char c = name[i];
    if (depths[i] > 0) continue;
    if (c == '(' && i > 0 && name[i - 1] != ':' && name[i - 1] != ' ') break;
    if (const size_t length = FalseBrackets(name, i);
        name.substr(i, length).ends_with("unnamed>")) {
      i += length - 1;
    } else if (std::string_view("<({[]})>").find(c) == std::string_view::npos) {
      outside += c;
    }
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
  // A functor or a lambda goes by the class or function that it is in.
  if (bare.ends_with("::operator")) bare.erase(bare.find_last_not_of(':', bare.rfind(':')) + 1);
  if (const size_t scope = bare.rfind("::"); scope != std::string::npos) bare.erase(0, scope + 2);
  return bare.empty() ? std::string(name) : bare;
}

std::string KernelNameToDepth(std::string_view name, int depth) {
  std::string result;
  const std::vector<size_t> depths = Depths(name, "<(");
  for (size_t i = 0; i < name.size(); ++i) {
    if (std::cmp_less_equal(depths[i], depth)) result += name[i];
  }
  return result;
}

}  // namespace ridge

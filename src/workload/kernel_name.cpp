#include "workload/kernel_name.hpp"

#include <algorithm>
#include <cctype>
#include <cstdlib>
#include <map>
#include <memory>
#include <set>

#include <cxxabi.h>

#include "base/format.hpp"
#include "base/terminal_text.hpp"
#include "base/text.hpp"

namespace ridge {
namespace {

bool Opens(char c) { return c == '<' || c == '(' || c == '{' || c == '['; }
bool Closes(char c) { return c == '>' || c == ')' || c == '}' || c == ']'; }
bool IsWordCharacter(char c) { return std::isalnum(static_cast<unsigned char>(c)) || c == '_'; }

// The identifiers and numbers in a name's arguments, in order, leaving out namespaces.
std::vector<std::string_view> ArgumentWords(std::string_view name) {
  std::vector<std::string_view> words;
  for (size_t at = name.find_first_of("<("); at < name.size();) {
    size_t end = at;
    while (end < name.size() && IsWordCharacter(name[end])) ++end;
    const std::string_view word = name.substr(at, end - at);
    const bool is_noise = word == "anonymous" || word == "namespace" || word == "operator" ||
                          word == "lambda" || word == "const";
    if (!word.empty() && !is_noise && !name.substr(end).starts_with("::")) words.push_back(word);
    at = end + 1;
  }
  return words;
}

// Libraries such as PyTorch run every operation through one generic kernel; the functor in its
// arguments is what a reader is looking for.
std::string_view OperationWord(const std::vector<std::string_view>& words) {
  for (const std::string_view word : words) {
    const std::string lower = ToLower(word);
    const bool is_adapter = lower.starts_with("gpu_kernel") || lower.ends_with("unaryfunctor") ||
                            lower == "binaryfunctor" || lower.starts_with("tensorlist") ||
                            lower == "reduceop";
    const bool names_operation = lower.find("functor") != std::string::npos ||
                                 lower.find("kernel") != std::string::npos || word.ends_with("Ops");
    if (names_operation && !is_adapter) return word;
  }
  return {};
}

// The first of `words` that no namesake has in the same place.
std::string_view DistinguishingWord(const std::vector<std::string_view>& words,
                                    const std::vector<std::vector<std::string_view>>& others) {
  const auto differs_from_all = [&](size_t i) {
    return std::ranges::none_of(
        others, [&](const auto& other) { return i < other.size() && other[i] == words[i]; });
  };
  for (size_t i = 0; i < words.size(); ++i) {
    if (differs_from_all(i)) return words[i];
  }
  return {};
}

// Gives up the end of the function's name before any of `detail`.
std::string Label(std::string_view short_name, std::string_view detail, size_t width) {
  if (detail.empty()) return ElideMiddle(short_name, width);
  const std::string tail = Format("<{}>", ElideMiddle(detail, width * 2 / 3));
  return ElideEnd(short_name, width - std::min(width, DisplayWidth(tail))) + tail;
}

}  // namespace

std::string KernelNameFromSymbol(std::string_view symbol) {
  symbol = Trim(symbol);
  for (const std::string_view suffix : {" [clone .kd]", " (.kd)", ".kd"}) {
    if (symbol.ends_with(suffix)) symbol.remove_suffix(suffix.size());
  }
  std::string name(symbol);
  if (!name.starts_with("_Z")) return name;
  const std::unique_ptr<char, void (*)(void*)> demangled(
      abi::__cxa_demangle(name.c_str(), nullptr, nullptr, nullptr), std::free);
  return demangled ? demangled.get() : name;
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
  if (const size_t scope = bare.rfind("::"); scope != std::string_view::npos) {
    bare.remove_prefix(scope + 2);
  } else if (bare.starts_with("void ")) {
    bare.remove_prefix(5);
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

std::vector<std::string> KernelLabels(const std::vector<std::string_view>& names, size_t width) {
  struct Parts {
    std::string short_name;
    std::vector<std::string_view> words;
    std::string_view operation;
  };
  std::vector<Parts> parts;
  std::map<std::pair<std::string, std::string_view>, std::vector<size_t>> namesakes;
  for (const std::string_view name : names) {
    std::vector<std::string_view> words = ArgumentWords(name);
    const bool is_template = name.find('<') != std::string_view::npos;
    const std::string_view operation = is_template ? OperationWord(words) : "";
    parts.push_back({ShortKernelName(name), std::move(words), operation});
    namesakes[{parts.back().short_name, operation}].push_back(parts.size() - 1);
  }

  std::vector<std::string> labels;
  std::set<std::string> taken;
  for (size_t i = 0; i < names.size(); ++i) {
    const Parts& own = parts[i];
    std::vector<std::vector<std::string_view>> others;
    for (const size_t other : namesakes[{own.short_name, own.operation}]) {
      if (other != i) others.push_back(parts[other].words);
    }
    std::string detail(own.operation);
    if (const std::string_view word = others.empty() ? "" : DistinguishingWord(own.words, others);
        !word.empty()) {
      detail += Format("{}{}", detail.empty() ? "" : ",", word);
    }
    std::string label = Label(own.short_name, detail, width);
    for (int copy = 2; !taken.insert(label).second; ++copy) {
      const std::string number = Format(" #{}", copy);
      label = Label(own.short_name, detail, width - std::min(width, number.size())) + number;
    }
    labels.push_back(std::move(label));
  }
  return labels;
}

}  // namespace ridge

#include "select/kernel_symbol.hpp"

#include <algorithm>
#include <cstdlib>
#include <memory>
#include <optional>
#include <vector>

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

constexpr std::string_view kDigits = "0123456789";

// Rewrites a symbol that GCC's demangler refuses. That lacks _BitInt, the types of template
// parameters that Clang adds, and before GCC 13 the 16-bit floats. It also refuses any symbol of
// over 1,024 characters, so each name gets a stand-in of two bytes, which no mangling can contain.
class SimplerSymbol {
 public:
  explicit SimplerSymbol(std::string_view rest) {
    while (!rest.empty()) rest.remove_prefix(Translate(rest));
  }

  std::optional<std::string> Demangled() {
    // The type `auto` tells nothing, and no later part refers to it.
    ReplaceAll(symbol_, "TnDa", "");
    for (size_t at = 0; (at = symbol_.find("Tn", at)) != std::string::npos;) {
      if (!HideType(at)) return std::nullopt;
    }
    const std::optional<std::string> text = Demangle(symbol_);
    if (!text) return std::nullopt;
    std::string name;
    for (size_t i = 0; i < text->size(); ++i) {
      if (!IsStandIn((*text)[i])) {
        name += (*text)[i];
        continue;
      }
      const size_t index = ((*text)[i] & 0x7F) << 7 | ((*text)[i + 1] & 0x7F);
      if (index >= names_.size()) return std::nullopt;
      name += names_[index];
      ++i;
    }
    ReplaceAll(name, kHiddenType, "");
    // Two built-in types that no kernel uses have stood in for these.
    ReplaceAll(name, "decimal64", "_Float16");
    ReplaceAll(name, "decimal128", "std::bfloat16_t");
    return name;
  }

 private:
  static constexpr std::string_view kHiddenType = "(1)->*";

  static bool IsLower(char c) { return c >= 'a' && c <= 'z'; }
  static bool IsStandIn(char c) { return (c & 0x80) != 0; }

  void AddName(std::string name) {
    symbol_ += {'2', static_cast<char>(0x80 | names_.size() >> 7),
                static_cast<char>(0x80 | names_.size())};
    names_.push_back(std::move(name));
  }

  // Takes the first token of `rest`, and returns its length.
  size_t Translate(std::string_view rest) {
    const auto end_of = [&](std::string_view characters, size_t from) {
      return std::min(rest.find_first_not_of(characters, from), rest.size());
    };
    const auto copy = [&](size_t length) {
      symbol_ += rest.substr(0, length);
      return std::min(length, rest.size());
    };
    if (rest.starts_with("DF16_") || rest.starts_with("DF16b")) {
      symbol_ += rest[4] == '_' ? "Dd" : "De";
      return 5;
    }
    if (const size_t end = end_of(kDigits, 2); (rest.starts_with("DB") || rest.starts_with("DU")) &&
                                               end > 2 && rest.substr(end).starts_with('_')) {
      symbol_ += 'u';  // A vendor's type is printed as it is.
      AddName(Format("{}_BitInt({})", rest[1] == 'U' ? "unsigned " : "", rest.substr(2, end - 2)));
      return end + 1;
    }
    // References to earlier parts, and sizes of arrays and vectors, end in an underscore.
    const size_t start =
        rest.starts_with("Dv") || rest.starts_with("fp") || rest.starts_with("Ut") ? 2 : 1;
    if (const size_t end =
            end_of(rest[0] == 'S' ? "0123456789ABCDEFGHIJKLMNOPQRSTUVWXYZ" : kDigits, start);
        (start == 2 || rest[0] == 'S' || rest[0] == 'T' || rest[0] == 'A') &&
        rest.substr(std::min(end, rest.size())).starts_with('_')) {
      return copy(end + 1);
    }
    const size_t digits = end_of(kDigits, 0);
    if (digits == 0) return copy(1);
    const std::string_view after = rest.substr(digits);
    const auto length = static_cast<size_t>(ParseInteger(rest.substr(0, digits)).value_or(0));
    // "4E" ends a number, unless it starts a name such as "4Edge". "0_" numbers a lambda.
    const bool is_number =
        (after.starts_with('E') && (length < 3 || after.size() < 3 || !IsLower(after[1]) ||
                                    !IsLower(after[2]) || IsLiteral())) ||
        (after.starts_with('_') && length < 4);
    if (is_number || length == 0 || length > after.size()) return copy(digits);
    if (after.starts_with("_GLOBAL__N")) return copy(digits + length);
    AddName(std::string(after.substr(0, length)));
    return digits + length;
  }

  // Whether what is written so far ends in the start of a number of a built-in type: "Li".
  [[nodiscard]] bool IsLiteral() const {
    std::string_view end = symbol_;
    if (end.ends_with('n')) end.remove_suffix(1);
    return end.size() > 1 && end[end.size() - 2] == 'L';
  }

  // "Tn TYPE VALUE" becomes "sizeof...(TYPE)->*VALUE". Later parts can still refer to those of the
  // type, and all that is printed of it is kHiddenType. Only the demangler can tell where the type
  // ends, so each likely place is tried.
  bool HideType(size_t at) {
    constexpr size_t kNone = std::string::npos;
    for (size_t value = symbol_.find_first_of("XL", at + 3); value != kNone && trials_left_-- > 0;
         value = symbol_.find_first_of("XL", value + 1)) {
      std::string hidden = symbol_;
      if (hidden[value] == 'X') {
        hidden.erase(value, 1);
      } else {
        size_t end = hidden.find('E', value);
        while (end != kNone && kDigits.find(hidden[end - 1]) == kNone)
          end = hidden.find('E', end + 1);
        if (end == kNone) continue;
        hidden.insert(end, "E");
      }
      hidden.insert(value, "E").replace(at, 2, "XpmsP");
      // Hiding all of it likewise tests the grammar alone.
      std::string trial = "_Z1fIXsPL" + hidden + "EEEEvv";
      ReplaceAll(trial, "Tn", "");
      if (!Demangle(trial)) continue;
      symbol_ = std::move(hidden);
      return true;
    }
    return false;
  }

  std::string symbol_;
  std::vector<std::string> names_;
  int trials_left_ = 64;
};

}  // namespace

std::string KernelNameFromSymbol(std::string_view symbol) {
  symbol = Trim(symbol);
  for (const std::string_view suffix : {" [clone .kd]", " (.kd)", ".kd"}) {
    if (symbol.ends_with(suffix)) symbol.remove_suffix(suffix.size());
  }
  std::string name(symbol);
  if (!name.starts_with("_Z")) return name;
  const std::optional<std::string> demangled = Demangle(name);
  // With stand-ins, nothing longer could become short enough.
  constexpr size_t kLongestSymbol = 16384;
  if (demangled || name.size() > kLongestSymbol) return demangled.value_or(name);
  return SimplerSymbol(name).Demangled().value_or(name);
}

}  // namespace ridge

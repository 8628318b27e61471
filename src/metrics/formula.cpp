#include "metrics/formula.hpp"

#include <algorithm>
#include <array>
#include <cctype>
#include <charconv>

#include "base/error.hpp"
#include "base/text.hpp"

namespace ridge {
namespace {

using Kind = Formula::Kind;

constexpr std::array kFunctionsOfSeveral{"min", "max", "either"};
constexpr std::array kFunctionsOfOne{"floor", "ceil", "round", "channel_sum", "engine_sum"};

bool IsDigit(char c) { return std::isdigit(static_cast<unsigned char>(c)); }
bool IsLetter(char c) { return std::isalpha(static_cast<unsigned char>(c)); }

bool IsCounterName(std::string_view name) {
  return std::isupper(static_cast<unsigned char>(name.front())) ||
         name.find("__") != std::string_view::npos;
}

class Parser {
 public:
  explicit Parser(std::string_view text) : text_(text) {}

  Formula ParseAll() {
    Formula formula = ParseSum();
    Peek();
    if (at_ < text_.size()) Fail("an operator");
    return formula;
  }

 private:
  [[noreturn]] void Fail(std::string_view expected) const {
    throw Error("expected {} at column {} of the formula", expected, at_ + 1);
  }

  char Peek() {
    while (at_ < text_.size() && std::isspace(static_cast<unsigned char>(text_[at_]))) ++at_;
    return at_ < text_.size() ? text_[at_] : '\0';
  }

  bool Take(char c) {
    if (Peek() != c) return false;
    ++at_;
    return true;
  }

  void Expect(char c) {
    if (!Take(c)) Fail(Format("'{}'", c));
  }

  // Operands joined by either of two operators. A lone one stands for itself.
  Formula ParseChain(Kind kind, char plain, char inverse, char first,
                     Formula (Parser::*operand)()) {
    Formula chain{.kind = kind};
    for (char op = first; op != '\0'; op = Take(plain) ? plain : Take(inverse) ? inverse : '\0') {
      chain.operators += op;
      chain.operands.push_back((this->*operand)());
    }
    if (chain.operators.size() == 1 && first == plain) return std::move(chain.operands.front());
    return chain;
  }

  Formula ParseSum() {
    if (++nesting_ > kMaxFormulaNesting) {
      throw Error("the formula is nested more than {} deep", kMaxFormulaNesting);
    }
    Formula sum = ParseChain(Kind::kSum, '+', '-', Take('-') ? '-' : '+', &Parser::ParseProduct);
    --nesting_;
    return sum;
  }

  Formula ParseProduct() { return ParseChain(Kind::kProduct, '*', '/', '*', &Parser::ParseAtom); }

  Formula ParseAtom() {
    if (Take('(')) {
      Formula inner = ParseSum();
      Expect(')');
      return inner;
    }
    if (IsDigit(Peek())) return {.kind = Kind::kNumber, .number = ParseLiteral<double>()};
    if (!IsLetter(Peek())) Fail("a number, a name or '('");
    std::string name = ParseName();
    if (Take('(')) return ParseCall(std::move(name));
    if (!IsCounterName(name)) return {.kind = Kind::kName, .name = std::move(name)};
    Formula counter{.kind = Kind::kCounter, .name = std::move(name)};
    if (Take('[')) ParseIndex(counter);
    return counter;
  }

  template <typename Number>
  Number ParseLiteral() {
    Number value{};
    const auto [end, error] = std::from_chars(&text_[at_], text_.data() + text_.size(), value);
    if (error != std::errc{}) Fail("a number of ordinary size");
    at_ = static_cast<size_t>(end - text_.data());
    return value;
  }

  std::string ParseName() {
    const size_t start = at_;
    const auto continues = [](char c) { return IsLetter(c) || IsDigit(c) || c == '_' || c == '.'; };
    while (at_ < text_.size() && continues(text_[at_])) ++at_;
    return std::string(text_.substr(start, at_ - start));
  }

  void ParseIndex(Formula& counter) {
    if (IsDigit(Peek())) {
      counter.instance = ParseLiteral<int>();
    } else {
      const auto* names = std::ranges::find(kDimensions, ParseName(), &DimensionNames::keyword);
      if (names == kDimensions.end()) Fail("a channel number or 'channel', 'engine' or 'cu'");
      counter.instance = Formula::kCurrentInstance;
      counter.dimension = Dimension(names - kDimensions.begin());
    }
    Expect(']');
  }

  Formula ParseCall(std::string name) {
    const bool takes_several = std::ranges::count(kFunctionsOfSeveral, name) > 0;
    if (!takes_several && std::ranges::count(kFunctionsOfOne, name) == 0)
      throw Error("there is no function '{}'", name);
    Formula call{.kind = Kind::kCall, .name = std::move(name)};
    do {
      call.operands.push_back(ParseSum());
    } while (Take(','));
    Expect(')');
    if (takes_several != (call.operands.size() > 1)) {
      throw Error("{}() takes {}", call.name,
                  takes_several ? "two or more arguments" : "one argument");
    }
    return call;
  }

  std::string_view text_;
  size_t at_ = 0;
  int nesting_ = 0;
};

std::string ChainToString(const Formula& chain) {
  std::string text = chain.operators.front() == '-' ? "-" : "";
  for (size_t i = 0; i < chain.operands.size(); ++i) {
    const Formula& operand = chain.operands[i];
    if (i > 0) text += Format(" {} ", chain.operators[i]);
    const bool needs_brackets = operand.kind == Kind::kSum || operand.kind == chain.kind;
    text += needs_brackets ? Format("({})", ToString(operand)) : ToString(operand);
  }
  return text;
}

}  // namespace

Formula ParseFormula(std::string_view text) {
  if (text.size() > kMaxFormulaLength) {
    throw Error("the formula is longer than {} characters", kMaxFormulaLength);
  }
  return Parser(text).ParseAll();
}

Formula ParseCondition(std::string_view text) {
  const size_t sign = text.find_first_of("<>");
  if (sign == std::string_view::npos) throw Error("a condition needs < or >");
  Formula difference{.kind = Kind::kSum, .operators = text[sign] == '>' ? "+-" : "-+"};
  difference.operands = {ParseFormula(text.substr(0, sign)), ParseFormula(text.substr(sign + 1))};
  return difference;
}

std::string ToString(const Formula& formula) {
  switch (formula.kind) {
    case Kind::kNumber:
      return Format("{}", formula.number);
    case Kind::kName:
      return formula.name;
    case Kind::kCounter:
      if (formula.instance == Formula::kAllInstances) return formula.name;
      if (formula.instance == Formula::kCurrentInstance) {
        return Format("{}[{}]", formula.name, NamesOf(formula.dimension).keyword);
      }
      return Format("{}[{}]", formula.name, formula.instance);
    case Kind::kCall: {
      std::vector<std::string> arguments;
      std::ranges::transform(formula.operands, std::back_inserter(arguments), ToString);
      return Format("{}({})", formula.name, Join(arguments, ", "));
    }
    case Kind::kSum:
    case Kind::kProduct:
      break;
  }
  return ChainToString(formula);
}

}  // namespace ridge

#include "metrics/formula.hpp"

#include <gmock/gmock.h>
#include <rapidcheck.h>

#include "support/errors.hpp"

namespace ridge {
namespace {
using test::ErrorOf;
using testing::HasSubstr;

std::string Reprinted(std::string_view text) { return ToString(ParseFormula(text)); }

TEST(Formula, KeepsPrecedenceAndOrder) {
  EXPECT_EQ(Reprinted("1+2*3"), "1 + 2 * 3");
  EXPECT_EQ(Reprinted("((1+2))*3"), "(1 + 2) * 3");
  EXPECT_EQ(Reprinted("A/(B/C) - (x-y)"), "A / (B / C) - (x - y)");
  EXPECT_EQ(Reprinted("-x + max( 1e3,TCC_HIT[ 7 ] )"), "-x + max(1000, TCC_HIT[7])");
}

TEST(Formula, TellsCountersFromOtherNames) {
  EXPECT_EQ(ParseFormula("SQ_WAVES").kind, Formula::Kind::kCounter);
  EXPECT_EQ(ParseFormula("dram__bytes_read.sum").kind, Formula::Kind::kCounter);
  EXPECT_EQ(ParseFormula("l2.hit_rate").kind, Formula::Kind::kName);
  EXPECT_EQ(ParseFormula("TCC_HIT[channel]").instance, Formula::kCurrentInstance);
}

TEST(Formula, ErrorsSayWhatAndWhere) {
  const auto error = [](const std::string& text) { return ErrorOf([&] { ParseFormula(text); }); };
  EXPECT_EQ(error("1 + "), "expected a number, a name or '(' at column 5 of the formula");
  EXPECT_THAT(error("(1 + 2"), HasSubstr("expected ')' at column 7"));
  EXPECT_THAT(error("A B"), HasSubstr("expected an operator at column 3"));
  EXPECT_THAT(error("sqrt(2)"), HasSubstr("no function 'sqrt'"));
  EXPECT_THAT(error("min(2)"), HasSubstr("two or more arguments"));
  EXPECT_THAT(error("A[x]"), HasSubstr("channel"));
  EXPECT_THAT(error("1e999"), HasSubstr("ordinary size"));
  EXPECT_THAT(error(std::string(100, '(')), HasSubstr("nested more than 32"));
  EXPECT_THAT(error(std::string(9000, '1')), HasSubstr("longer than 8192"));
}

std::string RandomFormula(int depth) {
  const int form = *rc::gen::resize(100, rc::gen::inRange(0, depth == 0 ? 2 : 6));
  if (form == 0) return std::to_string(*rc::gen::inRange(0, 1000));
  if (form == 1)
    return *rc::gen::element<std::string>("A", "B[3]", "B[channel]", "x.y", "a__b.sum");
  const std::string left = RandomFormula(depth - 1);
  if (form == 2) return "(-" + left + ")";
  const std::string right = RandomFormula(depth - 1);
  if (form == 3) return Format("max({},{})", left, right);
  const char op = *rc::gen::elementOf(std::string("+-*/"));
  return form == 4 ? Format("({} {} {})", left, op, right) : Format("{}{}{}", left, op, right);
}

bool Same(const Formula& a, const Formula& b) {
  return a.kind == b.kind && a.number == b.number && a.instance == b.instance && a.name == b.name &&
         a.operators == b.operators && std::ranges::equal(a.operands, b.operands, Same);
}

TEST(FormulaProperty, PrintingAndParsingGiveTheSameTree) {
  EXPECT_TRUE(rc::check([] {
    const Formula formula = ParseFormula(RandomFormula(5));
    RC_ASSERT(Same(ParseFormula(ToString(formula)), formula));
  }));
}

TEST(FormulaProperty, DamagedTextIsParsedOrRefusedButNeverMisread) {
  EXPECT_TRUE(rc::check([](char noise) {
    std::string text = RandomFormula(4);
    text[*rc::gen::resize(100, rc::gen::inRange<size_t>(0, text.size()))] = noise;
    std::optional<Formula> formula;
    const std::string error = ErrorOf([&] { formula = ParseFormula(text); });
    if (formula) RC_ASSERT(Same(ParseFormula(ToString(*formula)), *formula));
    RC_ASSERT(formula.has_value() == (error == "no error"));
  }));
}

}  // namespace
}  // namespace ridge

#pragma once

#include <cstddef>
#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

#include "select/counter_instance.hpp"

namespace ridge {

inline constexpr size_t kMaxFormulaLength = 8192;
inline constexpr int kMaxFormulaNesting = 32;

// A parsed formula; docs/catalog.md describes the language.
struct Formula {
  enum class Kind : uint8_t {
    kNumber,
    kName,     // A term, metric, fact or dispatch field.
    kCounter,  // With `instance` and `dimension` if it has an index.
    kCall,
    kSum,      // `operators` holds a '+' or '-' for each operand.
    kProduct,  // `operators` holds a '*' or '/' for each operand; the first is '*'.
  };
  static constexpr int kAllInstances = -1;
  static constexpr int kCurrentInstance = -2;

  Kind kind = Kind::kNumber;
  double number = 0;
  int instance = kAllInstances;
  Dimension dimension = Dimension::kChannel;
  std::string name;
  std::string operators;
  std::vector<Formula> operands;
};

// Throws Error, naming the column, for bad syntax, an unknown function or a wrong argument count.
Formula ParseFormula(std::string_view text);

// Parses "a > b" or "b < a" into a - b. Throws Error.
Formula ParseCondition(std::string_view text);

// Text that parses to the same formula.
std::string ToString(const Formula& formula);

}  // namespace ridge

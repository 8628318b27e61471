// A formula is refused with an Error, or prints as text that parses to the same formula.

#include <cstdint>
#include <cstdlib>

#include "base/error.hpp"
#include "metrics/formula.hpp"

extern "C" int LLVMFuzzerTestOneInput(const uint8_t* data, size_t size) {
  std::string printed;
  try {
    printed = ToString(ridge::ParseFormula({reinterpret_cast<const char*>(data), size}));
  } catch (const ridge::Error&) {
    return 0;
  }
  if (printed.size() <= ridge::kMaxFormulaLength &&
      ToString(ridge::ParseFormula(printed)) != printed)
    std::abort();
  return 0;
}

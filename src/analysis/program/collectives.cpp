#include "analysis/program/collectives.hpp"

#include <re2/re2.h>

#include "select/collectives.hpp"

namespace ridge::timeline {

bool Collectives::IsCollective(const std::string& kernel) {
  static const RE2 kPattern(WithKnownCollectives({})[0], RE2::Latin1);
  return RE2::PartialMatch(kernel, kPattern);
}

}  // namespace ridge::timeline

#include "import/ranks.hpp"

#include <algorithm>
#include <limits>
#include <set>

#include "base/text.hpp"

namespace ridge {
namespace {

constexpr std::string_view kDigits = "0123456789";

// The text before the first number in which the paths differ.
std::string_view CommonStem(std::span<const Recording> recordings) {
  std::string_view stem = recordings[0].path.native();
  for (const Recording& recording : recordings) {
    stem = {stem.begin(), std::ranges::mismatch(stem, recording.path.native()).in1};
  }
  return stem.substr(0, stem.find_last_not_of(kDigits) + 1);
}

bool EndsInRank(std::string_view stem) {
  return ToLower(stem.substr(0, stem.find_last_not_of("_-.") + 1)).ends_with("rank");
}

}  // namespace

std::vector<int32_t> RanksOf(std::span<const Recording> recordings) {
  const std::string_view stem = CommonStem(recordings);
  const bool labelled = EndsInRank(stem);
  std::vector<int32_t> ranks;
  for (const Recording& recording : recordings) {
    const std::string_view rest = std::string_view(recording.path.native()).substr(stem.size());
    const std::string_view digits = rest.substr(0, rest.find_first_not_of(kDigits));
    const std::optional<int64_t> rank = ParseInteger(digits);
    const bool is_whole_name =
        stem.ends_with('/') && (rest == digits || rest[digits.size()] == '/');
    if (!rank || *rank > std::numeric_limits<int32_t>::max() || !(labelled || is_whole_name))
      return {};
    ranks.push_back(static_cast<int32_t>(*rank));
  }
  const std::set<int32_t> distinct(ranks.begin(), ranks.end());
  const bool dense =
      *distinct.begin() == 0 && static_cast<size_t>(*distinct.rbegin()) < 2 * ranks.size();
  return distinct.size() == ranks.size() && (labelled || dense) ? ranks : std::vector<int32_t>();
}

}  // namespace ridge

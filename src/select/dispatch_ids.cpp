#include "select/dispatch_ids.hpp"

#include <algorithm>

#include "base/error.hpp"
#include "base/text.hpp"

namespace ridge {
namespace {

std::pair<int64_t, int64_t> ParseSpan(std::string_view token) {
  const auto id = [&](std::string_view text) {
    const std::optional<int64_t> value = ParseInteger(text);
    if (value >= 0 && value < INT64_MAX) return *value;
    throw UsageError(R"(cannot read the dispatch id '{}'; write 7, 3-9 or "> 100")", token);
  };
  if (token.starts_with('>')) return {id(token.substr(1)) + 1, INT64_MAX};
  const size_t dash = token.find('-');
  const int64_t first = id(token.substr(0, dash));
  if (dash == std::string_view::npos) return {first, first};
  const int64_t last = dash + 1 == token.size() ? INT64_MAX : id(token.substr(dash + 1));
  if (last < first) throw UsageError("the dispatch ids '{}' end before they start", token);
  return {first, last};
}

}  // namespace

DispatchIds::DispatchIds(const std::vector<std::string>& tokens,
                         const std::vector<std::string>& regexes) {
  for (const std::string& token : tokens) {
    for (const std::string_view part : Split(token, ',')) spans_.push_back(ParseSpan(Trim(part)));
  }
  for (const std::string& text : regexes) {
    const Expression& regex = regexes_.emplace_back(text, Expression::Extent::kWhole);
    if (!regex.Fault().empty()) throw UsageError("--dispatch-regex: {}: {}", regex.Fault(), text);
  }
}

bool DispatchIds::Contains(int64_t id) const {
  const auto holds = [&](const auto& span) { return id >= span.first && id <= span.second; };
  const auto matches = [&](const auto& regex) {
    const std::optional<bool> answer = regex.Matches(std::to_string(id));
    if (!answer) throw UsageError("--dispatch-regex takes too long; simplify it");
    return *answer;
  };
  return (spans_.empty() || std::ranges::any_of(spans_, holds)) &&
         (regexes_.empty() || std::ranges::any_of(regexes_, matches));
}

}  // namespace ridge

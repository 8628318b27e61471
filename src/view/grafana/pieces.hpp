#pragma once

#include <map>
#include <string>
#include <variant>
#include <vector>

// Most of a dashboard is fixed, and deploy/grafana/pieces.yaml has those parts, with blanks.
namespace ridge::grafana {

struct Json {
  std::string text;
};

using Value = std::variant<bool, int, double, std::string, Json, std::vector<Json>>;
using Blanks = std::map<std::string, Value>;

// A member or element whose blank is not among `blanks` is left out.
Json Piece(const std::string& name, const Blanks& blanks = {});

}  // namespace ridge::grafana

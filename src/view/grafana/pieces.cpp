#include "view/grafana/pieces.hpp"

#include <yaml-cpp/yaml.h>

#include "base/json_writer.hpp"
#include "base/text.hpp"
#include "view/grafana/deployment.hpp"

namespace ridge::grafana {
namespace {

bool IsUnquoted(const YAML::Node& node) { return node.IsScalar() && node.Tag() == "?"; }
bool IsBlank(const YAML::Node& node) { return IsUnquoted(node) && node.Scalar().starts_with('$'); }

struct Filler {
  const Blanks& blanks;
  JsonWriter& json;

  void operator()(const Json& piece) const { json.Verbatim(piece.text); }
  void operator()(const std::vector<Json>& pieces) const { json.Array(pieces, *this); }
  void operator()(const auto& scalar) const { json.Value(scalar); }

  void operator()(const YAML::Node& node) const {
    if (IsLeftOut(node)) return;
    if (IsBlank(node)) return std::visit(*this, blanks.at(node.Scalar().substr(1)));
    if (node.IsMap()) return json.Object([&] { WriteMembers(node); });
    if (node.IsSequence()) return json.Array(node, [&](const YAML::Node& one) { (*this)(one); });
    if (node.IsNull()) return json.Verbatim("null");
    const std::string& text = node.Scalar();
    const bool is_literal = text == "true" || text == "false" || ParseNumber(text);
    is_literal&& IsUnquoted(node) ? json.Verbatim(text) : json.Value(text);
  }

  // yaml-cpp leaves the merge key to its user.
  void WriteMembers(const YAML::Node& map) const {
    for (const auto& member : map) {
      if (member.first.Scalar() == "<<") {
        WriteMembers(member.second);
      } else if (!IsLeftOut(member.second)) {
        json.Key(member.first.Scalar());
        (*this)(member.second);
      }
    }
  }

  [[nodiscard]] bool IsLeftOut(const YAML::Node& node) const {
    return IsBlank(node) && !blanks.contains(node.Scalar().substr(1));
  }
};

}  // namespace

Json Piece(const std::string& name, const Blanks& blanks) {
  static const YAML::Node kPieces = YAML::Load(std::string(DeployFile("grafana/pieces.yaml")));
  JsonWriter json;
  Filler{blanks, json}(kPieces[name]);
  return {json.Take()};
}

}  // namespace ridge::grafana

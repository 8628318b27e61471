#include "view/page/typescript.hpp"

#include <map>
#include <stdexcept>
#include <string_view>

#include "base/format.hpp"
#include "base/text.hpp"

namespace ridge::test {
namespace {

using tables::Field;
using tables::Kind;
using tables::Record;
using tables::Type;

class Generator {
 public:
  // Its name, or else the whole of it.
  std::string Refer(const Record& record, const std::string& indent) {
    const bool is_named = !record.name.empty();
    std::vector<std::string> bases;
    const std::string margin = is_named ? "" : indent;
    const std::string body =
        Format("{{\n{}{}}}", Members(record, false, margin + "  ", bases), margin);
    if (!is_named) {
      bases.push_back(body);
      return Join(bases, " & ");
    }
    const std::string extends = bases.empty() ? "" : " extends " + Join(bases, ", ");
    return Define(record.name, Format("interface {}{} {}", record.name, extends, body));
  }

  [[nodiscard]] std::string Definitions() const {
    std::string text;
    for (const auto& [name, definition] : definitions_) text += Format("\nexport {}\n", definition);
    return text;
  }

 private:
  std::string Members(const Record& record, bool may_be_absent, const std::string& indent,
                      std::vector<std::string>& bases) {
    std::string text;
    for (const Field& field : record.fields) {
      const bool is_optional = may_be_absent || field.is_optional;
      if (field.is_column_only) continue;
      if (field.name.empty() && !is_optional && !field.object->name.empty()) {
        bases.push_back(Refer(*field.object, indent));
      } else if (field.name.empty()) {
        text += Members(*field.object, is_optional, indent, bases);
      } else {
        if (!field.meaning.empty()) text += Format("{}/** {} */\n", indent, field.meaning);
        text += Format("{}{}{}: {};\n", indent, field.name, is_optional ? "?" : "",
                       Spell(field.type, field, indent));
      }
    }
    return text;
  }

  std::string Spell(const Type& type, const Field& field, const std::string& indent) {
    std::vector<std::string> parts;
    for (const Type& part : type.parts) parts.push_back(Spell(part, field, indent));
    for (const std::string_view word : type.words) parts.push_back(Format("\"{}\"", word));
    switch (type.kind) {
      case Kind::kNull:
        return "null";
      case Kind::kBoolean:
        return "boolean";
      case Kind::kInteger:
      case Kind::kNumber:
        return type.may_be_unknown ? "Unknown" : "number";
      case Kind::kText:
        if (parts.empty()) return "string";
        return Define(type.name, Format("type {} = {};", type.name, Join(parts, " | ")));
      case Kind::kObject:
        return Refer(*field.object, indent);
      case Kind::kList: {
        const std::string_view line = Split(parts[0], '\n').front();
        const bool is_compound = !line.ends_with("[]") && line.find_first_of("|&") != line.npos;
        return is_compound ? Format("({})[]", parts[0]) : parts[0] + "[]";
      }
      case Kind::kMap:
        return Format("Partial<Record<string, {}>>", parts[0]);
      case Kind::kEither:
        return Join(parts, " | ");
    }
    throw std::logic_error("an unknown kind");
  }

  std::string Define(std::string_view name, const std::string& definition) {
    const auto& [known_name, known] = *definitions_.emplace(name, definition).first;
    if (known != definition) throw std::logic_error("two types are called " + known_name);
    return known_name;
  }

  std::map<std::string, std::string> definitions_{{"Unknown", "type Unknown = number | null;"}};
};

}  // namespace

std::string TypeScriptOf(const std::vector<Record>& documents) {
  Generator generator;
  for (const Record& document : documents) generator.Refer(document, "");
  return generator.Definitions();
}

}  // namespace ridge::test

#include "team/names.hpp"

#include <algorithm>
#include <set>

#include "base/format.hpp"
#include "base/text.hpp"
#include "record/hash.hpp"
#include "team/mongo/document.hpp"

namespace ridge::team {
namespace {

constexpr size_t kLongestDatabaseName = 63;  // In bytes.
constexpr std::string_view kNotInDatabaseNames = "/\\. \"$*<>:|?";
constexpr size_t kLongestOtherName = 120;

// At most `longest` bytes of valid text, with `stand_in` for control and `forbidden` characters.
std::string Fit(std::string_view text, std::string_view forbidden, char stand_in, size_t longest) {
  std::string fit = mongo::AsUtf8(text.substr(0, longest));
  const auto is_unfit = [&](char c) {
    return static_cast<unsigned char>(c) < ' ' || forbidden.find(c) != std::string_view::npos;
  };
  std::ranges::replace_if(fit, is_unfit, stand_in);
  return fit;
}

std::string FitDatabaseName(std::string_view text, size_t longest) {
  return Fit(text, kNotInDatabaseNames, '-', longest);
}

std::string HashedName(const Label& label, const std::string& plain) {
  constexpr size_t kLongestTeam = 13;
  constexpr size_t kLongestSoc = 12;
  const std::string head =
      Format("{}{}_", kDatabasePrefix, FitDatabaseName(label.team, kLongestTeam));
  const std::string tail = Format("-{:08x}_{}", static_cast<uint32_t>(record::Hash(plain)),
                                  FitDatabaseName(label.soc, kLongestSoc));
  return head + FitDatabaseName(label.workload, kLongestDatabaseName - head.size() - tail.size()) +
         tail;
}

}  // namespace

std::string DatabaseName(const Label& label, std::span<const std::string> registered) {
  const std::string plain =
      Format("{}{}_{}_{}", kDatabasePrefix, label.team, label.workload, label.soc);
  const std::string hashed = HashedName(label, plain);
  const auto rules_out_plain = [&](const std::string& name) {
    return name == hashed || (name != plain && EqualsIgnoringCase(name, plain));
  };
  const bool is_allowed = FitDatabaseName(plain, kLongestDatabaseName) == plain &&
                          std::ranges::none_of(registered, rules_out_plain);
  return is_allowed ? plain : hashed;
}

std::string TableName(std::string_view file_name) {
  return Fit(file_name.substr(0, file_name.find('.', 1)), "$.", '_', kLongestOtherName);
}

std::vector<std::string> FieldNames(std::span<const std::string> columns,
                                    std::span<const std::string_view> reserved) {
  constexpr size_t kLongestField = 500;
  std::set<std::string> taken(reserved.begin(), reserved.end());
  taken.insert({"", "_id"});
  std::vector<std::string> names;
  for (const std::string& column : columns) {
    std::string name = Fit(column, "$.", '_', kLongestField);
    while (!taken.insert(name).second) name += Format("_{}", names.size());
    names.push_back(std::move(name));
  }
  return names;
}

std::string FileName(std::string_view text) {
  const std::string name = Fit(text, "/", '_', 2 * kLongestOtherName);
  return name.find_first_not_of('.') == std::string::npos ? "_" + name : name;
}

}  // namespace ridge::team

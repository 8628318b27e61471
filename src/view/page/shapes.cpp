#include "view/page/shapes.hpp"

#include <cmath>

#include <re2/re2.h>

#include "base/format.hpp"
#include "base/text.hpp"
#include "tables/wording/number_text.hpp"

namespace ridge::page {
namespace {

struct LowerBound {
  double number;
};
using PlainCell = std::variant<std::monostate, std::string, double, LowerBound>;

PlainCell PlainCellOf(const Cell& cell) {
  if (const auto* text = std::get_if<std::string>(&cell.value)) return *text;
  if (const auto* reason = std::get_if<Missing>(&cell.value)) return MissingText(*reason);
  if (const auto* integer = std::get_if<int64_t>(&cell.value)) return static_cast<double>(*integer);
  const auto* number = std::get_if<double>(&cell.value);
  if (!number) return {};
  return cell.is_lower_bound ? PlainCell(LowerBound{*number}) : *number;
}

}  // namespace

tables::Shape<KernelAnalysis> NamedKernelShape() {
  return {"NamedKernel",
          {{"id", &KernelAnalysis::kernel},
           tables::KernelShape().Only({"name", "label"}),
           tables::TimesAndLimitShape()}};
}

tables::Shape<TableLayout> TableHeadingShape() {
  return {{"id", &TableLayout::id}, {"block", &TableLayout::block}, {"title", &TableLayout::title}};
}

tables::Shape<Table> PlainTableShape() {
  const auto rows = [](const Table& table) {
    std::vector<std::vector<PlainCell>> all;
    for (const Row& row : table.rows) {
      std::ranges::transform(row, std::back_inserter(all.emplace_back()), PlainCellOf);
    }
    return all;
  };
  return {"PlainTable",
          {{"title", &Table::title},
           {"headings", &Table::headings},
           {"rows", rows, "", {{"at_least", tables::Always(&LowerBound::number)}}}}};
}

std::string NoteText(const Note& note, const Workload& workload, Privacy privacy) {
  std::string message = note.message;
  if (privacy == Privacy::kWithPrivate) return message;
  const std::filesystem::path source = workload.source.lexically_normal();
  const std::string above = (source.has_filename() ? source : source.parent_path()).parent_path();
  if (above.size() > 1) RE2::GlobalReplace(&message, RE2::QuoteMeta(above + "/"), "");
  return message;
}

std::string WholeLabel(const Entry& entry) {
  return entry.column.empty() ? entry.label : Format("{}: {}", entry.label, entry.column);
}

double Shortened(double number) {
  if (number == std::floor(number) || std::isnan(number)) return number;
  return ParseNumber(Format("{:.6g}", number)).value_or(number);
}

}  // namespace ridge::page

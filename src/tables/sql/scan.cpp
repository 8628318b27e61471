#include "tables/sql/scan.hpp"

#include <algorithm>
#include <tuple>
#include <utility>

#include <sqlite3.h>

#include "base/format.hpp"
#include "base/text.hpp"

namespace ridge::sql {
namespace {

using tables::Value;

// Errs on the wide side, so that it need not tell < from <= or round a fraction.
void NarrowTimes(std::string_view comparison, const Value& value, Hints& hints) {
  constexpr double kExact = 0x1p52;
  const auto* integer = std::get_if<int64_t>(&value);
  const auto* real = std::get_if<double>(&value);
  const double number = integer ? static_cast<double>(*integer) : real ? *real : kExact;
  if (number <= -kExact || number >= kExact) return;
  auto& [first, last] = hints.at_ns;
  if (!comparison.starts_with('<')) first = std::max(first, static_cast<int64_t>(number) - 1);
  if (!comparison.starts_with('>')) last = std::min(last, static_cast<int64_t>(number) + 1);
}

void NarrowNames(std::string_view comparison, sqlite3_value* values, Hints& hints) {
  std::set<std::string> names;
  const auto add = [&](sqlite3_value* value) {
    const auto* text = reinterpret_cast<const char*>(sqlite3_value_text(value));
    if (text) names.insert(text);
  };
  if (comparison == "IN") {
    sqlite3_value* value = nullptr;
    for (sqlite3_vtab_in_first(values, &value); value; sqlite3_vtab_in_next(values, &value))
      add(value);
  } else if (comparison == "=" && sqlite3_value_type(values) == SQLITE_TEXT) {
    add(values);
  } else {
    return;
  }
  hints.names = std::move(names);
}

}  // namespace

Scan::Scan(const Source& source, Plan plan, Shared& shared)
    : source_(source),
      plan_(std::move(plan)),
      shared_(shared),
      place_of_(source.relation.Columns().size()) {
  for (size_t i = 0; i < plan_.columns.size(); ++i) place_of_[plan_.columns[i]] = i;
}

Hints Scan::HintsOf(std::span<sqlite3_value*> values) const {
  Hints hints;
  for (size_t i = 0; i < values.size() && !shared_.needs_row_ids; ++i) {
    const auto [column, comparison] = plan_.tests[i];
    const std::string& name = source_.relation.Columns()[column].name;
    if (name == "at_ns") NarrowTimes(comparison, ValueOf(values[i]), hints);
    if (name == "name") NarrowNames(comparison, values[i], hints);
  }
  return hints;
}

void Scan::Start(std::span<sqlite3_value*> values) {
  const Hints hints = HintsOf(values);
  if (!hints_) {
    hints_ = hints;
    row_.resize(plan_.columns.size() + shared_.needs_row_ids);
    Fill();
    return Advance();
  }
  // The copy follows the hints that have stayed the same.
  const Hints copied = *hints_;
  if (hints.at_ns != copied.at_ns) hints_->at_ns = Hints().at_ns;
  if (hints.names != copied.names) hints_->names.reset();
  if (!lookup_ || hints_ != copied) Copy();
  sqlite3_reset(lookup_->get());
  sqlite3_reset(whole_->get());
  rows_ = &*lookup_;
  for (int i = 0; i < std::ssize(values); ++i) {
    const auto [column, comparison] = plan_.tests[i];
    if (comparison == "IN") continue;
    sqlite3_bind_value(lookup_->get(), i + 1, values[i]);
    // Only the statement knows whether text is compared with a number as text or as a number.
    const int type = sqlite3_value_type(values[i]);
    const bool is_text = source_.relation.Columns()[column].kind == tables::Kind::kText;
    if (is_text && (type == SQLITE_INTEGER || type == SQLITE_FLOAT)) rows_ = &*whole_;
  }
  Advance();
}

void Scan::Read(const std::function<void()>& take_row) {
  Slot* slot = nullptr;
  const std::function keep = [&](const Value& value) { *slot++ = Slot::Of(value, shared_.texts); };
  int64_t id = 0;
  source_.read(shared_.touched, *hints_, [&](const tables::Scope& row) {
    slot = row_.data();
    for (const int column : plan_.columns) source_.relation.Columns()[column].Read(row, keep);
    if (shared_.needs_row_ids) keep(++id);
    take_row();
  });
}

// A long table is read in two goes, as a LIMIT often ends the statement within the first rows.
void Scan::Fill() {
  constexpr size_t kFirstRows = 1000;
  struct Enough {};
  const bool resumes = std::exchange(has_only_first_rows_, false);
  const bool may_stop = !resumes && source_.is_long && plan_.descends.empty();
  buffer_.emplace(plan_.descends);
  size_t rows = 0;
  try {
    Read([&] {
      if (++rows > kFirstRows && may_stop) throw Enough();
      if (rows > kFirstRows || !resumes) buffer_->Add(row_);
    });
  } catch (const Enough&) {
    has_only_first_rows_ = true;
  }
}

void Scan::Copy() {
  std::vector<std::string> columns{"unused"}, marks{"0"}, tests{"1"}, index, order;
  for (size_t i = 0; i < row_.size(); ++i) {
    const bool is_id = i == plan_.columns.size();
    const auto kind =
        is_id ? tables::Kind::kInteger : source_.relation.Columns()[plan_.columns[i]].kind;
    columns.push_back(Format("c{} {}", i, SqlType(kind)));
    marks.emplace_back("?");
    if (i < plan_.descends.size())
      order.push_back(Format("c{}{}", i, plan_.descends[i] ? " DESC" : ""));
  }
  for (size_t i = 0; i < plan_.tests.size(); ++i) {
    const auto [column, comparison] = plan_.tests[i];
    if (comparison == "IN") continue;
    tests.push_back(Format("c{} {} ?{}", place_of_[column], comparison, i + 1));
    index.push_back(Format("c{}", place_of_[column]));
  }
  buffer_.reset();
  lookup_.reset();
  whole_.reset();
  const Connection& copy = copy_.emplace("", "keep a table for the join in $TMPDIR");
  copy.Execute(
      Format("PRAGMA journal_mode = OFF; PRAGMA cache_size = -32000; BEGIN; "
             "CREATE TABLE copy ({})",
             Join(columns, ", ")));
  const Statement insert = copy.Prepare(Format("INSERT INTO copy VALUES ({})", Join(marks, ",")));
  Read([&] {
    for (int i = 0; i < std::ssize(row_); ++i) copy.Bind(insert, i + 1, row_[i].Get());
    std::ignore = copy.Step(insert);
  });
  if (!index.empty()) copy.Execute(Format("CREATE INDEX tested ON copy ({})", Join(index, ", ")));
  const std::string in_order = order.empty() ? "" : " ORDER BY " + Join(order, ", ");
  lookup_ = copy.Prepare(Format("SELECT * FROM copy WHERE {}{}", Join(tests, " AND "), in_order));
  whole_ = copy.Prepare(Format("SELECT * FROM copy{}", in_order));
}

void Scan::Advance() {
  if (!rows_) {
    has_row_ = buffer_->Next(row_);
    if (has_row_ || !has_only_first_rows_) return;
    Fill();
    return Advance();
  }
  has_row_ = copy_->Step(*rows_);
  for (int i = 0; has_row_ && i < std::ssize(row_); ++i)
    row_[i] = Slot::Of(ValueOf(sqlite3_column_value(rows_->get(), i + 1)), shared_.texts);
}

Value Scan::At(int column) const { return row_[place_of_[column]].Get(); }

int64_t Scan::RowId() const { return std::get<int64_t>(row_.back().Get()); }

}  // namespace ridge::sql

#include "tables/declaration/relation.hpp"

#include <cmath>
#include <span>
#include <stdexcept>

#include "base/format.hpp"
#include "base/text.hpp"

namespace ridge::tables {
namespace {

using Path = std::vector<const Field*>;

// Appends the field, after the nameless ones that it is in.
bool FindField(const Record& record, std::string_view name, Path& path) {
  for (const Field& field : record.fields) {
    path.push_back(&field);
    if (field.name.empty() ? FindField(*field.object, name, path) : field.name == name) return true;
    path.pop_back();
  }
  return false;
}

// Empty if there is no such field.
Path Resolve(const Record& record, std::string_view names) {
  Path path;
  for (const std::string_view name : Split(names, '.')) {
    const Record* inner = path.empty() ? &record : path.back()->object.get();
    if (!inner || !FindField(*inner, name, path)) return {};
  }
  return path;
}

// `records` are the row's and those around it, innermost last.
Column MakeColumn(std::string_view spec, std::span<const Record* const> records) {
  if (records.empty()) throw std::logic_error(Format("no field is declared for {}", spec));
  Column column{.owner = records.back()->tag,
                .path = Resolve(*records.back(), spec.substr(spec.find('=') + 1))};
  if (column.path.empty()) return MakeColumn(spec, records.first(records.size() - 1));
  const Field& field = *column.path.back();
  column.name = spec.find('=') == std::string_view::npos ? field.name : Split(spec, '=').front();
  column.kind = field.type.kind;
  for (const Field* step : column.path) {
    if (!step->meaning.empty())
      column.meaning.append(column.meaning.empty() ? "" : " ") += step->meaning;
  }
  return column;
}

// Follows a path of fields through every object on it, and passes on what it finds at the end.
class PathSink : public Sink {
 public:
  PathSink(const Path& path, const std::function<void(const Scope&)>* take_object,
           const std::function<void(const Value&)>* take_value)
      : path_(path), take_object_(take_object), take_value_(take_value) {}

  void Object(const Scope& object) override {
    if (depth_ == path_.size()) return (*take_object_)(object);
    path_[depth_++]->read(object, *this);
    --depth_;
  }

  void Scalar(const Value& value) override {
    const auto* number = std::get_if<double>(&value);
    has_value_ = !number || !std::isnan(*number);
    if (has_value_) (*take_value_)(value);
  }

  [[nodiscard]] bool HasValue() const { return has_value_; }

 private:
  std::span<const Field* const> path_;
  const std::function<void(const Scope&)>* take_object_;
  const std::function<void(const Value&)>* take_value_;
  size_t depth_ = 0;
  bool has_value_ = false;
};

}  // namespace

void Column::Read(const Scope& row, const std::function<void(const Value&)>& take) const {
  PathSink sink(path, nullptr, &take);
  sink.Object(row.Find(owner));
  if (!sink.HasValue()) take({});
}

Relation::Relation(std::string_view name, std::string_view meaning,
                   std::shared_ptr<const Record> root, std::string_view rows,
                   std::string_view columns)
    : name_(name), meaning_(meaning), root_(std::move(root)) {
  if (!rows.empty()) rows_ = Resolve(*root_, rows);
  if (rows.empty() != rows_.empty()) throw std::logic_error(Format("{} is not declared", rows));
  std::vector<const Record*> records{root_.get()};
  for (const Field* field : rows_) records.push_back(field->object.get());
  for (const std::string_view spec : Split(columns, ' '))
    columns_.push_back(MakeColumn(spec, records));
}

void Relation::ForEachRow(const Scope& root, const std::function<void(const Scope&)>& take) const {
  PathSink(rows_, &take, nullptr).Object(root);
}

std::string Relation::CreateTableSql() const {
  std::vector<std::string> columns;
  columns.reserve(columns_.size());
  for (const Column& column : columns_) {
    columns.push_back(Format("\"{}\" {}", column.name, SqlType(column.kind)));
  }
  return Format("CREATE TABLE {} ({})", name_, Join(columns, ", "));
}

std::string_view SqlType(Kind kind) {
  return kind == Kind::kText ? "TEXT" : kind == Kind::kNumber ? "REAL" : "INTEGER";
}

}  // namespace ridge::tables

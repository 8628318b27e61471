#include "view/files/json_report.hpp"

#include <utility>

#include "tables/results/results.hpp"

namespace ridge {
namespace {

// The key is written with the first piece of the value, so that an absent field leaves no trace.
class FieldSink : public tables::Sink {
 public:
  FieldSink(const tables::Field& field, JsonWriter& json) : field_(field), json_(json) {}

  void Scalar(const tables::Value& value) override { WriteValue(value, Keyed()); }
  void Object(const tables::Scope& object) override {
    const auto fill = [&] { WriteFields(*field_.object, object, json_); };
    field_.name.empty() ? fill() : Keyed().Object(fill);
  }
  void List(const std::function<void()>& fill) override { Keyed().Array(std::ref(fill)); }
  void Map(const std::function<void()>& fill) override { Keyed().Object(std::ref(fill)); }
  void Key(std::string_view key) override { json_.Key(key); }

 private:
  JsonWriter& Keyed() { return std::exchange(has_key_, true) ? json_ : json_.Key(field_.name); }

  const tables::Field& field_;
  JsonWriter& json_;
  bool has_key_ = false;
};

struct ValueWriter {
  JsonWriter& json;

  void operator()(std::monostate) const { json.Value(kUnknown); }
  void operator()(const auto& value) const { json.Value(value); }
};

}  // namespace

void WriteValue(const tables::Value& value, JsonWriter& json) {
  std::visit(ValueWriter{json}, value);
}

void WriteFields(const tables::Record& shape, const tables::Scope& object, JsonWriter& json) {
  for (const tables::Field& field : shape.fields) {
    FieldSink sink(field, json);
    if (!field.is_column_only) field.read(object, sink);
  }
}

std::string JsonReport(const Report& report) { return JsonOf(tables::ReportShape(), report); }

}  // namespace ridge

#include "team/mongo/document.hpp"

#include <algorithm>
#include <cstring>
#include <utility>

#include "base/error.hpp"
#include "team/mongo/driver.hpp"

namespace ridge::mongo {
namespace {

// As bsonspec.org numbers them.
enum BsonType {
  kDouble = 0x01,
  kString = 0x02,
  kDocument = 0x03,
  kArray = 0x04,
  kBinary = 0x05,
  kObjectId = 0x07,
  kBoolean = 0x08,
  kDate = 0x09,
  kInt32 = 0x10,
  kInt64 = 0x12,
};
constexpr int kGenericBinary = 0;
constexpr uint32_t kObjectIdBytes = 12;

Field FieldAt(const BsonIterator* at) {
  using Kind = Field::Kind;
  const Driver& driver = TheDriver();
  const std::string_view key = driver.bson_iter_key(at);
  const char* data = nullptr;
  uint32_t size = 0;
  switch (driver.bson_iter_type(at)) {
    case kBoolean:
    case kInt32:
    case kInt64:
      return {key, Kind::kInteger, {}, driver.bson_iter_as_int64(at)};
    case kDate:
      return {key, Kind::kInteger, {}, driver.bson_iter_date_time(at)};
    case kDouble:
      return {key, Kind::kReal, {}, driver.bson_iter_as_int64(at), driver.bson_iter_double(at)};
    case kString:
      data = driver.bson_iter_utf8(at, &size);
      return {key, Kind::kText, {data, size}};
    case kBinary:
      driver.bson_iter_binary(at, nullptr, &size, &data);
      return {key, Kind::kBytes, {data, size}};
    case kObjectId:
      return {key, Kind::kBytes, {driver.bson_iter_oid(at), kObjectIdBytes}};
    case kDocument:
      driver.bson_iter_document(at, &size, &data);
      return {key, Kind::kNested, {data, size}};
    case kArray:
      driver.bson_iter_array(at, &size, &data);
      return {key, Kind::kNested, {data, size}};
    default:
      return {key};
  }
}

}  // namespace

Field Field::Of(const Bson* document) {
  const char* data = TheDriver().bson_get_data(document);
  uint32_t size = 0;  // A document starts with it.
  std::memcpy(&size, data, sizeof size);
  return {.kind = Kind::kNested, .bytes = {data, size}};
}

std::vector<Field> Field::Children() const {
  const Driver& driver = TheDriver();
  std::vector<Field> children;
  BsonIterator at;
  if (kind == Kind::kNested && driver.bson_iter_init_from_data(&at, bytes.data(), bytes.size())) {
    while (driver.bson_iter_next(&at)) children.push_back(FieldAt(&at));
  }
  return children;
}

Field Field::operator[](std::string_view child) const {
  const std::vector<Field> children = Children();
  const auto found = std::ranges::find(children, child, &Field::key);
  return found == children.end() ? Field() : *found;
}

std::vector<std::string> Field::Texts() const {
  std::vector<std::string> texts;
  for (const Field& child : Children()) texts.push_back(child.Text());
  return texts;
}

std::string AsUtf8(std::string_view text) {
  std::string valid(text);
  if (!TheDriver().bson_utf8_validate(valid.c_str(), valid.size(), false)) {
    std::ranges::replace_if(
        valid, [](unsigned char c) { return c == 0 || c > 0x7F; }, '?');
  }
  return valid;
}

Document::Document(Bson* bson) : bson_(bson, TheDriver().bson_destroy) {}

Document::Document() : Document(TheDriver().bson_new()) {}

Document Document::Parse(std::string_view json) {
  DriverError error;
  Bson* bson = TheDriver().bson_new_from_json(json.data(), std::ssize(json), &error);
  if (!bson) throw Error("malformed document: {}", error.message.data());
  return Document(bson);
}

Document Document::CopyOf(const Bson* document) {
  return Document(TheDriver().bson_copy(document));
}

template <typename Function, typename... Values>
Document& Document::Append(Function append, std::string_view key, Values... values) {
  if (!append(bson_.get(), key.data(), static_cast<int>(key.size()), values...))
    throw Error("the field {} does not fit in a MongoDB document", key);
  return *this;
}

Document& Document::Text(std::string_view key, std::string_view text) {
  const std::string valid = AsUtf8(text);
  return Append(TheDriver().bson_append_utf8, key, valid.c_str(), static_cast<int>(valid.size()));
}

Document& Document::Texts(std::string_view key, std::span<const std::string> texts) {
  Document array;
  for (size_t i = 0; i < texts.size(); ++i) array.Text(std::to_string(i), texts[i]);
  return Append(TheDriver().bson_append_array, key, array.Get());
}

Document& Document::Boolean(std::string_view key, bool value) {
  return Append(TheDriver().bson_append_bool, key, value);
}

Document& Document::Integer(std::string_view key, int64_t value) {
  return std::in_range<int32_t>(value)
             ? Append(TheDriver().bson_append_int32, key, static_cast<int32_t>(value))
             : Append(TheDriver().bson_append_int64, key, value);
}

Document& Document::Real(std::string_view key, double value) {
  return Append(TheDriver().bson_append_double, key, value);
}

Document& Document::Date(std::string_view key, int64_t ms_since_1970) {
  return Append(TheDriver().bson_append_date_time, key, ms_since_1970);
}

Document& Document::Binary(std::string_view key, std::string_view bytes) {
  return Append(TheDriver().bson_append_binary, key, kGenericBinary, bytes.data(),
                static_cast<uint32_t>(bytes.size()));
}

Document& Document::Nested(std::string_view key, const Document& document) {
  return Append(TheDriver().bson_append_document, key, document.Get());
}

Document& Document::Array(std::string_view key, std::span<const Document> documents) {
  Document array;
  for (size_t i = 0; i < documents.size(); ++i) array.Nested(std::to_string(i), documents[i]);
  return Append(TheDriver().bson_append_array, key, array.Get());
}

}  // namespace ridge::mongo

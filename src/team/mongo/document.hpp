#pragma once

#include <cstdint>
#include <memory>
#include <span>
#include <string>
#include <string_view>
#include <vector>

namespace ridge::mongo {

struct Bson;

// A view of a BSON document or of one of its values. What is absent is empty, and 0.
struct Field {
  enum class Kind { kAbsent, kInteger, kReal, kText, kBytes, kNested };

  static Field Of(const Bson* document);

  explicit operator bool() const { return kind != Kind::kAbsent; }
  // Of a document or an array.
  [[nodiscard]] std::vector<Field> Children() const;
  Field operator[](std::string_view child) const;
  [[nodiscard]] std::string Text() const { return std::string(kind == Kind::kText ? bytes : ""); }
  [[nodiscard]] std::vector<std::string> Texts() const;

  std::string_view key;
  Kind kind = Kind::kAbsent;
  std::string_view bytes;  // Text, binary data, an ObjectId or a nested document.
  int64_t integer = 0;     // Also a truth value, a date in milliseconds, or a real number cut off.
  double real = 0;
};

// `text` if it is UTF-8, as other clients demand. If not, what is not ASCII becomes '?'.
std::string AsUtf8(std::string_view text);

// Builds a BSON document. Values are appended as data and never parsed, so users' text is safe.
class Document {
 public:
  Document();
  // From extended JSON. Throws Error if it is malformed.
  static Document Parse(std::string_view json);
  static Document CopyOf(const Bson* document);

  Document& Text(std::string_view key, std::string_view text);  // See AsUtf8.
  Document& Texts(std::string_view key, std::span<const std::string> texts);
  Document& Boolean(std::string_view key, bool value);
  Document& Integer(std::string_view key, int64_t value);
  Document& Real(std::string_view key, double value);
  Document& Date(std::string_view key, int64_t ms_since_1970);
  Document& Binary(std::string_view key, std::string_view bytes);
  Document& Nested(std::string_view key, const Document& document);
  Document& Array(std::string_view key, std::span<const Document> documents);

  [[nodiscard]] const Bson* Get() const { return bson_.get(); }
  [[nodiscard]] Field View() const { return Field::Of(Get()); }
  [[nodiscard]] size_t Bytes() const { return View().bytes.size(); }

 private:
  explicit Document(Bson* bson);

  template <typename Function, typename... Values>
  Document& Append(Function append, std::string_view key, Values... values);

  std::unique_ptr<Bson, void (*)(Bson*)> bson_;
};

}  // namespace ridge::mongo

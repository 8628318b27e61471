#pragma once

#include <cstdint>
#include <functional>
#include <memory>
#include <string>
#include <string_view>
#include <variant>
#include <vector>

// A declared result as its readers see it, without its C++ type. shape.hpp makes these.
namespace ridge::tables {

// Null is std::monostate, or a NaN. Text lives only during the call that it is passed to.
using Value = std::variant<std::monostate, bool, int64_t, double, std::string_view>;

// Its address stands for the type.
template <typename T>
inline constexpr char kTagOf = 0;

// An object that is being read, and those that enclose it: a finding in an analysis in a report.
class Scope {
 public:
  template <typename T>
  Scope(const T& object, const Scope* outer) : object_(&object), tag_(&kTagOf<T>), outer_(outer) {}

  // The innermost of a type. Throws std::logic_error if there is none.
  [[nodiscard]] const Scope& Find(const char* tag) const;
  template <typename T>
  [[nodiscard]] const T& Get() const {
    return *static_cast<const T*>(tag_ == &kTagOf<T> ? object_ : Find(&kTagOf<T>).object_);
  }

 private:
  const void* object_;
  const char* tag_;
  const Scope* outer_;
};

// Is told a field's value, piece by piece; nothing, if the field is absent.
class Sink {
 public:
  virtual ~Sink() = default;
  virtual void Scalar(const Value& /*value*/) {}
  virtual void Object(const Scope& object) = 0;  // Field::object has its fields.
  virtual void List(const std::function<void()>& fill) { fill(); }
  virtual void Map(const std::function<void()>& fill) { fill(); }
  virtual void Key(std::string_view /*key*/) {}
};

enum class Kind : uint8_t {
  kNull,
  kBoolean,
  kInteger,
  kNumber,
  kText,
  kObject,  // That of Field::object.
  kList,
  kMap,  // An object whose keys are data.
  kEither,
};

struct Type {
  Kind kind = Kind::kNull;
  bool may_be_unknown = false;  // For a number, which is then null.
  std::vector<Type> parts;      // The element of a list or map, or the alternatives.
  std::string_view name;        // For text that is one of a few `words`.
  std::vector<std::string_view> words;
};

struct Record;

struct Field {
  std::string name;  // Empty: the fields of `object` stand in this one's place.
  std::string_view meaning;
  Type type;
  bool is_optional = false;
  bool is_column_only = false;  // Relations can use it, and JSON leaves it out.
  std::shared_ptr<const Record> object;
  std::function<void(const Scope&, Sink&)> read;
};

// The fields of one kind of object.
struct Record {
  std::string_view name;  // Empty if it is declared in place.
  const char* tag = nullptr;
  std::vector<Field> fields;

  // Leaves out the fields that are not named, and the record's own name.
  [[nodiscard]] Record Only(const std::vector<std::string_view>& names) const;
};

// "ns", "percent", "bytes" or nothing: a name says its unit.
std::string_view UnitOf(std::string_view name);

}  // namespace ridge::tables

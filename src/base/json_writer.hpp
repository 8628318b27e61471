#pragma once

#include <concepts>
#include <cstdint>
#include <memory>
#include <string>
#include <string_view>

namespace ridge {

// RapidJSON's writer, behind a header that does not include it. It appends as it goes: a report has
// hundreds of thousands of values, and building a document first takes longer than the analysis.
class JsonWriter {
 public:
  explicit JsonWriter(bool indent = false);
  ~JsonWriter();

  // Each opens an object or array, has `fill` write its contents, and closes it.
  template <std::invocable Fill>
  void Object(Fill fill) {
    StartObject();
    fill();
    EndObject();
  }

  template <std::invocable Fill>
  void Array(Fill fill) {
    StartArray();
    fill();
    EndArray();
  }

  template <typename Range, typename WriteElement>
  void Array(const Range& range, WriteElement write) {
    Array([&] {
      for (const auto& element : range) write(element);
    });
  }

  // An array with an object for each element, whose members `fill` writes.
  template <typename Range, typename Fill>
  void Objects(const Range& range, Fill fill) {
    Array(range, [&](const auto& element) { Object([&] { fill(element); }); });
  }

  JsonWriter& Key(std::string_view name) {
    Value(name);
    return *this;
  }

  template <typename T>
  void Member(std::string_view name, const T& value) {
    Key(name).Value(value);
  }

  void Value(std::string_view text);  // Bytes that are not UTF-8 become U+FFFD.
  void Value(double number);          // NaN, and so kUnknown, is null.
  void Value(std::integral auto number) {
    if constexpr (std::same_as<decltype(number), bool>) {
      Verbatim(number ? "true" : "false");
    } else {
      Verbatim(std::to_string(number));
    }
  }

  void Verbatim(std::string_view json);

  // The text, with a line end.
  std::string Take();

 private:
  void StartObject();
  void EndObject();
  void StartArray();
  void EndArray();

  struct State;
  std::unique_ptr<State> state_;
};

}  // namespace ridge

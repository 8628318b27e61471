#pragma once

#include <concepts>
#include <cstdint>
#include <string>
#include <string_view>

namespace ridge {

// Appends JSON to a string as it goes. A full report has hundreds of thousands of values, for
// which building a document first takes longer than the analysis.
class JsonWriter {
 public:
  // Opens an object or array, has `fill` write its contents, and closes it.
  template <std::invocable Fill>
  void Object(Fill fill) {
    Enclose('{', fill, '}');
  }

  template <typename Range, typename WriteElement>
  void Array(const Range& range, WriteElement write) {
    Enclose(
        '[',
        [&] {
          for (const auto& element : range) write(element);
        },
        ']');
  }

  // An array with an object for each element, whose members `fill` writes.
  template <typename Range, typename Fill>
  void Objects(const Range& range, Fill fill) {
    Array(range, [&](const auto& element) { Object([&] { fill(element); }); });
  }

  JsonWriter& Key(std::string_view name);

  template <typename T>
  void Member(std::string_view name, const T& value) {
    Key(name).Value(value);
  }

  void Value(std::string_view text);
  void Value(double number);  // NaN, and so kUnknown, is null.
  void Value(std::integral auto number) {
    if constexpr (std::same_as<decltype(number), bool>) {
      Token(number ? "true" : "false");
    } else {
      Token(std::to_string(number));
    }
  }

  void Verbatim(std::string_view json) { Token(json); }

  std::string Take() { return std::move(text_ += '\n'); }

 private:
  template <typename Fill>
  void Enclose(char open, Fill fill, char close) {
    Token({&open, 1});
    needs_comma_ = false;
    fill();
    text_ += close;
    needs_comma_ = true;
  }

  void Token(std::string_view token);

  std::string text_;
  bool needs_comma_ = false;
};

}  // namespace ridge

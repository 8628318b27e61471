#pragma once

#include <cmath>
#include <concepts>
#include <functional>
#include <ranges>
#include <string_view>
#include <variant>

#include "tables/declaration/type.hpp"

// What each C++ type becomes as the value of a field.
//
//   bool, integers, double, strings    a scalar; a double is null where it is NaN
//   Known                              a number that is never null
//   an enum with Name() and TypeOf()   one of a few words
//   an optional, any pointer           its value, or else the field is absent
//   a range, a Stream                  a list; or a map, if it holds pairs with a text key
//   a variant                          any of its alternatives; std::monostate is null
//   any other class                    an object, which needs a Shape
namespace ridge::tables {

struct Known {
  double number;
};

// A list that is never held whole: it calls its argument with each element.
template <typename Element>
struct Stream {
  std::function<void(const std::function<void(const Element&)>&)> for_each;
};

// For an enum's TypeOf, which must be in the enum's namespace.
template <typename Enum>
Type WordsUpTo(Enum last, std::string_view name) {
  Type type{.kind = Kind::kText, .name = name};
  for (int i = 0; i <= static_cast<int>(last); ++i)
    type.words.push_back(Name(static_cast<Enum>(i)));
  return type;
}

template <typename V>
concept IsText = std::convertible_to<V, std::string_view>;
template <typename V>
concept IsOptional = !IsText<V> && requires(const V& value) {
  *value;
  static_cast<bool>(value);
};
template <typename V>
concept IsList = !IsText<V> && std::ranges::range<V>;
template <typename V>
concept IsMap = IsList<V> && IsText<typename std::ranges::range_value_t<V>::first_type>;

// Each has `Object`, the class that needs a Shape or else void; Describe; and Send.
template <typename V>
struct ValueType {
  using Object = V;
  static Type Describe() { return {Kind::kObject}; }
  static void Send(const V& value, const Scope& scope, Sink& sink) {
    sink.Object(Scope(value, &scope));
  }
};

template <typename V>
using ValueTypeOf = ValueType<std::remove_cvref_t<V>>;

template <typename V>
void Send(V&& value, const Scope& scope, Sink& sink) {
  ValueTypeOf<V>::Send(value, scope, sink);
}

template <typename V>
requires std::is_arithmetic_v<V> || std::is_enum_v<V> || IsText<V> || std::same_as<V, Known> ||
    std::same_as<V, std::monostate>
struct ValueType<V> {
  using Object = void;
  static Type Describe() {
    if constexpr (std::is_enum_v<V>) {
      return TypeOf(V());
    } else if constexpr (std::integral<V>) {
      return {std::same_as<V, bool> ? Kind::kBoolean : Kind::kInteger};
    } else if constexpr (IsText<V>) {
      return {Kind::kText};
    } else {
      return {std::same_as<V, std::monostate> ? Kind::kNull : Kind::kNumber,
              std::floating_point<V>};
    }
  }
  static void Send(const V& value, const Scope& /*scope*/, Sink& sink) {
    if constexpr (std::is_enum_v<V>) {
      sink.Scalar(Name(value));
    } else if constexpr (std::integral<V> && !std::same_as<V, bool>) {
      sink.Scalar(static_cast<int64_t>(value));
    } else if constexpr (IsText<V>) {
      sink.Scalar(std::string_view(value));
    } else if constexpr (std::same_as<V, Known>) {
      sink.Scalar(value.number);
    } else {
      sink.Scalar(value);
    }
  }
};

template <IsOptional V>
struct ValueType<V> : ValueTypeOf<decltype(*std::declval<V>())> {
  static void Send(const V& value, const Scope& scope, Sink& sink) {
    if (value) tables::Send(*value, scope, sink);
  }
};

template <IsList V>
struct ValueType<V> {
  using Element = ValueTypeOf<std::ranges::range_value_t<V>>;
  using Object = Element::Object;
  static Type Describe() { return {.kind = Kind::kList, .parts = {Element::Describe()}}; }
  static void Send(auto& range, const Scope& scope, Sink& sink) {
    sink.List([&] {
      for (auto&& element : range) Element::Send(element, scope, sink);
    });
  }
};

template <IsMap V>
struct ValueType<V> {
  using Element = ValueTypeOf<typename std::ranges::range_value_t<V>::second_type>;
  using Object = Element::Object;
  static Type Describe() { return {.kind = Kind::kMap, .parts = {Element::Describe()}}; }
  static void Send(auto& range, const Scope& scope, Sink& sink) {
    sink.Map([&] {
      for (auto&& [key, element] : range) {
        sink.Key(key);
        Element::Send(element, scope, sink);
      }
    });
  }
};

template <typename Element>
struct ValueType<Stream<Element>> : ValueType<std::vector<Element>> {
  static void Send(const Stream<Element>& stream, const Scope& scope, Sink& sink) {
    sink.List(
        [&] { stream.for_each([&](const Element& each) { tables::Send(each, scope, sink); }); });
  }
};

// Only the last alternative may hold an object.
template <typename... Parts>
struct ValueType<std::variant<Parts...>> {
  using Last = std::variant_alternative_t<sizeof...(Parts) - 1, std::variant<Parts...>>;
  using Object = ValueType<Last>::Object;
  static Type Describe() {
    return {.kind = Kind::kEither, .parts = {ValueType<Parts>::Describe()...}};
  }
  static void Send(const std::variant<Parts...>& value, const Scope& scope, Sink& sink) {
    std::visit([&](const auto& part) { tables::Send(part, scope, sink); }, value);
  }
};

}  // namespace ridge::tables

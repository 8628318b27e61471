#pragma once

#include <functional>
#include <initializer_list>
#include <memory>
#include <optional>
#include <string>
#include <string_view>
#include <type_traits>
#include <utility>
#include <vector>

#include "tables/declaration/value_types.hpp"

// How a result is declared: a name, a getter and a meaning for each of its fields.
//
//   Shape<Finding> shape{"Finding", {
//       {"rule", &Finding::rule, "The rule that it comes from."},
//       {"kernel", [](const Finding& finding, const Analysis& analysis) { ... }, "Its name."},
//       {"evidence", &Finding::evidence, "The figures behind it.", EvidenceShape()},
//       {"speedup", kSelf, "Of the kernel.", {{"low", &Finding::speedup_low, "At least."}}}}};
//
// A getter is a member pointer, or a function of the object and then of any objects that enclose
// it. Its result sets the field's type, as value_types.hpp lists.
namespace ridge::tables {

template <typename T, typename Result, typename Own, typename... Outer>
Result CallWithOuter(const auto& get, const Scope& scope, std::function<Result(Own, Outer...)>*) {
  return get(scope.Get<T>(), scope.Get<std::remove_cvref_t<Outer>>()...);
}

template <typename Get, typename T>
concept Getter = std::invocable<Get, const T&> || requires(Get get) {
  std::function(get);
};

template <typename T, Getter<T> Get>
decltype(auto) Call(const Get& get, const Scope& scope) {
  if constexpr (std::invocable<Get, const T&>) {
    return std::invoke(get, scope.Get<T>());
  } else {
    return CallWithOuter<T>(get, scope, static_cast<decltype(std::function(get))*>(nullptr));
  }
}

template <typename T, Getter<T> Get>
using ResultOf = std::remove_cvref_t<decltype(Call<T>(std::declval<Get>(), std::declval<Scope>()))>;

template <typename T>
class Shape;

template <typename T>
struct Member : Field {
  template <Getter<T> Get>
  using ShapeOf = Shape<typename ValueType<ResultOf<T, Get>>::Object>;

  template <Getter<T> Get>
  Member(std::string_view key, Get get, std::string_view what)
      : Member(key, get, what, nullptr, 0) {
    static_assert(std::is_void_v<typename ValueType<ResultOf<T, Get>>::Object>, "needs a Shape");
  }
  template <Getter<T> Get>
  Member(std::string_view key, Get get, std::string_view what, ShapeOf<Get> shape)
      : Member(key, get, what, std::make_shared<Record>(std::move(shape)), 0) {}
  // The page's own fields need no meaning where their names say it.
  template <Getter<T> Get>
  Member(std::string_view key, Get get) : Member(key, get, std::string_view()) {}
  // The fields of another object, or of a base class, as if they were this one's.
  template <Getter<T> Get>
  Member(Get get, ShapeOf<Get> shape) : Member("", get, "", std::move(shape)) {}
  template <typename Base>
  requires std::derived_from<T, Base> Member(
      Shape<Base> shape)  // NOLINT(google-explicit-constructor): it stands in a list of fields.
      : Member([](const T& own) -> const Base& { return static_cast<const Base&>(own); },
               std::move(shape)) {}

 private:
  template <typename Get>
  Member(std::string_view key, Get get, std::string_view what, std::shared_ptr<const Record> record,
         int /*private*/) {
    name = key;
    meaning = what;
    type = ValueType<ResultOf<T, Get>>::Describe();
    is_optional = IsOptional<ResultOf<T, Get>>;
    object = std::move(record);
    read = [get](const Scope& scope, Sink& sink) { Send(Call<T>(get, scope), scope, sink); };
  }
};

template <typename T>
class Shape : public Record {
 public:
  using Members = std::initializer_list<Member<T>>;

  Shape(Members members) : Shape("", members) {}
  Shape(std::string_view type_name, Members members)
      : Record{type_name, &kTagOf<T>, std::vector<Field>(members.begin(), members.end())} {}

  void Add(Member<T> member) { fields.push_back(std::move(member)); }

  // With more fields, which only relations have.
  [[nodiscard]] Shape WithColumns(Members members) && {
    for (const Field& member : members) fields.emplace_back(member).is_column_only = true;
    return std::move(*this);
  }

  [[nodiscard]] Shape Only(const std::vector<std::string_view>& names) const {
    Shape kept("", {});
    kept.fields = Record::Only(names).fields;
    return kept;
  }
};

// Getters that declarations share.

// The object itself, to group some of its fields under a name.
inline constexpr std::identity kSelf;

// The object itself where `test` holds; elsewhere its fields are absent.
auto When(auto test) {
  return [test](const auto& own) { return std::invoke(test, own) ? &own : nullptr; };
}

// A member that is absent where it is empty, 0 or false.
template <typename T, typename V>
auto IfAny(V T::*member) {
  return [member](const T& own) {
    if constexpr (std::is_arithmetic_v<V>) {
      return own.*member != V() ? &(own.*member) : nullptr;
    } else {
      return (own.*member).empty() ? nullptr : &(own.*member);
    }
  };
}

// A number that is never unknown.
template <typename T>
auto Always(double T::*member) {
  return [member](const T& own) { return Known{own.*member}; };
}

template <typename V>
std::optional<V> If(bool is_present, V value) {
  return is_present ? std::optional(std::move(value)) : std::nullopt;
}

}  // namespace ridge::tables

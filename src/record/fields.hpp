#pragma once

#include <type_traits>

// A struct that is stored lists its fields, with their numbers, in a function beside it:
//
//   void Fields(Is<Point> auto& point, auto field) {
//     field(1, point.x);
//     field(2, point.y);
//   }
//
// Readers skip numbers that they do not know, so fields may be added but never renumbered. An
// integer that is 0 is not written, so 0 must be its default.
namespace ridge::record {

template <typename T, typename Plain>
concept Is = std::is_same_v<std::remove_const_t<T>, Plain>;

}  // namespace ridge::record

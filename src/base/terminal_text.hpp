#pragma once

#include <cstddef>
#include <string>
#include <string_view>
#include <vector>

// Fitting UTF-8 text into columns. A Chinese character, say, takes two.
namespace ridge {

// The bytes of the character that starts at `offset`.
std::string_view CharacterAt(std::string_view text, size_t offset);

size_t CountCharacters(std::string_view text);
size_t DisplayWidth(std::string_view text);

// Replaces control characters, so that a user's text cannot move the cursor or set colours.
std::string Printable(std::string_view text);

// At most `width` columns, with ".." for what was cut.
std::string ElideEnd(std::string_view text, size_t width);
std::string ElideMiddle(std::string_view text, size_t width);

std::string PadRight(std::string_view text, size_t width);
std::string PadLeft(std::string_view text, size_t width);

// Lines of at most `width` columns, broken at spaces where there are any.
std::vector<std::string> Wrap(std::string_view text, size_t width);

}  // namespace ridge

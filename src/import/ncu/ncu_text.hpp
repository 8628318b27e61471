#pragma once

#include <filesystem>
#include <functional>
#include <string_view>

namespace ridge {

// Whether it has the tables that ncu prints without --csv.
bool IsNcuText(const std::filesystem::path& path);

// Gives the lines that Ridge reads of such a file, without host names and the program's output.
// They make a file with the same results.
void ForEachNcuTextLine(const std::filesystem::path& path,
                        const std::function<void(std::string_view)>& visit);

}  // namespace ridge

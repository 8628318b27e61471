#pragma once

#include <filesystem>
#include <string>
#include <vector>

// What tests of call sites share. tests/call_sites has their programs.
namespace ridge::test {

// "frames.py:12", for the first line of that source file that has `text`.
std::string LineWith(const std::string& file, const std::string& text);

// The interpreter that scripts/setup installs for "3.9" or "torch"; empty if it is missing.
std::string PythonOf(const std::string& version);

// For each of a recording's events that the SQL condition holds for, its contexts from the
// outermost on, as in "main frames.py:70 > step frames.py:12". Repeats are left out.
std::vector<std::string> ContextsOf(const std::filesystem::path& recording,
                                    const std::string& where);

}  // namespace ridge::test

#pragma once

#include <filesystem>
#include <string>
#include <vector>

namespace ridge::test {

// For `env`. Mesa leaks when it is unloaded, and so leaves no name to suppress the report by.
inline constexpr const char* kIgnoreMesasLeak = "LSAN_OPTIONS=detect_leaks=0";

struct Outcome {
  int status = -1;  // 128 + the signal, if one ended it.
  std::string out;
  std::string err;
};

// Runs a program to its end with no input, in `folder` if one is given.
Outcome RunProgram(const std::vector<std::string>& arguments,
                   const std::filesystem::path& folder = {});

// Runs the built executable.
Outcome RunRidge(std::vector<std::string> arguments, const std::filesystem::path& folder = {});

}  // namespace ridge::test

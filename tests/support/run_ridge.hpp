#pragma once

#include <filesystem>
#include <string>
#include <vector>

namespace ridge::test {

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

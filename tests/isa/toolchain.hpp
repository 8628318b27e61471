#pragma once

#include <algorithm>
#include <cstdlib>
#include <filesystem>
#include <string>
#include <vector>

#include "base/file.hpp"
#include "base/text.hpp"
#include "base/user_cache.hpp"
#include "support/paths.hpp"
#include "support/report_json.hpp"

// Building the test kernels, and running `ridge isa` on them.
namespace ridge::test {

using Words = std::vector<std::string>;

inline Words operator+(Words words, const Words& more) {
  words.insert(words.end(), more.begin(), more.end());
  return words;
}

inline std::string Planted() { return SourcePath("tests/isa/kernels/planted.cu"); }

inline bool IsInstalled(const std::string& program) {
  return RunProgram({"/usr/bin/env", program, "--version"}).status == 0;
}

// Also puts the disassemblers that scripts/setup installs on the PATH.
inline bool HasCudaTools() {
  const std::filesystem::path folder = UserCache().value_or("") / "ridge/cuda-tools-13.0/bin";
  setenv("PATH", Format("{}:{}", folder.string(), std::getenv("PATH")).c_str(), 1);
  return IsInstalled("nvcc") && IsInstalled("nvdisasm") && IsInstalled("cuobjdump");
}

inline Outcome RunTool(const Words& command) {
  Outcome outcome = RunProgram(Words{"/usr/bin/env"} + command);
  if (outcome.status != 0) throw Error("{} failed: {}", command.front(), outcome.err);
  return outcome;
}

inline Outcome CompileHip(const Words& options, const std::string& output) {
  return RunTool(
      Words{"clang++-22", "-x", "hip", "-nogpuinc", "-nogpulib", "-O3", Planted(), "-o", output} +
      options);
}

inline Json IsaJson(const Words& options) {
  const Outcome outcome =
      RunRidge(Words{"isa"} + options + Words{"--output-format", "json", "--output-name", "-"});
  if (outcome.status != 0) throw Error("status {}: {}", outcome.status, outcome.err);
  return Json::parse(outcome.out);
}

inline const Json& KernelOf(const Json& report, const std::string& symbol) {
  for (const Json& kernel : report.at("kernels")) {
    if (kernel["symbol"] == symbol) return kernel;
  }
  throw Error("there is no kernel {}", symbol);
}

// The number of the line in `file` that ends in `comment`.
inline int LineMarked(const std::string& file, const std::string& comment) {
  const std::string text = ReadSmallFile(file);
  const std::string_view before =
      std::string_view(text).substr(0, text.find("// " + comment + "\n"));
  return static_cast<int>(std::ranges::count(before, '\n')) + 1;
}

}  // namespace ridge::test

#define SKIP_WITHOUT_LLVM()                                                                    \
  if (!ridge::test::IsInstalled("clang++-22") || !ridge::test::IsInstalled("llvm-objdump-22")) \
  GTEST_SKIP() << "clang++-22 or llvm-objdump-22 is not on the PATH"

#define SKIP_WITHOUT_CUDA_TOOLS()                              \
  if (!ridge::test::HasCudaTools())                            \
  GTEST_SKIP() << "nvcc, nvdisasm or cuobjdump is not on the " \
                  "PATH"

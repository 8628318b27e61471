#include "isa/binary/tools.hpp"

#include <algorithm>
#include <cstdlib>

#include <unistd.h>

#include "base/error.hpp"
#include "base/file.hpp"
#include "base/rocm_folder.hpp"
#include "base/subprocess.hpp"
#include "base/text.hpp"
#include "isa/scan.hpp"

namespace ridge::isa {
namespace fs = std::filesystem;
namespace {

// Debian's names end in the version. 13 is the first to know gfx90a.
constexpr int kOldestLlvm = 13;
constexpr int kNewestLlvm = 40;

std::string Variable(const char* name, const char* otherwise) {
  const char* value = std::getenv(name);
  return value && *value ? value : otherwise;
}

void AddIfProgram(const fs::path& file, std::vector<fs::path>& found) {
  std::error_code absent;
  if (!fs::is_regular_file(file, absent) || access(file.c_str(), X_OK) != 0) return;
  const auto is_same = [&](const fs::path& other) { return fs::equivalent(file, other, absent); };
  if (std::ranges::none_of(found, is_same)) found.push_back(fs::absolute(file));
}

void AddFromPath(std::string_view name, std::vector<fs::path>& found) {
  const std::string search_path = Variable("PATH", "");
  for (const std::string_view folder : Split(search_path, ':')) {
    if (!folder.empty()) AddIfProgram(fs::path(folder) / name, found);
  }
}

}  // namespace

std::vector<fs::path> FindObjdumps() {
  std::vector<fs::path> found;
  AddIfProgram(RocmFolder() / "llvm/bin/llvm-objdump", found);
  for (int version = kNewestLlvm; version >= kOldestLlvm; --version) {
    AddFromPath(Format("llvm-objdump-{}", version), found);
  }
  AddFromPath("llvm-objdump", found);
  if (found.empty()) {
    throw Error(
        "reading AMD binaries takes llvm-objdump, which is not on the PATH; it comes with ROCm "
        "(set ROCM_PATH), Debian's llvm-22 and conda-forge's llvm-tools");
  }
  return found;
}

fs::path LlvmToolBeside(const fs::path& objdump, std::string_view name) {
  std::vector<fs::path> found;
  const std::string version(After(objdump.filename().native(), "llvm-objdump"));
  AddIfProgram(objdump.parent_path() / Format("{}{}", name, version), found);
  AddIfProgram(fs::weakly_canonical(objdump).parent_path() / name, found);
  return found.empty() ? fs::path() : found.front();
}

fs::path FindCudaTool(std::string_view name) {
  std::vector<fs::path> found;
  AddFromPath(name, found);
  AddIfProgram(fs::path(Variable("CUDA_HOME", "/usr/local/cuda")) / "bin" / name, found);
  if (found.empty()) {
    throw Error(
        "reading NVIDIA binaries takes {0}, which is not on the PATH; it comes with the full CUDA "
        "toolkit (set CUDA_HOME) and conda-forge's cuda-{0}",
        name);
  }
  return found.front();
}

std::string RunTool(const fs::path& tool, std::vector<std::string> arguments,
                    const fs::path& folder, const std::string& input) {
  const fs::path errors = folder / "errors.txt";
  arguments.insert(arguments.begin(), tool.string());
  ProgramOutput result = RunForOutput(arguments, folder, input, errors);
  if (result.status == 0) return std::move(result.text);
  const std::string complaint = ReadSmallFile(errors);
  throw Error("{} failed with status {}: {}", tool.string(), result.status,
              Before(Trim(complaint), "\n"));
}

}  // namespace ridge::isa

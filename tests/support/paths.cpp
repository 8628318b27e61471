#include "support/paths.hpp"

#include <cstdlib>
#include <optional>
#include <stdexcept>

#include "base/file.hpp"

namespace ridge::test {
namespace fs = std::filesystem;
namespace {

// Installed tests are told where their copy of the tree is.
const std::optional<fs::path>& InstalledTree() {
  static const char* const folder = std::getenv("RIDGE_TREE");
  static const auto tree = folder ? std::optional(fs::canonical(folder)) : std::nullopt;
  return tree;
}

}  // namespace

fs::path SourcePath(std::string_view relative) {
  return InstalledTree().value_or(RIDGE_SOURCE_DIR) / relative;
}

fs::path BuildPath(std::string_view relative) {
  return (InstalledTree() ? *InstalledTree() / "build" : RIDGE_BINARY_DIR) / relative;
}

fs::path SharedPath(std::string_view relative) {
  const char* chosen = std::getenv("RIDGE_SHARED");
  return (chosen ? fs::path(chosen) : fs::path(RIDGE_SOURCE_DIR).parent_path() / "shared") /
         relative;
}

TempFolder::TempFolder() {
  std::string pattern = fs::temp_directory_path() / "ridge-test-XXXXXX";
  if (!mkdtemp(pattern.data())) throw std::runtime_error("cannot make " + pattern);
  path_ = pattern;
}

TempFolder::~TempFolder() {
  std::error_code ignored;
  fs::remove_all(path_, ignored);
}

fs::path TempFolder::Write(std::string_view relative, std::string_view contents) const {
  fs::path file = path_ / relative;
  fs::create_directories(file.parent_path());
  WriteFile(file, contents);
  return file;
}

}  // namespace ridge::test

#pragma once

#include <filesystem>
#include <string_view>

#include <gtest/gtest.h>

namespace ridge::test {

std::filesystem::path SourcePath(std::string_view relative);
std::filesystem::path BuildPath(std::string_view relative);

// Below the folder of reference data: $RIDGE_SHARED, or `shared` beside the checkout.
std::filesystem::path SharedPath(std::string_view relative = "");

// An empty folder that is removed with the object.
class TempFolder {
 public:
  TempFolder();
  ~TempFolder();
  TempFolder(const TempFolder&) = delete;
  TempFolder& operator=(const TempFolder&) = delete;

  [[nodiscard]] const std::filesystem::path& Path() const { return path_; }
  // Makes the folders on the way, and returns the file's path.
  std::filesystem::path Write(std::string_view relative, std::string_view contents) const;

 private:
  std::filesystem::path path_;
};

}  // namespace ridge::test

#define SKIP_WITHOUT_SHARED_DATA()                                    \
  if (!std::filesystem::exists(ridge::test::SharedPath("workloads"))) \
  GTEST_SKIP() << "no reference data at " << ridge::test::SharedPath()

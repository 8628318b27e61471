#pragma once

#include <filesystem>
#include <memory>
#include <string_view>

#include "team/scrub/formats.hpp"

struct gzFile_s;

namespace ridge::team {

// The copy, gzipped if its file is. Every function throws Error.
class OutputFile {
 public:
  explicit OutputFile(const Copying& copying);

  void Write(std::string_view bytes);
  void Finish();

 private:
  [[noreturn]] void Fail() const;

  std::filesystem::path path_;
  std::unique_ptr<gzFile_s, int (*)(gzFile_s*)> file_;
};

}  // namespace ridge::team

#pragma once

#include <cerrno>
#include <cstring>
#include <memory>

#include <zlib.h>

#include "base/error.hpp"
#include "team/scrub/formats.hpp"

namespace ridge::team {

// The copy, gzipped if its file is. Every function throws Error.
class OutputFile {
 public:
  explicit OutputFile(const Copying& copying)
      : path_(copying.copy),
        file_(gzopen(path_.c_str(), copying.file.extension() == ".gz" ? "wbe" : "wbeT"), gzclose) {
    Check(file_ != nullptr);
  }

  void Write(std::string_view bytes) {
    Check(gzfwrite(bytes.data(), 1, bytes.size(), file_.get()) == bytes.size());
  }
  void Finish() { Check(gzclose(file_.release()) == Z_OK); }

 private:
  void Check(bool is_done) const {
    if (!is_done) throw Error("cannot write {}: {}", path_.string(), std::strerror(errno));
  }

  std::filesystem::path path_;
  std::unique_ptr<gzFile_s, int (*)(gzFile)> file_;
};

}  // namespace ridge::team

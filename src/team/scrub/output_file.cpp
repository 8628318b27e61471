#include "team/scrub/output_file.hpp"

#include <cerrno>
#include <cstring>

#include <zlib.h>

#include "base/error.hpp"

namespace ridge::team {

OutputFile::OutputFile(const Copying& copying)
    : path_(copying.copy),
      file_(gzopen(path_.c_str(), copying.file.extension() == ".gz" ? "wbe" : "wbeT"), gzclose) {
  if (!file_) Fail();
}

void OutputFile::Write(std::string_view bytes) {
  if (gzfwrite(bytes.data(), 1, bytes.size(), file_.get()) != bytes.size()) Fail();
}

void OutputFile::Finish() {
  if (gzclose(file_.release()) != Z_OK) Fail();
}

void OutputFile::Fail() const {
  throw Error("cannot write {}: {}", path_.string(), std::strerror(errno));
}

}  // namespace ridge::team

#pragma once

#include <map>
#include <string>
#include <string_view>

#include "base/privacy.hpp"
#include "record/trace.hpp"

// The files of the frames in a stack.
namespace ridge::timeline {

// Whether it is the user's, and not installed or generated. `path` is as the program knew it.
bool IsOwnSource(std::string_view path);

class SourceFiles {
 public:
  explicit SourceFiles(Privacy privacy) : privacy_(privacy) {}

  // What may be stored and shown. If that is not all, it is a package's file from the package on,
  // and any other's base name. Files that share one are told apart, as in "model.py#2".
  const std::string& NameOf(std::string_view path);
  // The same for the files of what was stored with its folders. Give it each piece in turn.
  void Filter(record::TraceDefinitions& piece);

 private:
  // As opposed to one that starts at its package.
  static bool IsWholePath(std::string_view path) {
    return path.starts_with('/') || path.starts_with('.');
  }

  Privacy privacy_;
  std::map<std::string, std::string, std::less<>> names_;
  std::map<std::string, int> uses_;
  size_t earlier_names_ = 0;
};

}  // namespace ridge::timeline

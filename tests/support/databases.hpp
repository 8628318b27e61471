#pragma once

#include <filesystem>
#include <string>

#include <sqlite3.h>

#include "base/error.hpp"
#include "base/file.hpp"
#include "support/paths.hpp"

namespace ridge::test {

// Runs a script of tests/fixtures/formats, and then `edits`, in a new SQLite file.
inline std::filesystem::path MakeSampleDatabase(const std::filesystem::path& path,
                                                const std::string& sample,
                                                const std::string& edits = "") {
  const std::string script = "PRAGMA synchronous = OFF; BEGIN;" +
                             ReadSmallFile(SourcePath("tests/fixtures/formats/" + sample)) + edits +
                             "; COMMIT";
  std::filesystem::create_directories(path.parent_path());
  sqlite3* database = nullptr;
  sqlite3_open(path.c_str(), &database);
  const int status = sqlite3_exec(database, script.c_str(), nullptr, nullptr, nullptr);
  const std::string message = sqlite3_errmsg(database);
  sqlite3_close(database);
  if (status != SQLITE_OK) throw Error("cannot make {}: {}", path.string(), message);
  return path;
}

}  // namespace ridge::test

#pragma once

#include <filesystem>
#include <vector>

#include "base/privacy.hpp"
#include "base/temporary_folder.hpp"
#include "store/workload/workload.hpp"
#include "team/registry.hpp"

// Getting a stored workload back as files. A reader gets one generation, whole: if an import
// replaces the entry meanwhile, it starts again with the new one.
namespace ridge::team {

// A stored workload in a temporary folder, for as long as the object lives.
class LocalCopy {
 public:
  // `shown_as` becomes part of the path, and so of the messages and labels that are made from it.
  LocalCopy(mongo::Connection& connection, const Entry& entry, std::string_view shown_as);

  // As -p takes it.
  [[nodiscard]] const std::filesystem::path& Path() const { return path_; }
  [[nodiscard]] const std::vector<Note>& Notes() const { return notes_; }

 private:
  TemporaryFolder scratch_;
  std::filesystem::path path_;
  std::vector<Note> notes_;
};

// Makes `folder` the workload. Below a merged one, recordings/1, 2, ... are what was imported.
std::vector<Note> Export(mongo::Connection& connection, const Entry& entry,
                         const std::filesystem::path& folder, Privacy privacy);

// Downloads into a new folder in `parent`, and returns the path for -p.
std::filesystem::path FetchRecording(mongo::Connection& connection, const std::string& database,
                                     const StoredFiles& stored,
                                     const std::filesystem::path& parent);

}  // namespace ridge::team

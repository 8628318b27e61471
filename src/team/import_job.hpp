#pragma once

#include <filesystem>
#include <functional>
#include <optional>
#include <string>
#include <vector>

#include "base/privacy.hpp"
#include "metrics/catalog.hpp"
#include "store/workload/workload.hpp"
#include "team/registry.hpp"

namespace ridge::team {

struct ImportRequest {
  std::filesystem::path path;  // As -p takes it.
  std::string team;
  std::string name;  // In place of the recording's own, if it is not empty.
  bool overwrite = false;
  std::optional<int> kernel_name_depth;  // See TableOptions.
  std::function<void(double fraction)> progress;
  Privacy privacy = Privacy::kShared;
};

struct ImportResult {
  enum class Change { kAdded, kMerged, kReplaced, kNone };

  Change change = Change::kNone;
  Entry entry;
  std::vector<Note> notes;
};

// Stores a recording, all or nothing. Where its name is taken, it is merged with what is stored if
// it adds to that; otherwise this throws Error, unless it is to overwrite.
ImportResult Import(mongo::Connection& connection, const Catalog& catalog,
                    const ImportRequest& request);

}  // namespace ridge::team

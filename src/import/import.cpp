#include "import/import.hpp"

#include "base/error.hpp"

namespace ridge {

Workload ImportWorkload(const std::filesystem::path& path, const ImportOptions& /*options*/) {
  throw Error("{} holds no recording in a format that Ridge knows", path.string());
}

}  // namespace ridge

#pragma once

#include <memory>
#include <string>
#include <vector>

#include "base/privacy.hpp"
#include "server/cache.hpp"
#include "server/report_query.hpp"
#include "server/workload_source.hpp"

namespace ridge {

struct LibrarySettings {
  std::vector<Property> corrections;  // From --specs-correction.
  // The only places from which source text is shown, whatever paths a workload's code names.
  std::vector<std::filesystem::path> source_folders;
  Privacy privacy = Privacy::kShared;
};

// A source's workloads and the reports on them, each made once and kept while there is room and
// its files stay the same. It may be called on several threads at once.
class Library {
 public:
  Library(const Catalog& catalog, WorkloadSource& source, LibrarySettings settings = {});

  [[nodiscard]] const Catalog& GetCatalog() const { return catalog_; }
  [[nodiscard]] WorkloadSource& Source() const { return source_; }
  [[nodiscard]] const LibrarySettings& Settings() const { return settings_; }

  // With the counters of every block.
  std::shared_ptr<const Workload> Open(const std::string& id);

  // The time grows with the blocks that the query names, so name only those that are needed.
  std::shared_ptr<const Report> ReportFor(const ReportQuery& query);

 private:
  std::shared_ptr<const Workload> Open(const std::string& id, const WorkloadFiles& files);

  const Catalog& catalog_;
  WorkloadSource& source_;
  const LibrarySettings settings_;
  Cache<const Workload> workloads_;
  Cache<const Report> reports_;
};

}  // namespace ridge

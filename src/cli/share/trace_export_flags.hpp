#pragma once

#include <string>
#include <vector>

#include "cli/shell/options.hpp"
#include "view/export/trace_export.hpp"

namespace ridge {

// The options of `export` that only traces take.
class TraceExportFlags {
 public:
  void Declare(Options& options);

  [[nodiscard]] bool AnyIsGiven() const;
  // Throws UsageError.
  [[nodiscard]] TraceExportOptions Parse() const;

 private:
  std::string max_size_;
  std::vector<std::string> events_;
};

}  // namespace ridge

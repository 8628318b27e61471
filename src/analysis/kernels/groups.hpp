#pragma once

#include <optional>
#include <string_view>
#include <vector>

#include "analysis/analysis.hpp"
#include "metrics/catalog.hpp"
#include "select/expression.hpp"

namespace ridge {

// The kind of work that a kernel of that name does, or "other".
class KernelFamilies {
 public:
  explicit KernelFamilies(const Catalog& catalog);

  [[nodiscard]] std::string_view Of(std::string_view kernel) const;

 private:
  struct Entry {
    std::string_view family;
    std::optional<Expression> of_function;
    std::optional<Expression> of_name;
  };
  std::vector<Entry> entries_;
};

// Sets the groups, with all but their metrics. The first `top_count` are marked as detailed.
void AddGroups(const Catalog& catalog, GroupBy by, size_t top_count, Analysis& analysis);

}  // namespace ridge
